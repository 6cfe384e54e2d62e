#include "grrt/render/view_state.hpp"

#include <algorithm>

#include "grrt/render/camera/supersampling.hpp"
#include "grrt/render/pixel_error.hpp"
#include "grrt/render/sampled_errors.hpp"

namespace slowlight {
namespace {

/// The share of the limit that the estimate of the pixels' error may reach. It is seldom out by more than its inverse.
constexpr double kAllowedPixelShare = 0.25;

Quality ray_quality(const View& view, const RayEffort& effort) {
  return effort.has_reference_rays ? Quality::kReference : view.quality;
}

std::shared_ptr<CameraRays> make_rays(const SceneContext& shared, const View& view, const RayEffort& effort) {
  const PinholeCamera camera = make_camera(view.camera, shared.catalog.simulation.spacetime());
  const TraceSettings settings = trace_settings(shared, view, ray_quality(view, effort));
  const std::optional<int> side = view.camera.supersample;
  const Subdivision subdivide = !side       ? automatic_subdivision(view.camera, effort.pixel_level)
                                : *side > 1 ? ring_subdivision(shared.device, camera, settings, *side)
                                            : Subdivision();
  return find_rays(shared, view, view.camera,
                   view.sample.pixels.empty() ? RayPattern::of_image(camera.pixels, subdivide)
                                              : RayPattern::of_sample(camera.pixels, view.sample.pixels, subdivide),
                   ray_quality(view, effort), false);
}

}  // namespace

ViewState::ViewState(const SceneContext& shared, const View& its_view, const RayEffort& effort,
                     std::size_t variant_count)
    : view(its_view),
      cells_across(shared.catalog.simulation.cells_across()),
      rays(make_rays(shared, view, effort)),
      light(shared, view, variant_count),
      check(shared, view, ray_quality(view, effort)) {
  if (view.sample.pixels.empty() && !view.source().is_uniform) {
    if (outer_light.emplace(shared, view).is_empty()) {
      outer_light.reset();
    }
  }
}

void ViewState::look_around(const ResidentWindow& window, const FrameTask& frozen,
                            std::span<const Calibration> calibrations) {
  if (!outer_light) {
    return;
  }
  std::vector<Stepping> channels;
  for (const Calibration& calibration : calibrations) {
    channels.push_back({calibration.brightness / 10, step_control(Quality::kDraft)});
  }
  outside_fluxes = outer_light->fluxes(window, frozen, std::move(channels));
}

void ViewState::compare_states(std::span<const Image> earlier, std::span<const Image> later) {
  for (std::size_t channel = 0; channel < earlier.size(); ++channel) {
    // The error goes as the square of the change in a smooth flow, and as the change itself in a rough one. This fits
    // a MAD and a SANE within a factor of two, for states 0.5 to 5 M apart.
    const double change = std::min(sampled_errors(check.sample(), later[channel], earlier[channel]).likely[0], 1.0);
    spacing_errors.push_back(change * std::min(0.85 * std::sqrt(change), 0.5));
  }
}

void ViewState::clear(int slot) {
  light.clear(slot);
  if (check.follows_frames()) {
    check.open(slot);
  }
}

Effort ViewState::assess(int slot, std::vector<Calibration> calibrations, Effort effort, Frame& frame) {
  if (check.follows_frames()) {
    check.close(slot, calibrations);
    std::ranges::transform(calibrations, effort.step_levels.begin(), &Calibration::level);
  }
  const bool is_automatic = !view.camera.supersample;
  frame.pixel_level = effort.pixel_level;
  double worst = 0;
  for (std::size_t channel = 0; channel < calibrations.size(); ++channel) {
    Image& image = frame.images[channel];
    image.errors = calibrations[channel].errors;
    if (view.sample.pixels.empty()) {
      const double pixel_rg = view.camera.fov_rg / view.camera.width;
      const PixelError measured = pixel_error(image, rays->pattern());
      image.errors.flux = measured.flux * square(pixel_rg);
      // A single row of coarse point samples says nothing of what lies beside it.
      image.errors.pixels = measured.share.value_or(!is_automatic && pixel_rg > ray_spacing_rg(0) ? 1 : 0);
      worst = std::max(worst, image.errors.pixels);
    }
  }
  if (const double excess = worst / (kAllowedPixelShare * kPixelLimit);
      is_automatic && excess > 1 && !effort.has_fixed_pixels) {
    // Halving the spacing takes off about two thirds of the error.
    const int halvings = 1 + static_cast<int>(std::log(excess) / std::log(3.2));
    effort.pixel_level = finer_pixel_level(view.camera, effort.pixel_level, halvings, cells_across);
  }
  return effort;
}

}  // namespace slowlight
