#pragma once

#include "base/errors.hpp"
#include "base/team.hpp"
#include "grrt/config/resolve.hpp"
#include "grrt/render/renderer.hpp"

namespace slowlight {

/// The most by which the mean flux of a run may miss its target.
inline constexpr double kFluxTolerance = 0.005;

/// No mass unit gives a model its flux.
struct UnreachableFlux : InputError {
  using InputError::InputError;
};

struct FitFailure {
  std::size_t view, model;
  std::string message;
};

/// Sets the mass unit of each model that has a target: a flux, from samples of its pixels in all its frames, or
/// an accretion rate.
/// Ranks share the frames. Returns the models to which no mass unit gives that flux.
std::vector<FitFailure> fit_mass_units(Scene& scene, Renderer& renderer, Team& team, Reporter& reporter);

/// The sweeps of such a fit that take the most memory.
std::vector<Scene> largest_fitting_scenes(Scene scene, const FluidCatalog& catalog);

/// Mends a mass unit from the fluxes of whole runs, for the rare fit that its sample misled.
class FluxCorrection {
 public:
  /// Throws UnreachableFlux if it is called too often.
  void apply(Fit& fit, double measured_jy);

 private:
  int attempts_ = 0;
  double last_mass_unit_g_ = 0, last_flux_jy_ = 0;
};

}  // namespace slowlight
