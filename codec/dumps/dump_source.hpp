#pragma once

#include "codec/dumps/dump_values.hpp"
#include "codec/fluid_source.hpp"
#include "kernels/platform/device_array.hpp"

namespace slowlight {

/// Fluid from dump files, one file in memory at a time.
class DumpSource : public FluidSource {
 public:
  DumpSource(DumpSeries series, Device& device);

  const FluidCatalog& catalog() const override { return catalog_; }
  LoadCost load_cost(std::size_t tiles) const override;
  std::size_t estimate_bytes(StateRange states, std::span<const int> tiles) const override;
  void load(StateRange states, std::span<const int> tiles, const Receiver& receive) override;
  ReadCounts counts() const override { return counts_; }

 private:
  static constexpr std::size_t kTilesPerPart = 256;

  std::size_t read(const DumpEntry& dump);

  DumpSeries series_;
  Device& device_;
  FluidCatalog catalog_;
  DumpValues values_;
  int state_in_memory_ = -1;
  std::vector<float> staged_;
  DeviceArray<float> uploaded_;
  ReadCounts counts_;
};

}  // namespace slowlight
