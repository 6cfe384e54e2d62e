#pragma once

#include "grrt/render/probe.hpp"

namespace slowlight {

/// A sample of the sky around a view, out to the edge of the plasma.
class OuterLight {
 public:
  OuterLight(const SceneContext& shared, const View& view);

  bool is_empty() const { return sky_.points.empty(); }
  const RaysView& rays() const { return probe_.rays(); }
  /// The integral of I there, over areas in M^2. For each channel.
  std::vector<double> fluxes(const ResidentWindow& window, const FrameTask& frozen, std::vector<Stepping> channels);

 private:
  struct Sky {
    CameraConfig camera;  ///< holds all the points
    std::vector<SkyPoint> points;
    std::vector<double> areas;
  };

  static Sky sky_around(const CameraConfig& camera, double edge_radius_rg);

  Sky sky_;
  Probe probe_;
};

}  // namespace slowlight
