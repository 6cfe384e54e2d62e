#include "grrt/render/light_transport.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/parallel_for.hpp"
#include "grrt/render/pixel_error.hpp"
#include "kernels/platform/launch.hpp"
#include "kernels/transfer/paint_rays.hpp"
#include "kernels/transfer/transfer_rays.hpp"

namespace slowlight {
namespace {

/// The size of one in each of a layer's planes.
std::vector<float> plane_units(const PlasmaUnits& plasma, double frequency_hz) {
  const double intensity = intensity_unit(frequency_hz);
  std::vector<float> units(int{kLightPlanes} + kOriginPlanes, static_cast<float>(intensity));
  units[kFaradayDepth] = units[kOpticalDepth] = 1;
  units[int{kLightPlanes} + kWeightedDensity] = static_cast<float>(intensity * plasma.electrons_per_cm3);
  units[int{kLightPlanes} + kWeightedField] = static_cast<float>(intensity * std::abs(plasma.field_gauss));
  return units;
}

float& image_value(Image& image, std::size_t pixel, std::size_t plane) {
  return plane < Image::kPolarizedValues ? image.polarized[pixel * Image::kPolarizedValues + plane]
         : plane == kOpticalDepth        ? image.optical_depth[pixel]
         : plane == kEarlyIntensity      ? image.early_intensity[pixel]
                                         : image.origins[pixel * kOriginPlanes + plane - kLightPlanes];
}

/// `light` has a plane of the band's rays for each of `units`.
void fill_image(const float* light, std::span<const float> units, const RayBand& band, const RayPattern& pattern,
                int threads, Image& image) {
  image.polarized.resize(pattern.value_count * Image::kPolarizedValues);
  image.optical_depth.resize(pattern.value_count);
  image.early_intensity.resize(pattern.value_count);
  image.origins.resize(pattern.value_count * (units.size() - kLightPlanes));
  constexpr std::size_t kRaysPerJob = 8192;
  const std::size_t pixel_rays = std::min(band.count, pattern.pixel_rays - std::min(pattern.pixel_rays, band.first));
  parallel_for((pixel_rays + kRaysPerJob - 1) / kRaysPerJob, threads, [&](std::size_t job) {
    for (std::size_t ray = job * kRaysPerJob; ray < std::min(pixel_rays, (job + 1) * kRaysPerJob); ++ray) {
      const Pixel pixel = pattern.pixels.pixel(band.first + ray);
      for (std::size_t plane = 0; plane < units.size() && pattern.takes_centre(pixel); ++plane) {
        image_value(image, pattern.value_at(pixel), plane) = light[plane * band.count + ray] * units[plane];
      }
    }
  });
  if (pixel_rays == band.count) {
    return;
  }
  const std::size_t first_point = band.first + pixel_rays - pattern.pixel_rays;
  const auto shares = std::span(pattern.shares)
                          .subspan(first_point, std::min(band.count - pixel_rays, pattern.shares.size() - first_point));
  for (std::size_t plane = 0; plane < units.size(); ++plane) {
    const float* values = light + plane * band.count + pixel_rays;
    for (std::size_t point = 0; point < shares.size(); ++point) {
      image_value(image, shares[point].target, plane) += values[point] * units[plane] * shares[point].share;
    }
  }
  add_scatter_within_pixels(light + kStokesI * band.count + pixel_rays, units[kStokesI], shares, image);
}

}  // namespace

LightTransport::LightTransport(const SceneContext& shared, const View& view, std::size_t variant_count)
    : device_(shared.device),
      variant_count_(variant_count),
      planes_per_layer_(kLightPlanes + (view.maps_origins ? kOriginPlanes : 0)),
      job_{.grid = shared.grid,
           .spacetime = shared.catalog.simulation.spacetime().in_float(),
           .cuts = plasma_cuts(view.models[0].plasma, shared.catalog.simulation),
           .delays_tg = {static_cast<float>(-shared.timeline.max_delay_tg),
                         static_cast<float>(shared.timeline.max_lead_tg)},
           .variant_count = static_cast<int>(variant_count),
           .maps_origins = view.maps_origins,
           .analytic = shared.catalog.analytic},
      planes_(device_),
      tasks_(device_),
      downloaded_(device_),
      has_cells_(shared.catalog.has_cells()),
      has_blocks_(shared.catalog.simulation.mesh != nullptr),
      paints_(!view.source().has_volume),
      captures_(view.captures),
      capture_buffer_(device_) {
  ensure(variant_count <= kMaxVariants, "too many variants share a launch");
  for (const Model& model : view.models) {
    const auto electrons = std::ranges::find(shared.electrons, electron_model(model.plasma, shared.catalog.simulation));
    for (const double frequency : model.frequencies_hz) {
      channels_.push_back({shared.radiation.make(model, plasma_units(model, shared.catalog.simulation), frequency),
                           static_cast<int>(electrons - shared.electrons.begin())});
      units_.push_back(plane_units(plasma_units(model, shared.catalog.simulation), frequency));
    }
  }
  const std::size_t most = std::min<std::size_t>(kMaxChannels, kMaxLayers / variant_count);
  const std::size_t group_count = (channels_.size() + most - 1) / most;
  for (std::size_t group = 0; group < group_count; ++group) {
    const std::size_t first = group * channels_.size() / group_count;
    groups_.push_back({first, (group + 1) * channels_.size() / group_count - first, planes_per_slot_});
    planes_per_slot_ = light_plane(groups_.back(), variant_count, 0);
  }
}

void LightTransport::reserve(int slots, std::size_t rays) {
  planes_.resize(slots * planes_per_slot_ * rays);
  tasks_.resize(slots);
}

void LightTransport::clear(int slot) {
  const std::size_t size = planes_per_slot_ * job_.rays.count;
  planes_.fill_bytes(0, slot * size, size);
}

void LightTransport::advance(const ResidentWindow& window, std::span<const FrameVisit> visits) {
  job_.window = window.view();
  std::copy_n(window.times().begin(), variant_count_, job_.variant_times.begin());
  for (const Group& group : groups_) {
    job_.channel_count = static_cast<int>(group.channel_count);
    std::copy_n(&channels_[group.first_channel], group.channel_count, job_.channels.begin());
    std::vector<FrameTask> tasks;
    for (const FrameVisit& visit : visits) {
      FrameTask& task = tasks.emplace_back(visit.task);
      task.planes = planes_.data() + (visit.task.slot * planes_per_slot_ + group.first_plane) * job_.rays.count;
      const auto channels = std::span(visit.channels).subspan(group.first_channel, group.channel_count);
      task.control =
          std::ranges::min(channels, {}, [](const Stepping& each) { return each.control.tolerance; }).control;
      for (std::size_t within = 0; within < channels.size(); ++within) {
        task.brightness[within] = static_cast<float>(
            std::min(channels[within].brightness / units_[group.first_channel + within][kStokesI], 1e30));
      }
    }
    tasks_.upload(tasks);
    job_.tasks = tasks_.data();
    job_.task_count = tasks.size();
    if (captures_) {
      launch_and_capture();
    } else {
      launch_transfer();
    }
  }
}

/// Calls `use` with the kernel that suits these channels.
template <class Use>
void LightTransport::with_kernel(std::span<const Channel> channels, const Use& use) const {
  const bool is_thermal =
      std::ranges::all_of(channels, [](const Channel& channel) { return channel.radiation.is_plain(); });
  const auto use_kind = [&]<TransferKind Kind>() {
    has_blocks_ ? use(TransferRays<Kind, GridKind::kBlocks>{job_}) : use(TransferRays<Kind, GridKind::kUniform>{job_});
  };
  if (paints_) {
    use(PaintRays{job_});
  } else if (!is_thermal || !has_cells_ || job_.maps_origins || captures_) {
    use_kind.template operator()<TransferKind::kGeneral>();
  } else if (channels.size() * variant_count_ > 1 || channels[0].electrons > 0) {
    use_kind.template operator()<TransferKind::kShared>();
  } else {
    use_kind.template operator()<TransferKind::kPlain>();
  }
}

std::size_t LightTransport::stack_bytes() const {
  std::size_t bytes = 0;
  with_kernel(channels_, [&]<class Kernel>(const Kernel&) { bytes = slowlight::stack_bytes<Kernel>(device_); });
  return bytes;
}

void LightTransport::launch_transfer() {
  with_kernel(std::span(job_.channels).first(job_.channel_count), [&](const auto& kernel) { launch(device_, kernel); });
}

/// The number of samples is not known beforehand. If they overflow, the launch is undone and repeated with more room.
void LightTransport::launch_and_capture() {
  const std::vector<float> before = planes_.to_host();
  DeviceArray<unsigned> count(device_, 1);
  std::size_t needed = job_.rays.count * (job_.delays_tg.begin < job_.delays_tg.end ? 16 * job_.task_count : 400) + 1;
  for (bool fits = false; !fits;) {
    capture_buffer_.resize(std::max(capture_buffer_.size(), needed + needed / 4));
    planes_.upload(before);
    count.fill_bytes(0, 0, 1);
    job_.capture = {capture_buffer_.data(), count.data(), static_cast<unsigned>(capture_buffer_.size())};
    launch_transfer();
    needed = count.to_host()[0];
    fits = needed <= capture_buffer_.size();
  }
  std::vector<CapturedSample> samples(needed);
  capture_buffer_.download(samples);
  if (job_.task_count == 1 && needed > 0 && captured_[samples[0].slot].empty()) {
    captured_[samples[0].slot].swap(samples);
  }
  for (const CapturedSample& sample : samples) {
    captured_[sample.slot].push_back(sample);
  }
}

void LightTransport::collect(int slot, const RayBand& band, const RayPattern& pattern, Frame& frame) {
  const std::size_t size = planes_per_slot_ * job_.rays.count;
  downloaded_.request(planes_, slot * size, size);
  const std::span<const float> planes = downloaded_.values();
  frame.images.resize(variant_count_ * channels_.size());
  for (const Group& group : groups_) {
    for (std::size_t layer = 0; layer < variant_count_ * group.channel_count; ++layer) {
      const std::size_t variant = layer / group.channel_count;
      const std::size_t channel = group.first_channel + layer % group.channel_count;
      fill_image(planes.data() + light_plane(group, variant, layer % group.channel_count) * band.count,
                 std::span(units_[channel]).first(planes_per_layer_), band, pattern, device_.threads(),
                 frame.images[variant * channels_.size() + channel]);
    }
  }
  std::vector<CapturedSample> captured = std::exchange(captured_[slot], {});
  std::ranges::for_each(captured, [&](CapturedSample& sample) { sample.ray += band.first; });
  captured.insert(captured.end(), frame.samples.begin(), frame.samples.end());
  frame.samples = std::move(captured);
  const std::span<const float> samples = planes.subspan(kSampleCount * band.count, band.count);
  frame.sample_count += std::accumulate(samples.begin(), samples.end(), 0.0);
}

}  // namespace slowlight
