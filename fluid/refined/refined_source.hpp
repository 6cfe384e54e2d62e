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
  void reserve(std::size_t tiles) override { blocks_->reserve(most_stored_tiles(tiles)); }
  std::size_t estimate_bytes(const LoadRequest& request) const override {
    return blocks_->estimate_bytes(as_stored(request));
  }
  void announce(std::span<const LoadRequest> requests) override;
  void load(const LoadRequest& request, const Receiver& receive) override;
  void settle() override { blocks_->settle(); }
  ReadCounts counts() const override { return blocks_->counts(); }

 private:
  static constexpr std::size_t kTilesPerPart = 64;

  /// The stored tile and cell of each cell of a tile.
  std::vector<std::pair<int, int>> origins_of(int tile) const;
  LoadRequest as_stored(const LoadRequest& request) const;
  std::size_t most_stored_tiles(std::size_t tiles) const;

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
