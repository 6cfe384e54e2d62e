#pragma once

#include "codec/format/codec_settings.hpp"
#include "fluid/dumps/mesh_part.hpp"

namespace slowlight {

/// The cells that share one of the paper's scales: a block, or for u a tile within one.
struct ScaleRegions {
  std::vector<int> terms;  ///< as in ScaleMap
  int count = 1;

  ScaleRegions(const CodecSettings& settings, const MeshPart& part, int channel);

  int region_of(const Tiling& tiling, int tile, int cell) const;
};

const PaperQuantizer& paper_quantizer(const CodecSettings& settings, const MeshPart& part, int channel);

}  // namespace slowlight
