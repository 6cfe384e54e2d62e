#pragma once

#include "codec/fluid_source.hpp"
#include "kernels/plasma/measure_accretion.hpp"
#include "kernels/plasma/thermal_synchrotron.hpp"
#include "kernels/platform/device_array.hpp"

namespace slowlight {

/// In code units: the flux of mass into the hole, and ipole's advected luminosity.
struct Accretion {
  double mass_rate = 0, luminosity = 0;
};

/// The fluid that is on the device: some tiles of a few consecutive states.
class ResidentWindow {
 public:
  ResidentWindow(Device& device, FluidSource& source, const ElectronModel& electrons);

  void reserve(std::size_t records) { records_.resize(records); }
  /// What flicker is measured in.
  struct FlickerModel {
    ThermalSynchrotron radiation;
    float sigma_cut;
  };
  /// Flicker is needed only where the states move.
  void load(StateRange states, const std::vector<int>& tiles,
            const std::optional<FlickerModel>& flicker = std::nullopt);

  WindowView view() const;
  /// `states` are the one or two resident ones that make up the time.
  Moment<float> moment(StateRange states, double time_tg) const;
  /// Needs the shell's tiles.
  Accretion accretion(int shell, const Moment<float>& when);

 private:
  Device& device_;
  FluidSource& source_;
  const FluidCatalog& catalog_;
  ElectronModel electrons_;
  int tile_shift_;
  StateRange states_;
  DeviceArray<float> geometry_values_;
  CellGeometry geometry_;
  DeviceArray<int> radial_codes_, polar_codes_, azimuthal_codes_;
  DeviceArray<int> tiles_, tile_offsets_;
  DeviceArray<float> times_tg_;
  DeviceArray<CellRecord> records_;
  DeviceArray<RadialFluxes> rings_;
};

}  // namespace slowlight
