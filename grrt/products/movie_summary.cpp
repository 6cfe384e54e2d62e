#include "grrt/products/movie_summary.hpp"

#include <algorithm>
#include <numbers>

namespace slowlight {

std::vector<std::string> Measures::heading() {
  return {"I_Jy",   "Q_Jy",  "U_Jy",     "V_Jy",      "early_share",     "m_net",
          "m_mean", "v_net", "EVPA_deg", "beta2_abs", "beta2_phase_deg", "Mdot_Msun_yr"};
}

std::vector<Table::Cell> Measures::cells() const {
  const Polarimetry& p = polarimetry;
  return {p.flux_jy[0],
          p.flux_jy[1],
          p.flux_jy[2],
          p.flux_jy[3],
          early_share,
          p.net_linear,
          p.mean_linear,
          p.net_circular,
          p.evpa_deg,
          std::abs(p.beta_2),
          std::arg(p.beta_2) * 180 / std::numbers::pi,
          mass_rate_msun_yr};
}

Measures MovieSummary::add(const StoredImage& image, const RenderConfig& config) {
  constexpr double kSecondsPerYear = 31557600;
  const Polarimetry measured = measure_polarimetry(image, config.camera, config.blur_uas);
  const Measures measures{measured, image.early_flux_jy > 0 ? image.early_flux_jy / measured.flux_jy[0] : 0,
                          image.mass_rate_g_s * kSecondsPerYear / cgs::kSolarMass};
  Polarimetry& sums = sums_.polarimetry;
  std::ranges::transform(sums.flux_jy, measured.flux_jy, sums.flux_jy.begin(), std::plus());
  sums.net_linear += measured.net_linear;
  sums.mean_linear += measured.mean_linear;
  sums.net_circular += measured.net_circular;
  sums.beta_2 += measured.beta_2;
  sums_.mass_rate_msun_yr += measures.mass_rate_msun_yr;
  scalar_sums_ = {.width = image.width,
                  .height = image.height,
                  .fov_uas = image.fov_uas,
                  .frequency_hz = image.frequency_hz,
                  .time_tg = scalar_sums_.time_tg + image.time_tg,
                  .flux_scale = image.flux_scale,
                  .early_flux_jy = scalar_sums_.early_flux_jy + image.early_flux_jy,
                  .mass_rate_g_s = scalar_sums_.mass_rate_g_s + image.mass_rate_g_s,
                  .advected_luminosity = scalar_sums_.advected_luminosity + image.advected_luminosity};
  for (std::size_t pixel = 0; pixel < image.pixel_count(); ++pixel) {
    peak_intensity_ = std::max<double>(peak_intensity_, image.stokes(pixel, 0));
  }
  if (keeps_pixels) {
    pixel_sums_.resize(image.polarized.size());
    depth_sums_.resize(image.optical_depth.size());
    std::ranges::transform(pixel_sums_, image.polarized, pixel_sums_.begin(), std::plus());
    std::ranges::transform(depth_sums_, image.optical_depth, depth_sums_.begin(), std::plus());
  }
  ++frame_count_;
  return measures;
}

Measures MovieSummary::mean_measures() const {
  const double count = frame_count_;
  const Polarimetry& sums = sums_.polarimetry;
  const auto [i, q, u, v] = sums.flux_jy;
  return {{{i / count, q / count, u / count, v / count},
           sums.net_linear / count,
           sums.mean_linear / count,
           sums.net_circular / count,
           std::atan2(u, q) * 90 / std::numbers::pi,
           sums.beta_2 / count},
          i > 0 ? scalar_sums_.early_flux_jy / i : 0,
          sums_.mass_rate_msun_yr / count};
}

std::vector<Measures> mean_measures(std::span<const MovieSummary> summaries) {
  std::vector<Measures> means(summaries.size());
  std::ranges::transform(summaries, means.begin(), &MovieSummary::mean_measures);
  return means;
}

StoredImage MovieSummary::mean_image() const {
  StoredImage image = scalar_sums_;
  image.is_average = true;
  for (double* sum : {&image.time_tg, &image.early_flux_jy, &image.mass_rate_g_s, &image.advected_luminosity}) {
    *sum /= frame_count_;
  }
  const auto mean = [&](double sum) { return static_cast<float>(sum / frame_count_); };
  image.polarized.resize(pixel_sums_.size());
  image.optical_depth.resize(depth_sums_.size());
  std::ranges::transform(pixel_sums_, image.polarized.begin(), mean);
  std::ranges::transform(depth_sums_, image.optical_depth.begin(), mean);
  return image;
}

}  // namespace slowlight
