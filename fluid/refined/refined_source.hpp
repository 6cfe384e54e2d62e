#pragma once

#include "fluid/fluid_source.hpp"
#include "fluid/refined/refined_mesh.hpp"
#include "kernels/platform/device_array.hpp"

namespace slowlight {

/// Fluid on the finest grid of a refined mesh, from a source of its stacked blocks.
class RefinedSource : public FluidSource {
 public:
  RefinedSource(std::unique_ptr<FluidSource> blocks, RefinedMesh mesh, bool has_entropy, Device& device);

  const FluidCatalog& catalog() const override { return catalog_; }
  LoadCost load_cost(std::size_t tiles) const override;
  std::size_t estimate_bytes(StateRange states, std::span<const int> tiles) const override {
    return blocks_->estimate_bytes(states, stored_tiles(tiles));
  }
  void load(StateRange states, std::span<const int> tiles, const Receiver& receive) override;
  void prefetch(StateRange states, std::span<const int> tiles) override {
    blocks_->prefetch(states, stored_tiles(tiles));
  }
  ReadCounts counts() const override { return blocks_->counts(); }

 private:
  static constexpr std::size_t kTilesPerPart = 64;

  /// The stored tile and cell of each cell of a tile.
  std::vector<std::pair<int, int>> origins_of(int tile) const;
  std::vector<int> stored_tiles(std::span<const int> tiles) const;

  std::unique_ptr<FluidSource> blocks_;
  RefinedMesh mesh_;
  int channels_;
  Device& device_;
  FluidCatalog catalog_;
  std::vector<std::vector<int>> stored_by_tile_;
  DeviceArray<float> stored_, part_;
  DeviceArray<int> origins_;
};

}  // namespace slowlight
