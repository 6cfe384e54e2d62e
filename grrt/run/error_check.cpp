#include "grrt/run/error_check.hpp"

#include <set>

#include "grrt/camera/photon_ring.hpp"
#include "grrt/render/quality.hpp"
#include "grrt/render/renderer.hpp"

namespace slowlight {
namespace {

constexpr std::size_t kCheckedPixels = 2048;
constexpr int kCheckedFrames = 4;

/// A supersampled pixel is not the value of its centre, so it is left out.
PixelSample pixels_to_check(const View& view, const Timeline& timeline, double spin, Device& device) {
  PixelSample sample = PixelSample::of(view.camera, kCheckedPixels);
  if (view.camera.supersample > 1) {
    std::set<std::pair<int, int>> ring;
    for (const Pixel pixel :
         photon_ring_pixels(device, make_camera(view.camera, spin), trace_settings(view.quality, timeline))) {
      ring.emplace(pixel.x, pixel.y);
    }
    for (std::size_t index = 0; index < sample.pixels.size(); ++index) {
      sample.weights[index] *= ring.contains({sample.pixels[index].x, sample.pixels[index].y}) ? 0 : 1;
    }
  }
  if (std::ranges::max(sample.weights) == 0) {
    throw InputError(
        "cannot check this image: all its pixels are supersampled. Check it with `camera.supersample: 1`.");
  }
  return sample;
}

}  // namespace

std::map<const Job*, std::vector<StokesErrors>> check_errors(const Sweep& sweep, FluidSource& source, Device& device,
                                                             Reporter& reporter) {
  Scene scene = sweep.scene();
  const int count = std::min(kCheckedFrames, scene.timeline.frame_count());
  std::vector<int> frames(count);
  for (int index = 0; index < count; ++index) {
    frames[index] = (2 * index + 1) * scene.timeline.frame_count() / (2 * count);
  }
  scene.timeline = scene.timeline.with_frames(frames);
  std::map<const Job*, const View*> view_of_job;
  for (std::size_t index = 0; index < scene.views.size(); ++index) {
    View& view = scene.views[index];
    view.sample = pixels_to_check(view, scene.timeline, source.catalog().simulation.coordinates.spin, device);
    view.quality = finer_than(view.quality);
    view.maps_origins = false;
    std::ranges::for_each(sweep.views[index], [&](const Job* job) { view_of_job[job] = &view; });
  }

  std::map<const Job*, std::vector<Differences>> differences;
  const auto compare = [&](Job& job, Frame&& finer) {
    differences[&job].resize(finer.images.size());
    for (std::size_t frequency = 0; frequency < finer.images.size(); ++frequency) {
      const StoredImage stored = read_image(job.output.frame_path(frames[finer.index], frequency));
      const PixelSample& sample = view_of_job[&job]->sample;
      differences[&job][frequency].add(sample.for_norms(sample.taken_from(stored.polarized, stored.height)),
                                       sample.for_norms(finer.images[frequency].polarized));
    }
  };
  Renderer(scene, source, device)
      .render([&](std::vector<Frame>&& views) { sweep.distribute(views, compare); }, reporter, "Checking");

  std::map<const Job*, std::vector<StokesErrors>> errors;
  for (const auto& [job, frequencies] : differences) {
    std::ranges::transform(frequencies, std::back_inserter(errors[job]), &Differences::shares_of_intensity);
  }
  return errors;
}

}  // namespace slowlight
