#include "fluid/dumps/state_sample.hpp"

namespace slowlight {
namespace {

constexpr int kSampledTiles = 13;
constexpr int kCellStride = 11;  // shares no factor with a tile's sides

std::vector<int> sampled_tiles(const Tiling& tiling) {
  const std::int64_t count = std::min(kSampledTiles, tiling.tile_count());
  std::vector<int> tiles(count);
  for (std::int64_t index = 0; index < count; ++index) {
    tiles[index] = static_cast<int>((2 * index + 1) * tiling.tile_count() / (2 * count));
  }
  return tiles;
}

DumpValues read_sampled_tiles(const DumpEntry& dump, Simulation simulation) {
  simulation.mesh = dump.mesh;
  return with_open_dump(dump, simulation, [](const OpenDump& opened) {
    DumpValues values{with_fields(opened.header.layout, {})};
    const MeshPart fluid = mesh_parts(values.layout)[0];
    values.read(opened, 1, values.pages_of(fluid, sampled_tiles(fluid.tiling)));
    return values;
  });
}

}  // namespace

StateSample::StateSample(const DumpValues& values) {
  const MeshPart fluid = mesh_parts(values.layout)[0];
  const int cells = fluid.tiling.tile_cells();
  std::vector<float> planes(static_cast<std::size_t>(kChannels) * cells);
  for (const int tile : sampled_tiles(fluid.tiling)) {
    values.gather(fluid, tile, planes.data());
    for (int channel = 0; channel < kChannels; ++channel) {
      for (int cell = 0; cell < cells; cell += kCellStride) {
        values_[channel].push_back(planes[channel * cells + cell]);
      }
    }
  }
}

StateSample::StateSample(const DumpEntry& dump, const Simulation& simulation)
    : StateSample(read_sampled_tiles(dump, simulation)) {}

std::array<double, kChannels> StateSample::distances_to(const StateSample& other, double share) const {
  std::array<double, kChannels> distances{};
  for (int channel = 0; channel < kChannels; ++channel) {
    std::vector<double> differences;
    for (std::size_t cell = 0; cell < std::min(values_[channel].size(), other.values_[channel].size()); ++cell) {
      const double a = values_[channel][cell];
      const double b = other.values_[channel][cell];
      const double difference = std::abs(a - b) / (std::abs(a) + std::abs(b));
      differences.push_back(std::isfinite(difference) ? difference : 0);
    }
    const auto rank =
        differences.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(differences.size() - 1));
    std::ranges::nth_element(differences, rank);
    distances[channel] = *rank;
  }
  return distances;
}

}  // namespace slowlight
