// What a round does before it reads a state: it traces its rays, and finds the tiles and the memory that they need.

#include <fmt/format.h>

#include <algorithm>

#include "codec/io/files.hpp"
#include "grrt/render/round.hpp"
#include "kernels/platform/host_memory.hpp"

namespace slowlight {

Round::Round(Scene scene, std::vector<FrameEffort> efforts, FluidSource& source, Device& device,
             std::optional<Baseline> baseline)
    : scene_(std::move(scene)),
      efforts_(std::move(efforts)),
      is_first_(!baseline),
      baseline_(baseline.value_or(Baseline{device.allocated_bytes()})),
      source_bytes_(device.allocated_bytes() - baseline_.device_bytes),
      timeline_(scene_.timeline),
      catalog_(source.catalog()),
      histories_(source, scene_.variants),
      device_(device),
      free_bytes_(device.free_bytes() +
                  (device.is_cuda() ? source_bytes_ + device.stack_bytes() : resident_host_bytes())),
      schedule_(timeline_, catalog_),
      grid_(device, catalog_.simulation, timeline_.edge_radius_rg),
      electrons_(electron_models(scene_.views, catalog_.simulation)),
      radiation_(device, catalog_.simulation.gamma),
      window_(device, catalog_, electrons_),
      observers_(make_observers()),
      needs_(make_needs(true)),
      plan_(make_plan()) {}

/// Planning traces every ray, which for a huge image takes minutes. One that cannot even be held is refused first.
void Round::require_room_for_a_frame() const {
  std::size_t bytes = scene_.sink_host_bytes;
  for (const View& view : scene_.views) {
    const std::size_t pixels =
        view.sample.pixels.empty() ? static_cast<std::size_t>(view.camera.width) * view.camera.height : 0;
    bytes += pixels * view.channel_count() * histories_.track_count() * kLightPlanes * sizeof(float);
  }
  const bool is_capped = scene_.memory.kind == MemoryBudget::Kind::kFixed && !device_.is_cuda();
  const std::size_t room = std::min(available_host_bytes(), is_capped ? scene_.memory.bytes : SIZE_MAX);
  if (bytes > std::max(room, 256 * kMiB)) {
    throw InputError(
        fmt::format("a frame and its output take over {} on the host, but `memory` and the machine allow {}. Lower "
                    "`camera.pixels`, or give it more.",
                    format_bytes(bytes), format_bytes(room)));
  }
}

std::deque<Observer> Round::make_observers() {
  require_room_for_a_frame();
  const SceneContext shared{device_, catalog_, timeline_, grid_.map(), electrons_, radiation_};
  std::deque<Observer> observers;
  for (std::size_t view = 0; view < scene_.views.size(); ++view) {
    observers.emplace_back(shared, scene_.views[view], efforts_[0][view].rays(), histories_.track_count());
  }
  return observers;
}

TileNeeds Round::make_needs(bool follows_checks) {
  std::vector<RaysView> gauge_rays;
  std::vector<RaysView> outer_rays;
  for (const Observer& observer : observers_) {
    std::ranges::copy(observer.check.rays(), std::back_inserter(gauge_rays));
    if (observer.outer_light) {
      outer_rays.push_back(observer.outer_light->rays());
    }
  }
  TileNeeds needs(timeline_, catalog_, device_, grid_.map(), gauge_rays, outer_rays);
  for (const Observer& observer : observers_) {
    if (follows_checks && observer.check.follows_frames()) {
      std::ranges::for_each(observer.check.rays(),
                            [&](const RaysView& rays) { needs.add(device_, grid_.map(), rays); });
    }
  }
  return needs;
}

MemoryPlan Round::make_plan() {
  // Libraries, thread stacks and the allocator grow by about this much once the work begins.
  const std::size_t slack = 10 * kMiB + device_.threads() * kMiB / 4;
  std::size_t pattern_bytes = 0;
  std::size_t stack_bytes = 0;
  for (const Observer& observer : observers_) {
    pattern_bytes += observer.rays.host_bytes();
    stack_bytes = std::max(stack_bytes, observer.light.stack_bytes());
  }
  if (is_first_) {
    baseline_.host_bytes = resident_host_bytes() + slack + scene_.sink_host_bytes;
    baseline_.pattern_bytes = pattern_bytes + slack / 4;
  }
  device_.count_stacks(stack_bytes);
  FixedCosts fixed{device_.allocated_bytes() - source_bytes_ + device_.stack_bytes() + (is_first_ ? kMiB : 0),
                   baseline_.host_bytes + pattern_bytes - std::min(pattern_bytes, baseline_.pattern_bytes),
                   window_.bytes_per_record(), 0};
  std::vector<CameraCost> cameras;
  std::size_t ray_bytes = 0;
  for (const Observer& observer : observers_) {
    cameras.push_back({&observer.rays, observer.light.bytes_per_ray()});
    fixed.bytes_per_frame += observer.frame_bytes();
    fixed.bytes_per_open_frame += observer.check.bytes_per_open_frame();
    ray_bytes += observer.rays.device_bytes(observer.rays.all());
  }

  const MemoryBudget& memory = scene_.memory;
  const std::size_t budget =
      std::min(free_bytes_, memory.kind == MemoryBudget::Kind::kFixed ? memory.bytes
                            : memory.kind == MemoryBudget::Kind::kLow ? (memory.bytes > 0 ? memory.bytes : 768 * kMiB)
                                                                      : free_bytes_);
  const std::size_t taken = fixed.device_bytes + (device_.is_cuda() ? 0 : fixed.host_bytes);
  const std::size_t bands = 1 + ray_bytes / std::max((budget - std::min(budget, taken)) / 2, 2 * kMiB);
  for (Observer& observer : observers_) {
    const std::size_t count = std::max(bands, observer.rays.fewest_bands());
    for (std::size_t band = 0; needs_.follows_rays() && band < count; ++band) {
      needs_.add(device_, grid_.map(), observer.rays.trace(observer.rays.band(band, count)));
    }
  }
  return MemoryPlanner(device_, histories_, timeline_, schedule_, cameras, needs_, fixed).plan(memory, free_bytes_);
}

std::size_t Round::ray_count() const {
  std::size_t count = 0;
  std::ranges::for_each(observers_, [&](const Observer& observer) { count += observer.rays.all().count; });
  return count;
}

std::size_t Round::bytes_to_read() const {
  const auto bytes_of_loads = [](const Residency& residency, const TileSet& tiles) {
    std::size_t bytes = 0;
    for (const Residency::Load& load : residency.loads) {
      bytes += load.source->estimate_bytes(load.states, tiles.list());
    }
    return bytes;
  };
  std::size_t bytes = 0;
  for (const int state : schedule_.gauged_states()) {
    bytes += bytes_of_loads(histories_.input_alone({state, state}), needs_.gauge_tiles(bytes == 0));
  }
  if (timeline_.light == Light::kSlow && measures_spacing()) {
    const int next = schedule_.gauge_states(0)[0] + 1;
    bytes += bytes_of_loads(histories_.input_alone({next, next}), needs_.gauge_tiles(false));
  }
  for (const FrameRange& batch : plan_.batches) {
    for (const Stage& stage : schedule_.stages(batch, plan_.merges_stages)) {
      bytes += plan_.bands * bytes_of_loads(histories_.around(stage.states), needs_.tiles(schedule_, stage));
    }
  }
  return bytes;
}

}  // namespace slowlight
