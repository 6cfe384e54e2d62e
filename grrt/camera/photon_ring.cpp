#include "grrt/camera/photon_ring.hpp"

#include "kernels/platform/launch.hpp"

namespace slowlight {

std::vector<Pixel> photon_ring_pixels(Device& device, const PinholeCamera& camera, const TraceSettings& settings) {
  // Seen face-on, a ray meets the equator again after 3 pi / 2. Thick flows begin a little sooner.
  constexpr float kLeastSweptRad = 1.35F * kPi;
  constexpr std::size_t kRaysPerLaunch = std::size_t{1} << 16;
  const RayPattern image = RayPattern::of_image(camera.pixels);
  std::vector<bool> is_refined(image.value_count);
  DeviceArray<std::uint32_t> knot_counts(device, std::min(kRaysPerLaunch, image.ray_count()));
  DeviceArray<RayWinding> windings(device);
  for (std::size_t first = 0; first < image.ray_count(); first += kRaysPerLaunch) {
    windings.resize(std::min(kRaysPerLaunch, image.ray_count() - first));
    launch(device, TraceRays{.camera = camera,
                             .settings = settings,
                             .first_ray = first,
                             .ray_count = windings.size(),
                             .knot_counts = knot_counts.data(),
                             .windings = windings.data()});
    std::size_t ray = first;
    for (const RayWinding& winding : windings.to_host()) {
      const Pixel pixel = image.pixels.pixel(ray++);
      for (int around = 0; winding.swept_rad > kLeastSweptRad && around < 9; ++around) {
        const Pixel near{pixel.x + around % 3 - 1, pixel.y + around / 3 - 1};
        if (near.x >= 0 && near.y >= 0 && image.pixels.contains(near)) {
          is_refined[image.value_at(near)] = true;
        }
      }
    }
  }
  std::vector<Pixel> pixels;
  for (std::size_t ray = 0; ray < image.ray_count(); ++ray) {
    if (const Pixel pixel = image.pixels.pixel(ray);
        image.pixels.contains(pixel) && is_refined[image.value_at(pixel)]) {
      pixels.push_back(pixel);
    }
  }
  return pixels;
}

}  // namespace slowlight
