#include "grrt/render/light_transport.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "codec/io/parallel_for.hpp"
#include "kernels/platform/launch.hpp"
#include "kernels/transfer/transfer_rays.hpp"

namespace slowlight {
namespace {

/// The planes of the frequencies that share a launch.
constexpr std::size_t kPlanesPerGroup = kRayPlanes + kMaxSharedFrequencies * kLightPlanes;

PlasmaUnits plasma_units(const RenderConfig& config) {
  const double length = config.black_hole.length_cm();
  const double density = config.plasma.mass_unit_g / (length * length * length);
  return {length, density / (cgs::kProtonMass + cgs::kElectronMass),
          cgs::kLightSpeed * std::sqrt(4 * std::numbers::pi * density)};
}

}  // namespace

LightTransport::LightTransport(Device& device, const RenderConfig& config, const Simulation& simulation,
                               const Timeline& timeline, const GridMap& grid, const StepControl& steps)
    : device_(device),
      frequencies_hz_(config.frequencies_hz),
      lowest_frequency_(std::ranges::min_element(frequencies_hz_) - frequencies_hz_.begin()),
      job_{.grid = grid,
           .spin = static_cast<float>(simulation.coordinates.spin),
           .cuts = {static_cast<float>(config.plasma.sigma_cut),
                    config.plasma.polar_cut_rad > 0 ? static_cast<float>(square(std::sin(config.plasma.polar_cut_rad)))
                                                    : -1.F,
                    simulation.inner_radius() > simulation.coordinates.horizon_radius()
                        ? static_cast<float>(simulation.inner_radius())
                        : -1.F},
           .control = steps,
           .delays_tg = {static_cast<float>(-timeline.max_delay_tg), static_cast<float>(timeline.max_lead_tg)}},
      planes_(device),
      tasks_(device) {
  for (const double frequency : frequencies_hz_) {
    radiation_.emplace_back(plasma_units(config), frequency);
  }
}

std::size_t LightTransport::light_plane(std::size_t frequency) {
  return frequency / kMaxSharedFrequencies * kPlanesPerGroup + kRayPlanes +
         frequency % kMaxSharedFrequencies * kLightPlanes;
}

std::size_t LightTransport::planes_per_slot() const { return light_plane(radiation_.size() - 1) + kLightPlanes; }

void LightTransport::reserve(int slots, std::size_t rays) {
  planes_.resize(slots * planes_per_slot() * rays);
  tasks_.resize(slots);
}

void LightTransport::clear(int slot) {
  const std::size_t size = planes_per_slot() * job_.rays.count;
  planes_.fill_bytes(0, slot * size, size);
}

void LightTransport::advance(const WindowView& window, std::span<const FrameVisit> visits) {
  job_.window = window;
  for (std::size_t first = 0; first < radiation_.size(); first += kMaxSharedFrequencies) {
    job_.frequencies = static_cast<int>(std::min<std::size_t>(kMaxSharedFrequencies, radiation_.size() - first));
    std::copy_n(&radiation_[first], job_.frequencies, job_.radiation.begin());
    std::vector<FrameTask> tasks;
    for (const FrameVisit& visit : visits) {
      FrameTask& task = tasks.emplace_back(visit.task);
      task.planes =
          planes_.data() + (visit.slot * planes_per_slot() + light_plane(first) - kRayPlanes) * job_.rays.count;
      std::copy_n(&visit.brightness[first], job_.frequencies, task.brightness.begin());
      task.flicker_brightness = visit.brightness[lowest_frequency_];
    }
    tasks_.upload(tasks);
    job_.tasks = tasks_.data();
    job_.task_count = tasks.size();
    if (job_.frequencies == 1) {
      launch(device_, TransferRays<1>{job_});
    } else {
      launch(device_, TransferRays<kMaxSharedFrequencies>{job_});
    }
  }
}

std::span<const float> LightTransport::download(int slot) {
  downloaded_.resize(planes_per_slot() * job_.rays.count);
  planes_.download(downloaded_, slot * downloaded_.size());
  return downloaded_;
}

double LightTransport::collect(int slot, const RayBand& band, const PixelOrder& pixels, Frame& frame) {
  const std::span<const float> planes = download(slot);
  const std::size_t pixel_count = static_cast<std::size_t>(pixels.width) * pixels.height;
  frame.images.resize(radiation_.size());
  for (std::size_t frequency = 0; frequency < radiation_.size(); ++frequency) {
    Image& image = frame.images[frequency];
    image.polarized.resize(pixel_count * Image::kPolarizedValues);
    image.optical_depth.resize(pixel_count);
    image.early_intensity.resize(pixel_count);
    const auto unit = static_cast<float>(ThermalSynchrotron::intensity_unit(frequencies_hz_[frequency]));
    const float* light = &planes[light_plane(frequency) * band.count];
    constexpr std::size_t kRaysPerJob = 8192;
    parallel_for((band.count + kRaysPerJob - 1) / kRaysPerJob, device_.threads(), [&](std::size_t job) {
      for (std::size_t ray = job * kRaysPerJob; ray < std::min(band.count, (job + 1) * kRaysPerJob); ++ray) {
        const Pixel pixel = pixels.pixel(band.first + ray);
        if (!pixels.contains(pixel)) {
          continue;
        }
        const std::size_t at = static_cast<std::size_t>(pixel.x) * pixels.height + pixel.y;
        for (int value = kStokesI; value <= kFaradayDepth; ++value) {
          image.polarized[at * Image::kPolarizedValues + value] =
              light[value * band.count + ray] * (value == kFaradayDepth ? 1 : unit);
        }
        image.optical_depth[at] = light[kOpticalDepth * band.count + ray];
        image.early_intensity[at] = light[kEarlyIntensity * band.count + ray] * unit;
      }
    });
  }
  const std::span<const float> samples = planes.subspan(kSampleCount * band.count, band.count);
  return std::accumulate(samples.begin(), samples.end(), 0.0);
}

std::vector<float> LightTransport::brightness(int slot) {
  const std::span<const float> planes = download(slot);
  const std::size_t rays = job_.rays.count;
  std::vector<float> result;
  for (std::size_t frequency = 0; frequency < radiation_.size(); ++frequency) {
    const std::span<const float> intensities = planes.subspan((light_plane(frequency) + kStokesI) * rays, rays);
    std::vector<double> values(intensities.begin(), intensities.end());
    // One ray that happens on a small bright spot must not loosen the tolerance for all.
    std::partial_sort(values.begin(), values.begin() + 2, values.end(), std::greater());
    values[0] = values[1];
    result.push_back(static_cast<float>(
        std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / static_cast<double>(rays))));
  }
  return result;
}

}  // namespace slowlight
