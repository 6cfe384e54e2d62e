#include "grrt/render/pixel_error.hpp"

namespace slowlight {

void add_scatter_within_pixels(const float* intensities, float unit, std::span<const RayPattern::Share> shares,
                               Image& image) {
  for (std::size_t first = 0; first + 3 < shares.size(); first += 4) {
    const float* corners = intensities + first;
    image.flux_scatter +=
        square((double{corners[0]} - corners[1] - corners[2] + corners[3]) * unit * shares[first].share);
  }
}

PixelError pixel_error(const Image& image, const RayPattern& pattern) {
  const auto intensity = [&](Pixel pixel) -> double {
    return image.polarized[pattern.value_at(pixel) * Image::kPolarizedValues];
  };
  double flux = 0;
  double scatter = image.flux_scatter;
  for (int x = 0; x < pattern.pixels.width; ++x) {
    for (int y = 0; y < pattern.pixels.height; ++y) {
      flux += intensity({x, y});
      const std::array<Pixel, 4> corners{{{x, y}, {x + 1, y}, {x, y + 1}, {x + 1, y + 1}}};
      if (std::ranges::all_of(corners, [&](Pixel pixel) { return pattern.takes_centre(pixel); })) {
        // Each pixel lies in four of these squares.
        scatter +=
            square(intensity(corners[0]) - intensity(corners[1]) - intensity(corners[2]) + intensity(corners[3])) / 4;
      }
    }
  }
  // Features that the rays do resolve add to the scatter too. This is the root mean square of true errors over it.
  constexpr double kUnresolvedShare = 0.6;
  if (pattern.shares.empty() && std::min(pattern.pixels.width, pattern.pixels.height) == 1) {
    return {flux, std::nullopt};
  }
  return {flux, flux > 0 ? kUnresolvedShare * std::sqrt(scatter) / flux : 0};
}

}  // namespace slowlight
