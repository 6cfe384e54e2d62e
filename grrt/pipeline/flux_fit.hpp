#pragma once

#include "base/errors.hpp"
#include "base/team.hpp"
#include "grrt/products/movie_summary.hpp"
#include "grrt/render/scene.hpp"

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

/// Sets the mass unit of each model that has a target flux and none yet, from samples of its pixels in all its frames.
/// Ranks share the frames. Returns the models to which no mass unit gives that flux.
std::vector<FitFailure> fit_mass_units(Scene& scene, FluidSource& source, Device& device, Team& team,
                                       Reporter& reporter);
/// Throws UnreachableFlux.
void fit_mass_unit(RenderConfig& config, const Timeline& timeline, FluidSource& source, Device& device, Team& team,
                   Reporter& reporter);

/// The sweeps of such a fit that take the most memory.
std::vector<Scene> largest_fitting_scenes(Scene scene, const FluidCatalog& catalog);

/// The mean flux of a run at the frequency of its target, if it has one and rendered that.
std::optional<double> fitted_flux_jy(const RenderConfig& config, std::span<const MovieSummary> summaries);

/// For a run that has grown since its fit, and whose mean flux may therefore have moved.
void warn_if_flux_moved(const PlasmaConfig& plasma, double measured_jy, Reporter& reporter);

/// Mends a mass unit from the fluxes of whole runs, for the rare fit that its sample misled.
class FluxCorrection {
 public:
  /// Returns false if `measured_jy` is close enough, and otherwise changes the mass unit. Throws UnreachableFlux
  /// if that keeps happening.
  bool apply(PlasmaConfig& plasma, double measured_jy);

 private:
  int attempts_ = 0;
  double last_mass_unit_g_ = 0, last_flux_jy_ = 0;
};

}  // namespace slowlight
