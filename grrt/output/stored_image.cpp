#include "grrt/output/stored_image.hpp"

#include <fmt/format.h>

#include <numeric>

namespace slowlight {

std::array<double, 4> StoredImage::flux_jy() const {
  std::array<double, 4> sums{};
  for (std::size_t pixel = 0; pixel < pixel_count(); ++pixel) {
    for (int which = 0; which < 4; ++which) {
      sums[which] += stokes(pixel, which);
    }
  }
  return {sums[0] * flux_scale, sums[1] * flux_scale, sums[2] * flux_scale, sums[3] * flux_scale};
}

double flux_scale(const BlackHole& hole, const CameraConfig& camera) {
  return square(camera.fov_rg / camera.width * hole.length_cm() / hole.distance_cm()) / cgs::kJansky;
}

StoredImage take_image(const RenderConfig& config, Image& image, const Accretion& accretion, double frequency_hz,
                       double time_tg) {
  const BlackHole& hole = config.black_hole;
  const double scale = flux_scale(hole, config.camera);
  StoredImage stored{config.camera.width,
                     config.camera.height,
                     config.camera.fov_rg * hole.uas_per_rg(),
                     frequency_hz,
                     time_tg,
                     scale,
                     std::move(image.polarized),
                     std::move(image.optical_depth),
                     scale * std::accumulate(image.early_intensity.begin(), image.early_intensity.end(), 0.0),
                     accretion.mass_rate * config.plasma.mass_unit_g / hole.time_s(),
                     accretion.luminosity};
  if (const auto [i, q, u, v] = stored.flux_jy(); !std::isfinite(i + q + u + v)) {
    throw InputError(fmt::format(
        "the image at t = {:.3f} M and {} has pixels that are not finite, as when the plasma is opaque by many "
        "powers of ten. Lower `plasma.mass_unit`, or let `plasma.flux` fit it.",
        time_tg, format_frequency(frequency_hz)));
  }
  return stored;
}

}  // namespace slowlight
