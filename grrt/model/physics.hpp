#pragma once

// What is rendered: the hole, and its plasma.

#include <numbers>
#include <optional>

#include "fluid/analytic/source_models.hpp"
#include "kernels/electrons/electron_model.hpp"
#include "kernels/emission/distributions.hpp"

namespace slowlight {

inline constexpr double kDegreesPerRadian = 180 / std::numbers::pi;
inline constexpr double kUasPerRadian = kDegreesPerRadian * 3600e6;
inline constexpr double kSecondsPerYear = 31557600;
inline constexpr double kCmPerMpc = 1e6 * cgs::kParsec;

struct TimeUnit {
  std::string_view name;
  double seconds;
};
inline constexpr std::array<TimeUnit, 5> kTimeUnits{
    {{"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}, {"yr", kSecondsPerYear}}};

struct BlackHole {
  double mass_msun = 0;
  double distance_mpc = 0;
  double right_ascension_deg = 0, declination_deg = 0;
  std::optional<double> spin = {};  ///< as the user gives it

  /// GM / c^2
  double length_cm() const { return cgs::kGravitation * cgs::kSolarMass * mass_msun / square(cgs::kLightSpeed); }
  /// GM / c^3
  double time_s() const { return length_cm() / cgs::kLightSpeed; }
  double distance_cm() const { return distance_mpc * kCmPerMpc; }
  double uas_per_rg() const { return length_cm() / distance_cm() * kDegreesPerRadian * 3600e6; }
  /// For an efficiency of a tenth.
  double eddington_rate_g_s() const {
    return 4 * std::numbers::pi * length_cm() * cgs::kLightSpeed * cgs::kProtonMass / (0.1 * cgs::kThomsonCrossSection);
  }
  double per_eddington_rate() const { return 1 / eddington_rate_g_s(); }
};

struct FluxTarget {
  double jansky = 0;
  double frequency_hz = 230e9;
  double accretion_g_s = 0;  ///< in place of a flux

  bool is_set() const { return jansky > 0 || accretion_g_s > 0; }
  bool operator==(const FluxTarget&) const = default;
};

struct PlasmaConfig {
  double mass_unit_g = 0;
  FluxTarget flux;  ///< in place of a mass unit, which a run then fits
  std::string temperature{RHigh::kName};
  std::string entropy;  ///< the field of the simulation's own electrons
  std::string distribution = "thermal";
  Parameters parameters;  ///< of the temperature model and the distribution
  bool bremsstrahlung = false, reverse_field = false;
  double sigma_cut = 1;
  double polar_cut_rad = 0.0174;
  std::optional<double> r_max_rg;              ///< left out, it follows from the input
  std::optional<double> adiabatic_index = {};  ///< as the user gives it

  const TemperatureModel& temperature_model() const {
    return named<TemperatureModel>(ElectronModel::kModels, temperature);
  }
  const Distribution& distribution_model() const { return named(distributions(), distribution); }
  ModelValues temperature_values() const { return {temperature_model().parameters, parameters}; }
  ModelValues distribution_values() const { return {distribution_model().parameters, parameters}; }
  bool has_variable_kappa() const { return distribution_values().has("kappa") && distribution_values()["kappa"] == 0; }
};

/// An analytic source, in place of an input.
struct SourceConfig {
  std::string name = "none";
  Parameters parameters;
  bool has_vertical_field = false;

  const SourceModel& model() const { return named(source_models(), name); }
  ModelValues values() const { return {model().parameters, parameters}; }
  bool is_set() const { return name != "none"; }
};

/// A telescope's band about each frequency.
struct Band {
  double width_hz = 0;
  std::vector<int> points = {};  ///< the sub-frequencies of each; empty without a band
};

/// One set of physics, seen at some frequencies.
struct Model {
  BlackHole black_hole;
  PlasmaConfig plasma;
  std::vector<double> frequencies_hz;
  SourceConfig source = {};
  Band band = {};
};

}  // namespace slowlight
