#include "grrt/products/stored_image.hpp"

#include <fmt/format.h>

#include <numeric>

#include "grrt/config/config_text.hpp"

namespace slowlight {
namespace {

/// Errors within the tolerance can leave a faint pixel more than fully polarized, which no light is.
void limit_polarization(std::span<float> polarized) {
  constexpr double kMostPolarized = 1 - 1e-6;  // so that it survives rounding, and averaging
  constexpr float kLeastIntensity = 1e-36F;
  for (std::size_t first = 0; first < polarized.size(); first += Image::kPolarizedValues) {
    const std::span<float> stokes = polarized.subspan(first, 4);
    stokes[0] = std::max(stokes[0], 0.F);
    const double most = stokes[0] > kLeastIntensity ? kMostPolarized * stokes[0] : 0;
    const double size2 = square<double>(stokes[1]) + square<double>(stokes[2]) + square<double>(stokes[3]);
    for (int which = 1; which < 4 && size2 > most * most; ++which) {
      stokes[which] = static_cast<float>(stokes[which] * most / std::sqrt(size2));
    }
  }
}

}  // namespace

std::array<double, 4> StoredImage::flux_jy() const {
  std::array<double, 4> sums{};
  for (std::size_t pixel = 0; pixel < pixel_count(); ++pixel) {
    for (int which = 0; which < 4; ++which) {
      sums[which] += stokes(pixel, which);
    }
  }
  return {sums[0] * flux_scale, sums[1] * flux_scale, sums[2] * flux_scale, sums[3] * flux_scale};
}

std::string config_of_image(RenderConfig config, const StoredImage& image) {
  if (!image.is_average) {
    FramesConfig& frames = config.frames;
    frames.start_tg = frames.stop_tg = frames.step_tg = std::nullopt;
    frames.count.reset();
    frames.times_tg = {image.time_tg};
  }
  return to_yaml(config, kImages);
}

double flux_scale(const BlackHole& hole, const CameraConfig& camera) {
  return square(camera.fov_rg / camera.width * hole.length_cm() / hole.distance_cm()) / cgs::kJansky;
}

void label_image(const RenderConfig& config, double spin, StoredImage& image) {
  const BlackHole& hole = config.black_hole;
  const CameraConfig& camera = config.camera;
  image.fov_uas = camera.fov_rg * hole.uas_per_rg();
  image.flux_scale = flux_scale(hole, camera);
  image.scale = {hole.length_cm(), hole.distance_cm(), config.plasma.mass_unit_g, spin};
  image.pointing = {image.pixel_uas() * camera.height, camera.offset_x,        camera.offset_y,
                    camera.position_angle_deg,         camera.inclination_deg, camera.azimuth_deg};
}

StoredImage take_image(const RenderConfig& config, double spin, Image& image, const Accretion& accretion,
                       double frequency_hz, double time_tg) {
  if (!config.source.model().is_uniform) {  // the slab's coefficients are any that the user likes
    limit_polarization(image.polarized);
  }
  StoredImage stored{.width = config.camera.width,
                     .height = config.camera.height,
                     .frequency_hz = frequency_hz,
                     .time_tg = time_tg,
                     .polarized = std::move(image.polarized),
                     .optical_depth = std::move(image.optical_depth),
                     .accretion = accretion};
  label_image(config, spin, stored);
  stored.early_flux_jy =
      stored.flux_scale * std::accumulate(image.early_intensity.begin(), image.early_intensity.end(), 0.0);
  if (const auto [i, q, u, v] = stored.flux_jy(); !std::isfinite(i + q + u + v)) {
    throw InputError(fmt::format(
        "the image{} at t = {:.3f} M and {} has pixels that are not finite, as when the plasma is opaque by many "
        "powers of ten. Lower `plasma.mass_unit` or `accretion_rate`, or let `plasma.flux` fit it.",
        config.choices.empty() ? "" : fmt::format(" of '{}'", config.output.filename().string()), time_tg,
        format_frequency(frequency_hz)));
  }
  return stored;
}

}  // namespace slowlight
