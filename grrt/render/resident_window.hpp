#pragma once

#include <map>
#include <set>

#include "fluid/bad_cells.hpp"
#include "grrt/render/camera/device_grid.hpp"
#include "grrt/render/plan/variant_set.hpp"
#include "kernels/platform/staging.hpp"
#include "kernels/transfer/transfer_job.hpp"

namespace slowlight {

/// What the window is to hold.
struct WindowRequest {
  WindowLayout layout;
  std::vector<int> tiles;
  /// Variability is needed only where the states move, and under the highest sigma cut.
  std::optional<float> variability_sigma_cut;
};

/// The fluid that is on the device: some tiles of a few states.
class ResidentWindow {
 public:
  ResidentWindow(Device& device, const FluidCatalog& catalog);

  /// Comes before all else, and again whenever the catalog's mesh or the plasma's edge has changed.
  void use_grid(double edge_radius_rg);
  const DeviceGrid& grid() const { return *grid_; }

  static std::size_t bytes_per_record(std::size_t electron_models);
  std::size_t allocated_bytes() const { return records_.allocated_bytes() + temperatures_.allocated_bytes(); }
  /// Begins a round. What is resident stays, if the electrons and the size are those of the last.
  void prepare(const std::vector<ElectronModel>& electrons, std::size_t records);
  void release();
  /// Loads the first request, unless all that is resident. The others are to follow, and may be read ahead.
  void load(std::span<const WindowRequest> requests);
  void load(const WindowRequest& request) { load({&request, 1}); }
  /// Waits for the loads so far, and throws if one was faulty.
  void settle();
  /// The time that each source has taken in this round.
  const std::map<const FluidSource*, double>& loading_seconds() const { return loading_seconds_; }

  /// Among those of the input that this round has asked for, until it settled.
  const BadCells& bad_cells() const { return bad_cells_; }

  WindowView view() const;
  const std::vector<VariantTimes>& times() const { return times_; }
  /// Where each variant is at a time. It does not depend on which other states are resident.
  std::array<Moment<float>, kMaxVariants> moments(double time_tg) const;
  /// Needs the tiles of the grid's spheres.
  Accretion accretion(const Moment<float>& when) { return grid_->accretion(view(), when); }

 private:
  void announce(std::span<const WindowRequest> requests);
  void fill(const WindowRequest& contents);
  void count_bad_cells();
  void place_tiles(const std::vector<int>& tiles, std::size_t slot_records);
  void place_times();

  Device& device_;
  const FluidCatalog& catalog_;
  std::vector<ElectronModel> electrons_;
  std::optional<WindowRequest> contents_;
  std::set<FluidSource*> unsettled_;
  std::unique_ptr<DeviceGrid> grid_;
  int tile_shift_ = 0;
  std::vector<std::vector<WindowLayout::State>> states_;
  std::vector<VariantTimes> times_;
  std::map<const FluidSource*, double> loading_seconds_;
  DeviceArray<int> tiles_, tile_offsets_;
  DeviceArray<VariantTimes::Interval> intervals_;
  DeviceArray<CellRecord> records_;
  DeviceArray<TemperatureRecord> temperatures_;
  DeviceArray<BadCellCount> bad_counts_;
  Readback<BadCellCount> bad_per_place_;
  std::vector<WindowLayout::State> uncounted_;
  BadCells bad_cells_;
};

}  // namespace slowlight
