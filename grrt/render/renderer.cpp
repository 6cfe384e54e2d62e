#include "grrt/render/renderer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "codec/io/files.hpp"
#include "codec/io/stopwatch.hpp"
#include "grrt/source/plasma_model.hpp"
#include "kernels/platform/host_memory.hpp"

namespace slowlight {
namespace {

std::set<int> gauged_states(const Timeline& timeline, const Schedule& schedule) {
  std::set<int> states;
  for (int frame = 0; timeline.light == Light::kSlow && frame < timeline.frame_count(); ++frame) {
    std::ranges::copy(schedule.gauge_states(frame), std::inserter(states, states.end()));
  }
  return states;
}

/// Kernels count time from here, in single precision.
double time_origin(const FluidCatalog& catalog, const Stage& stage, double frame_time_tg) {
  if (!catalog.is_analytic()) {
    return catalog.times_tg[stage.states.first];
  }
  const double speed = catalog.analytic.angular_speed;
  return speed == 0 ? 0 : frame_time_tg - std::fmod(frame_time_tg, 2 * std::numbers::pi / speed);
}

}  // namespace

/// One sweep of a batch of frames and a band of rays.
struct Renderer::Pass {
  bool is_last_band;
  std::map<int, std::vector<Frame>>& frames;
  const FrameSink& sink;
  RenderStatistics& statistics;
  std::function<void(double share_done)> report;
};

Renderer::Renderer(Scene scene, FluidSource& source, Device& device)
    : scene_(std::move(scene)),
      timeline_(scene_.timeline),
      catalog_(source.catalog()),
      histories_(source, scene_.variants),
      device_(device),
      free_bytes_(device.free_bytes() + (device.is_cuda() ? 0 : resident_host_bytes())),
      schedule_(timeline_, catalog_),
      grid_(device, catalog_.simulation, timeline_.edge_radius_rg),
      electrons_(electron_models(scene_.views, catalog_.simulation)),
      radiation_(device, catalog_.simulation.gamma),
      window_(device, catalog_, electrons_),
      observers_(make_observers()),
      needs_(make_needs()),
      plan_(make_plan()) {}

/// Planning traces every ray, which for a huge image takes minutes. One that cannot even be held is refused first.
void Renderer::require_room_for_a_frame() const {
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

std::deque<Observer> Renderer::make_observers() {
  require_room_for_a_frame();
  const SceneContext shared{device_, catalog_, timeline_, grid_.map(), electrons_, radiation_};
  std::deque<Observer> observers;
  for (const View& view : scene_.views) {
    observers.emplace_back(shared, view, histories_.track_count());
  }
  return observers;
}

TileNeeds Renderer::make_needs() {
  std::vector<RaysView> gauge_rays;
  gauge_rays.reserve(observers_.size());
  for (Observer& observer : observers_) {
    gauge_rays.push_back(observer.gauge_rays.trace(observer.gauge_rays.all()));
  }
  return {timeline_, catalog_, device_, grid_.map(), gauge_rays};
}

MemoryPlan Renderer::make_plan() {
  // Libraries, thread stacks and the allocator grow by about this much once the work begins.
  const std::size_t slack = 10 * kMiB + device_.threads() * kMiB / 4;
  FixedCosts fixed{device_.allocated_bytes() + kMiB, resident_host_bytes() + slack + scene_.sink_host_bytes,
                   window_.bytes_per_record(), 0};
  std::vector<CameraCost> cameras;
  std::size_t ray_bytes = 0;
  for (const Observer& observer : observers_) {
    cameras.push_back({&observer.rays, observer.light.bytes_per_ray()});
    fixed.bytes_per_frame += observer.frame_bytes();
    ray_bytes += observer.rays.device_bytes(observer.rays.all());
  }

  const MemoryBudget& memory = scene_.memory;
  const std::size_t budget = std::min(free_bytes_, memory.kind == MemoryBudget::Kind::kFixed ? memory.bytes
                                                   : memory.kind == MemoryBudget::Kind::kLow ? 768 * kMiB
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

std::size_t Renderer::bytes_to_read() const {
  const auto bytes_of_loads = [](const Residency& residency, const TileSet& tiles) {
    std::size_t bytes = 0;
    for (const Residency::Load& load : residency.loads) {
      bytes += load.source->estimate_bytes(load.states, tiles.list());
    }
    return bytes;
  };
  std::size_t bytes = 0;
  for (const int state : gauged_states(timeline_, schedule_)) {
    bytes += bytes_of_loads(histories_.input_alone({state, state}), needs_.gauge_tiles());
  }
  for (const FrameRange& batch : plan_.batches) {
    for (const Stage& stage : schedule_.stages(batch, plan_.merges_stages)) {
      bytes += plan_.bands * bytes_of_loads(histories_.around(stage.states), needs_.tiles(schedule_, stage));
    }
  }
  return bytes;
}

void Renderer::gauge_slow_light() {
  for (const int state : gauged_states(timeline_, schedule_)) {
    window_.load(histories_.input_alone({state, state}), needs_.gauge_tiles().list());
    for (Observer& observer : observers_) {
      observer.brightness_by_state[state] = observer.gauge(window_, {0, 0, 0, 0});
    }
  }
}

/// The dimmer of two states around the frame, which errs towards more steps.
std::vector<float> Renderer::slow_light_brightness(const Observer& observer, int frame) const {
  const auto [before, after] = schedule_.gauge_states(frame);
  std::vector<float> least = observer.brightness_by_state.at(before);
  std::ranges::transform(least, observer.brightness_by_state.at(after), least.begin(),
                         [](float a, float b) { return std::min(a, b); });
  return least;
}

void Renderer::advance(const Stage& stage, FrameRange frames, Pass& pass) {
  std::vector<std::vector<FrameVisit>> visits(observers_.size());
  for (int frame = frames.first; frame <= frames.last; ++frame) {
    const int slot = frame % plan_.open_frames;
    const double time = timeline_.simulation_time_tg(frame);
    const bool holds_frame_time = schedule_.holds_frame_time(stage, frame);
    FrameTask task{.slot = slot,
                   .leg = stage.leg,
                   .span_tg = schedule_.span_tg(stage, frame),
                   .frozen = stage.leg != Leg::kSlow,
                   .frame_time_tg = static_cast<float>(time - time_origin(catalog_, stage, time))};
    if (task.frozen || holds_frame_time) {
      task.frozen_at = window_.moments(time);
    }
    if (holds_frame_time && pass.is_last_band && !catalog_.is_analytic()) {
      std::vector<Frame>& views = pass.frames[frame];
      views.resize(observers_.size());
      const Accretion accretion = window_.accretion(horizon_shell(catalog_.simulation), task.frozen_at[0]);
      std::ranges::for_each(views, [&](Frame& view) { view.accretion = accretion; });
    }
    for (std::size_t view = 0; view < observers_.size(); ++view) {
      Observer& observer = observers_[view];
      if (schedule_.opens(stage, frame)) {
        observer.light.clear(slot);
      }
      visits[view].push_back({task, stage.leg == Leg::kWhole ? observer.gauge(window_, task.frozen_at[0])
                                                             : slow_light_brightness(observer, frame)});
    }
  }
  const Stopwatch stopwatch;
  for (std::size_t view = 0; view < observers_.size(); ++view) {
    observers_[view].light.advance(window_, visits[view]);
  }
  if (!scene_.variants.empty()) {
    device_.wait();
  }
  pass.statistics.transfer_seconds += stopwatch.seconds();
}

void Renderer::collect(const Stage& stage, FrameRange frames, Pass& pass) {
  for (int index = frames.first; index <= frames.last && schedule_.closes(stage, index); ++index) {
    std::vector<Frame>& views = pass.frames[index];
    views.resize(observers_.size());
    for (std::size_t view = 0; view < views.size(); ++view) {
      Observer& observer = observers_[view];
      views[view].index = index;
      pass.statistics.samples[view] +=
          observer.light.collect(index % plan_.open_frames, observer.band, observer.rays.pattern(), views[view]);
    }
    if (pass.is_last_band) {
      pass.sink(std::move(views));
      pass.frames.erase(index);
    }
  }
}

void Renderer::sweep(const std::vector<Stage>& stages, const TileNeeds& needs, Pass& pass) {
  const std::optional flicker = FlickerModel{observers_[0].light.flicker_radiation(),
                                             static_cast<float>(scene_.views[0].models[0].plasma.sigma_cut)};
  const std::vector<double> shares_done = schedule_.shares_done(stages);
  std::vector<int> tiles = needs.tiles(schedule_, stages.front()).list();
  Residency residency = histories_.around(stages.front().states);
  for (std::size_t index = 0; index < stages.size(); ++index) {
    const Stage& stage = stages[index];
    window_.load(residency, tiles, stage.leg == Leg::kSlow ? flicker : std::nullopt);
    for (int first = stage.frames.first; first <= stage.frames.last; first += plan_.open_frames) {
      const FrameRange frames{first, std::min(first + plan_.open_frames - 1, stage.frames.last)};
      advance(stage, frames, pass);
      // A GPU is still at work on that, and `collect` is the first to wait for it.
      if (frames.last == stage.frames.last && index + 1 < stages.size()) {
        tiles = needs.tiles(schedule_, stages[index + 1]).list();
        residency = histories_.around(stages[index + 1].states);
        residency.loads[0].source->prefetch(residency.loads[0].states, tiles);
      }
      collect(stage, frames, pass);
    }
    pass.report(shares_done[index]);
  }
}

RenderStatistics Renderer::render(const FrameSink& sink, Reporter& reporter, const std::string& activity) {
  for (Observer& observer : observers_) {
    if (plan_.bands > 1) {
      observer.rays.release();
    }
    observer.light.reserve(plan_.open_frames, observer.rays.band(plan_.bands - 1, plan_.bands).count);
  }
  window_.reserve(plan_.window_records);
  gauge_slow_light();  // now, while the window is free
  RenderStatistics statistics{std::vector<double>(observers_.size())};
  double passes_done = 0;
  int frames_done = 0;
  const FrameSink counting_sink = [&](std::vector<Frame>&& frames) {
    ++frames_done;
    sink(std::move(frames));
  };
  const auto report = [&](double share_done) {
    reporter.progress(activity, (passes_done + share_done) / static_cast<double>(plan_.passes()),
                      fmt::format("{} of {} frames", frames_done, timeline_.frame_count()));
  };
  for (const FrameRange& batch : plan_.batches) {
    const std::vector<Stage> stages = schedule_.stages(batch, plan_.merges_stages);
    std::map<int, std::vector<Frame>> frames;
    for (std::size_t band = 0; band < plan_.bands; ++band) {
      std::optional<TileNeeds> band_needs = plan_.bands > 1 ? std::optional(make_needs()) : std::nullopt;
      for (Observer& observer : observers_) {
        observer.band = observer.rays.band(band, plan_.bands);
        const RaysView rays = observer.rays.trace(observer.band);
        observer.light.use_rays(rays);
        if (band_needs) {
          band_needs->add(device_, grid_.map(), rays);
        }
      }
      Pass pass{band + 1 == plan_.bands, frames, counting_sink, statistics, report};
      sweep(stages, band_needs ? *band_needs : needs_, pass);
      ++passes_done;
    }
  }
  statistics.bad_cells = window_.bad_cells();
  statistics.loading_seconds = window_.loading_seconds();
  return statistics;
}

}  // namespace slowlight
