#include "codec/format/scale_regions.hpp"

#include <algorithm>

#include "codec/kernels/group_view.hpp"

namespace slowlight {

ScaleRegions::ScaleRegions(const CodecSettings& settings, const MeshPart& part, int channel) {
  const bool is_tiled = part.kind != MeshPart::Kind::kOther && channel == 1 && settings.u_tile != Index3{};
  for (int axis = 0; axis < 3; ++axis) {
    const int block = part.block_size[axis];
    const int size = is_tiled ? settings.u_tile[axis] : block;
    const int per_block = (block + size - 1) / size;
    for (int index = 0; index < part.tiling.tiles_along(axis) * part.tiling.tile_size[axis]; ++index) {
      const int cell = std::min(index, part.tiling.cells[axis] - 1);
      terms.push_back((cell / block * per_block + cell % block / size) * count);
    }
    count *= part.tiling.cells[axis] / block * per_block;
  }
}

int ScaleRegions::region_of(const Tiling& tiling, int tile, int cell) const {
  return ScaleMap{nullptr, terms.data(), count}.region_of(tiling, tiling.first_cell(tile), cell);
}

const PaperQuantizer& paper_quantizer(const CodecSettings& settings, const MeshPart& part, int channel) {
  constexpr std::array<int, kChannels> kFieldOfChannel{0, 1, 2, 2, 2, 3, 3, 3};
  return part.kind == MeshPart::Kind::kOther ? settings.quantizers.back()
                                             : settings.quantizers[kFieldOfChannel[channel]];
}

}  // namespace slowlight
