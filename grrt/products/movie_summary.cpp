#include "grrt/products/movie_summary.hpp"

#include <algorithm>

namespace slowlight {

void MovieSummary::add(const StoredImage& image, const Measures& measures) {
  means_ += measures;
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
