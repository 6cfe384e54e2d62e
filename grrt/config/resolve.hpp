#pragma once

#include "grrt/config/render_config.hpp"
#include "grrt/render/scene.hpp"

namespace slowlight {

/// A config with all that it left to the input, and its frames.
struct Resolved {
  RenderConfig config;
  Timeline timeline;
};

/// Throws if the input does not cover a frame.
Resolved resolve(RenderConfig config, const FluidCatalog& catalog);

/// The scale of a model's plasma, as far as the run knows it.
struct Fit : FitRecord {
  double mass_unit_g = 0;  ///< zero until the flux has been fitted
};

/// The config that repeats a fitted run: it has the mass unit in place of the flux.
inline RenderConfig with_fit(RenderConfig config, const Fit& fit) {
  if (fit.mass_unit_g > 0) {
    config.plasma.mass_unit_g = fit.mass_unit_g;
    config.plasma.flux = {};
    config.fitted = fit;
  }
  return config;
}

inline View view_of(const RenderConfig& config) {
  return {
      .camera = config.camera,
      .quality = config.quality,
      .models = {{config.black_hole,
                  config.plasma,
                  config.frequencies_hz,
                  config.source,
                  {config.bandwidth_hz.value_or(0), std::vector(config.bandwidth_hz ? config.frequencies_hz.size() : 0,
                                                                config.band_points.value_or(2))}}},
      .maps_origins = config.maps};
}

/// The chosen clock minus the simulation's.
double clock_offset_tg(const RenderConfig& config);

}  // namespace slowlight
