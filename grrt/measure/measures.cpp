#include "grrt/measure/measures.hpp"

#include "grrt/measure/ring.hpp"

namespace slowlight {
namespace {

using Pair = std::complex<double>;

/// What a column is taken from.
struct Measured {
  const StoredImage& image;
  double blur_uas;
  std::array<double, 4> flux_jy = image.flux_jy();
  Accretion flow =
      image.scale.mass_unit_g > 0 ? image.accretion : Accretion{kUnknown};  ///< an analytic source has none
  Polarimetry resolved{};
  Size size{};
  Ring ring{};
  AmplitudeCuts cuts{};

  Pair linear() const { return {flux_jy[1], flux_jy[2]}; }
  double solar_masses_a_year(double code_rate) const {
    return image.mass_rate_g_s(code_rate) * kSecondsPerYear / cgs::kSolarMass;
  }
  double erg_s(double code_power) const { return image.mass_rate_g_s(code_power) * square(cgs::kLightSpeed); }
};

/// Turns the mean of a measure into a cell.
struct Display {
  double (*show)(Pair mean);
  double period_deg = 0;
};

double phase_deg(Pair mean) { return mean == Pair() ? kUnknown : std::arg(mean) * kDegreesPerRadian; }
double bearing_deg(Pair mean) { return std::fmod(phase_deg(mean) + 360, 360); }

constexpr Display kPlain{[](Pair mean) { return mean.real(); }};
constexpr Display kShare{[](Pair mean) { return mean.real() > 0 ? mean.real() / mean.imag() : 0; }};
constexpr Display kPhase{phase_deg, 360};
constexpr Display kHalfPhase{[](Pair mean) { return phase_deg(mean) / 2; }, 180};
constexpr Display kBearing{bearing_deg, 360};
constexpr Display kHalfBearing{[](Pair mean) { return bearing_deg(mean) / 2; }, 180};

/// Over frames, it is `measure` that is averaged. So an angle is that of a mean vector, and a share one of sums.
struct Column {
  std::string_view name;
  Pair (*measure)(const Measured&);  ///< null if it needs other images
  Display display = kPlain;
  bool is_main = false;
};

Pair unit_vector(double angle_rad) { return {std::cos(angle_rad), std::sin(angle_rad)}; }

using From = const Measured&;

/// New columns go last. docs/observables.md has their meanings.
constexpr auto kColumns = std::to_array<Column>({
    {"I_Jy", [](From m) -> Pair { return m.flux_jy[0]; }, kPlain, true},
    {"Q_Jy", [](From m) -> Pair { return m.flux_jy[1]; }},
    {"U_Jy", [](From m) -> Pair { return m.flux_jy[2]; }},
    {"V_Jy", [](From m) -> Pair { return m.flux_jy[3]; }},
    {"early_share", [](From m) { return Pair(m.image.early_flux_jy, m.flux_jy[0]); }, kShare},
    {"m_net", [](From m) -> Pair { return std::abs(m.linear()) / m.flux_jy[0]; }, kPlain, true},
    {"m_mean", [](From m) -> Pair { return m.resolved.mean_linear; }, kPlain, true},
    {"v_net", [](From m) -> Pair { return m.flux_jy[3] / m.flux_jy[0]; }, kPlain, true},
    {"EVPA_deg", [](From m) { return m.linear(); }, kHalfPhase},
    {"beta2_abs", [](From m) -> Pair { return std::abs(m.resolved.beta[1]); }, kPlain, true},
    {"beta2_phase_deg", [](From m) { return m.resolved.beta[1]; }, kPhase, true},
    {"Mdot_Msun_yr", [](From m) -> Pair { return m.solar_masses_a_year(m.flow.mass_rate); }},
    {"v_mean", [](From m) -> Pair { return m.resolved.mean_circular; }},
    {"beta1_abs", [](From m) -> Pair { return std::abs(m.resolved.beta[0]); }},
    {"beta1_phase_deg", [](From m) { return m.resolved.beta[0]; }, kPhase},
    {"beta3_abs", [](From m) -> Pair { return std::abs(m.resolved.beta[2]); }},
    {"beta3_phase_deg", [](From m) { return m.resolved.beta[2]; }, kPhase},
    {"beta2_over_beta1", [](From m) -> Pair { return std::abs(m.resolved.beta[1]) / std::abs(m.resolved.beta[0]); }},
    {"centroid_east_uas", [](From m) -> Pair { return m.size.centroid_east; }},
    {"centroid_north_uas", [](From m) -> Pair { return m.size.centroid_north; }},
    {"major_fwhm_uas", [](From m) -> Pair { return m.size.major; }},
    {"minor_fwhm_uas", [](From m) -> Pair { return m.size.minor; }},
    {"major_angle_deg", [](From m) { return unit_vector(2 * m.size.angle_rad); }, kHalfBearing},
    {"has_ring", [](From m) -> Pair { return std::isnan(m.ring.diameter) ? 0 : 1; }},
    {"ring_east_uas", [](From m) -> Pair { return m.ring.centre_east; }},
    {"ring_north_uas", [](From m) -> Pair { return m.ring.centre_north; }},
    {"ring_diameter_uas", [](From m) -> Pair { return m.ring.diameter; }},
    {"ring_width_uas", [](From m) -> Pair { return m.ring.width; }},
    {"ring_asymmetry", [](From m) -> Pair { return m.ring.asymmetry; }},
    {"ring_orientation_deg", [](From m) { return unit_vector(m.ring.orientation_rad); }, kBearing},
    {"ring_deblurred_uas", [](From m) -> Pair { return m.ring.deblurred_diameter(m.blur_uas); }},
    {"ring_width_share",
     [](From m) -> Pair { return m.ring.deblurred_width(m.blur_uas) / m.ring.deblurred_diameter(m.blur_uas); }},
    {"null_Glambda", [](From m) -> Pair { return m.cuts.null_glambda(); }},
    {"long_baseline_share", [](From m) -> Pair { return m.cuts.long_baseline_share(); }},
    {"nuLnu_erg_s", [](From m) -> Pair { return m.flux_jy[0] * luminosity_per_jansky(m.image); }},
    {"paired_frequency_Hz", nullptr},
    {"spectral_index", nullptr},
    {"RM_rad_m2", nullptr},
    {"Mdot_Edd",
     [](From m)
         -> Pair { return m.image.mass_rate_g_s(m.flow.mass_rate) / m.image.scale.hole().eddington_rate_g_s(); }},
    {"Mdot_r5_Msun_yr", [](From m) -> Pair { return m.solar_masses_a_year(m.flow.mass_rate_at_5); }},
    {"Mdot_code", [](From m) -> Pair { return m.flow.mass_rate; }},
    {"Edot_code", [](From m) -> Pair { return m.flow.energy_rate; }},
    {"Phi_code", [](From m) -> Pair { return m.flow.magnetic_flux; }},
    {"phi_BH", nullptr},
    {"phi_BH_gaussian", nullptr},
    {"efficiency", nullptr},
    {"outflow_power_erg_s", [](From m) -> Pair { return m.erg_s(m.flow.mass_rate - m.flow.energy_rate); }},
    {"jet_power_erg_s", [](From m) -> Pair { return m.erg_s(m.flow.jet_power); }},
    {"jet_radius_M", [](From m) -> Pair { return m.flow.jet_radius; }},
});

std::size_t column_index(std::string_view name) { return &named<Column>(kColumns, name) - kColumns.data(); }

Measured measure_image(const StoredImage& image, const MeasureSettings& settings) {
  const auto smooth = [&](int stokes) { return blurred_whole(SkyPlane::of(image, stokes), settings.blur_uas); };
  Measured measured{image, settings.blur_uas};
  const std::array stokes{smooth(0), smooth(1), smooth(2), smooth(3)};
  measured.resolved = measure_polarimetry(stokes, settings.annulus);
  measured.ring = fit_ring(stokes[0], sky_scale(image.scale));
  if (!image.is_polarized) {
    std::fill(measured.flux_jy.begin() + 1, measured.flux_jy.end(), kUnknown);
    measured.resolved = {kUnknown, kUnknown, {kUnknown, kUnknown, kUnknown}};
  }
  return measured;
}

}  // namespace

double spectral_index(double flux, double hertz, double other_flux, double other_hertz) {
  return std::log(other_flux / flux) / std::log(other_hertz / hertz);
}

double rotation_measure(Pair linear, double hertz, Pair other, double other_hertz) {
  const auto squared_wavelength_m2 = [](double frequency) { return square(cgs::kLightSpeed / 100 / frequency); };
  const Pair turn = linear * std::conj(other);
  return turn == Pair() ? kUnknown
                        : std::arg(turn) / 2 / (squared_wavelength_m2(hertz) - squared_wavelength_m2(other_hertz));
}

double luminosity_per_jansky(const StoredImage& image) {
  return 4 * std::numbers::pi * square(image.scale.distance_cm) * image.frequency_hz * cgs::kJansky;
}

Measures::Measures() : sums_(kColumns.size()) {}

Measures::Measures(const StoredImage& image, const MeasureSettings& settings, const Size& size,
                   const AmplitudeCuts& cuts)
    : Measures() {
  Measured measured = measure_image(image, settings);
  measured.size = size;
  measured.cuts = cuts;
  for (const Column& column : kColumns) {
    set(column.name, column.measure != nullptr ? column.measure(measured) : kUnknown);
  }
}

Measures Measures::of_flux(const StoredImage& image) {
  Measures measures;
  for (const char* name : {"I_Jy", "early_share"}) {
    measures.set(name, kColumns[column_index(name)].measure({image, 0}));
  }
  return measures;
}

std::size_t Measures::working_bytes(const RenderConfig& config) {
  const CameraConfig& camera = config.camera;
  const double blur_pixels = config.blur_uas / (camera.fov_rg * config.black_hole.uas_per_rg()) * camera.width;
  const double added = std::min(4 * blur_pixels, 2.0 * std::max(camera.width, camera.height));
  return static_cast<std::size_t>(7 * sizeof(float) * (camera.width + added) * (camera.height + added));
}

void Measures::set(std::string_view column, Pair value) {
  sums_[column_index(column)] = std::isfinite(value.real() + value.imag()) ? Sum{value, 1} : Sum();
}

void Measures::pair_with(const Measures& other, double own_hz, double other_hz) {
  const Measures& own = *this;
  set("paired_frequency_Hz", other_hz);
  set("spectral_index", spectral_index(own["I_Jy"], own_hz, other["I_Jy"], other_hz));
  set("RM_rad_m2", rotation_measure({own["Q_Jy"], own["U_Jy"]}, own_hz, {other["Q_Jy"], other["U_Jy"]}, other_hz));
}

void Measures::normalize_by(const Measures& mean) {
  const Measures& own = *this;
  const double phi = own["Phi_code"] / std::sqrt(mean["Mdot_code"]);
  set("phi_BH", phi);
  set("phi_BH_gaussian", phi * std::sqrt(4 * std::numbers::pi));
  set("efficiency", (own["Mdot_code"] - own["Edot_code"]) / mean["Mdot_code"]);
}

std::vector<std::string> Measures::heading(bool is_brief) {
  std::vector<std::string> names;
  for (const Column& column : kColumns) {
    if (column.is_main || !is_brief) {
      names.emplace_back(column.name);
    }
  }
  return names;
}

double Measures::period_of(std::string_view column) { return kColumns[column_index(column)].display.period_deg; }

std::vector<Table::Cell> Measures::cells(bool is_brief) const {
  std::vector<Table::Cell> values;
  std::ranges::for_each(heading(is_brief), [&](const std::string& name) { values.emplace_back((*this)[name]); });
  return values;
}

double Measures::operator[](std::string_view column) const {
  const std::size_t index = column_index(column);
  const auto [total, count] = sums_[index];
  return count > 0 ? kColumns[index].display.show(total / static_cast<double>(count)) : kUnknown;
}

void Measures::operator+=(const Measures& other) {
  std::ranges::transform(sums_, other.sums_, sums_.begin(),
                         [](const Sum& a, const Sum& b) { return Sum{a.total + b.total, a.count + b.count}; });
}

}  // namespace slowlight
