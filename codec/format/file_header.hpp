#pragma once

#include "base/files.hpp"
#include "codec/format/manifest.hpp"
#include "codec/format/symbol_tables.hpp"
#include "codec/kernels/rules.hpp"
#include "fluid/dumps/mesh_part.hpp"

namespace slowlight {

/// How a group codes one part. An anchor needs none of it.
struct PartCoding {
  std::vector<Rule> rules;                 ///< for each channel
  std::vector<float> largest_steps;        ///< for each channel
  std::vector<std::vector<float>> scales;  ///< for each channel; under the paper's rules, [state][region]
  /// If there are vectors, sqrt(g_ii) as [layer][component][row][column] of the tiles' sheets, in 512ths of an octave.
  /// There is one layer, or one for each block along the third axis.
  std::vector<std::int16_t> log_weights;
};

struct PartHeader {
  PartCoding coding;
  SymbolFrequencies frequencies;
  std::vector<std::uint32_t> unit_words, unit_checksums;  ///< for each tile
};

/// The header of an anchor's file or a group's.
struct FileHeader {
  std::vector<PredictionStep> steps;  ///< none in an anchor
  std::vector<PartHeader> parts;
  std::uint64_t records_bytes = 0, records_checksum = 0;
};

Bytes serialize(const FileHeader& header);
/// These two check all that decoding relies on, and throw Damage otherwise. The second needs a manifest's settings, and
/// the number of inner states, of which an anchor has none.
FileHeader parse_file_header(std::span<const std::uint8_t> bytes, const std::vector<MeshPart>& parts);
void check_file_header(const FileHeader& header, const CodecSettings& settings, const std::vector<MeshPart>& parts,
                       int inner_states);
/// In bytes.
std::size_t largest_fluid_unit(const FileHeader& header);

/// In one layer.
std::size_t weight_count(const Tiling& tiling);
/// The weights as ChannelCoding lays them out.
std::vector<float> expand_weights(const std::vector<std::int16_t>& log_weights, const Tiling& tiling);

}  // namespace slowlight
