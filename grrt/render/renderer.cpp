#include "grrt/render/renderer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "codec/io/stopwatch.hpp"
#include "grrt/render/quality.hpp"
#include "kernels/platform/host_memory.hpp"

namespace slowlight {
namespace {

Simulation renderable(const Simulation& simulation, const RenderConfig& config) {
  const double range = simulation.coordinates.x2_range();
  if (simulation.start[1] > 1e-3 * range || simulation.end(1) < (1 - 1e-3) * range) {
    throw InputError(
        fmt::format("cannot render '{}': its grid covers x2 = {:g} to {:g}, and not both poles. Use a whole dump.",
                    config.input.string(), simulation.start[1], simulation.end(1)));
  }
  if (simulation.outer_radius() < 3) {
    throw InputError(fmt::format("cannot render '{}': its grid ends at r = {:g} M. Use a whole dump.",
                                 config.input.string(), simulation.outer_radius()));
  }
  return simulation;
}

ElectronModel electron_model(const PlasmaConfig& plasma, const Simulation& simulation) {
  return {static_cast<float>(plasma.r_low),
          static_cast<float>(plasma.r_high),
          static_cast<float>(plasma.beta_crit),
          static_cast<float>(simulation.gamma),
          static_cast<float>(simulation.gamma_electrons),
          static_cast<float>(simulation.gamma_ions)};
}

TraceSettings trace_settings(Quality quality, const Timeline& timeline) {
  return {timeline.edge_radius_rg, settings_for(quality).knot_spacing, settings_for(quality).max_redshift};
}

/// The same view in 16 x 16 pixels, or fewer rows if it is wide.
CameraConfig gauge_camera(CameraConfig camera) {
  const double scale = 16.0 / std::max(camera.width, camera.height);
  const double pixel_rg = camera.fov_rg / camera.width / scale;
  const auto even = [&](int pixels) { return 2 * std::max(static_cast<int>(std::lround(pixels * scale / 2)), 1); };
  camera.width = even(camera.width);
  camera.height = even(camera.height);
  camera.fov_rg = pixel_rg * camera.width;
  camera.offset_x *= scale;
  camera.offset_y *= scale;
  return camera;
}

RayBand all_of(const CameraRays& rays) { return {0, rays.pixels().ray_count()}; }

}  // namespace

/// One sweep of a batch of frames and a band of rays.
struct Renderer::Pass {
  RayBand band;
  bool is_last_band;
  std::map<int, Frame>& frames;
  const FrameSink& sink;
  RenderStatistics& statistics;
  std::function<void(double share_done)> report;
};

Renderer::Renderer(const RenderConfig& config, const Timeline& timeline, FluidSource& source, Device& device,
                   std::size_t sink_host_bytes)
    : config_(config),
      timeline_(timeline),
      source_(source),
      device_(device),
      free_bytes_(device.free_bytes() + (device.is_cuda() ? 0 : resident_host_bytes())),
      schedule_(timeline, source.catalog()),
      grid_(device, renderable(source.catalog().simulation, config), timeline.edge_radius_rg),
      window_(device, source, electron_model(config.plasma, source.catalog().simulation)),
      gauge_rays_(device, make_camera(gauge_camera(config.camera), source.catalog().simulation.coordinates.spin),
                  trace_settings(Quality::kDraft, timeline), std::nullopt),
      rays_(device, make_camera(config.camera, source.catalog().simulation.coordinates.spin),
            trace_settings(config.quality, timeline), timeline.slow_radius_rg),
      gauge_light_(device, config, source.catalog().simulation, timeline, grid_.map(), kGaugeSteps),
      light_(device, config, source.catalog().simulation, timeline, grid_.map(), settings_for(config.quality).steps),
      needs_(make_needs()),
      plan_(make_plan(sink_host_bytes)) {}

std::size_t Renderer::frame_bytes(const RenderConfig& config) {
  return sizeof(float) * (Image::kPolarizedValues + 2) * config.camera.width * config.camera.height *
         config.frequencies_hz.size();
}

TileNeeds Renderer::make_needs() {
  return {timeline_, source_.catalog(), device_, grid_.map(), gauge_rays_.trace(all_of(gauge_rays_))};
}

MemoryPlan Renderer::make_plan(std::size_t sink_host_bytes) {
  gauge_light_.reserve(1, all_of(gauge_rays_).count);
  gauge_light_.use_rays(gauge_rays_.trace(all_of(gauge_rays_)));
  // Libraries, thread stacks and the allocator grow by about this much once the work begins.
  const std::size_t slack = 10 * kMiB + device_.threads() * kMiB / 4;
  const FixedCosts fixed{device_.allocated_bytes() + kMiB, resident_host_bytes() + slack + sink_host_bytes,
                         light_.bytes_per_ray(), frame_bytes(config_)};

  const std::size_t budget = config_.memory.kind == MemoryBudget::Kind::kFixed
                                 ? std::min(config_.memory.bytes, free_bytes_)
                             : config_.memory.kind == MemoryBudget::Kind::kLow ? std::min(768 * kMiB, free_bytes_)
                                                                               : free_bytes_;
  const std::size_t taken = fixed.device_bytes + (device_.is_cuda() ? 0 : fixed.host_bytes);
  const std::size_t band_bytes = std::max((budget - std::min(budget, taken)) / 2, 2 * kMiB);
  if (needs_.follows_rays()) {
    for (const RayBand& band : rays_.bands(1 + rays_.device_bytes(all_of(rays_)) / band_bytes)) {
      needs_.add(device_, grid_.map(), rays_.trace(band));
    }
  }
  return MemoryPlanner(device_, source_, timeline_, schedule_, rays_, needs_, fixed).plan(config_.memory, free_bytes_);
}

std::size_t Renderer::bytes_to_read() const {
  std::size_t bytes = 0;
  std::set<int> gauged;
  for (int frame = 0; timeline_.light == Light::kSlow && frame < timeline_.frame_count(); ++frame) {
    for (const int state : schedule_.gauge_states(frame)) {
      bytes += gauged.insert(state).second ? source_.estimate_bytes({state, state}, needs_.gauge_tiles().list()) : 0;
    }
  }
  for (const FrameRange& batch : plan_.batches) {
    for (const Stage& stage : schedule_.stages(batch, plan_.merges_stages)) {
      bytes += plan_.bands.size() * source_.estimate_bytes(stage.states, needs_.tiles(schedule_, stage).list());
    }
  }
  return bytes;
}

std::vector<float> Renderer::gauge(const Moment<float>& when) {
  const std::vector<float> any_error_will_do(config_.frequencies_hz.size(), 1e30F);
  const FrameVisit visit{
      0, {.leg = Leg::kWhole, .span_tg = {-1e30F, 1e30F}, .frozen = true, .frozen_at = when}, any_error_will_do};
  gauge_light_.clear(0);
  gauge_light_.advance(window_.view(), {&visit, 1});
  return gauge_light_.brightness(0);
}

/// The dimmer of two states around the frame, which errs towards more steps.
std::vector<float> Renderer::slow_light_brightness(int frame) {
  std::vector<float> least(config_.frequencies_hz.size(), 1e30F);
  for (const int state : schedule_.gauge_states(frame)) {
    const auto [entry, is_new] = brightness_by_state_.try_emplace(state);
    if (is_new) {
      window_.load({state, state}, needs_.gauge_tiles().list());
      entry->second = gauge({0, 0, 0});
    }
    std::ranges::transform(least, entry->second, least.begin(), [](float a, float b) { return std::min(a, b); });
  }
  return least;
}

void Renderer::advance(const Stage& stage, FrameRange frames, Pass& pass) {
  const FluidCatalog& catalog = source_.catalog();
  std::vector<FrameVisit> visits;
  std::vector<std::vector<float>> brightness(frames.count());
  for (int frame = frames.first; frame <= frames.last; ++frame) {
    const int slot = frame % plan_.open_frames;
    const double time = timeline_.simulation_time_tg(frame);
    const Moment<float> own_time = window_.moment(schedule_.states_at(time), time);
    if (schedule_.opens(stage, frame)) {
      light_.clear(slot);
    }
    if (schedule_.holds_frame_time(stage, frame) && pass.is_last_band) {
      pass.frames[frame].accretion = window_.accretion(horizon_shell(catalog.simulation), own_time);
    }
    brightness[frame - frames.first] = stage.leg == Leg::kWhole ? gauge(own_time) : slow_light_brightness(frame);
    visits.push_back({slot,
                      {.leg = stage.leg,
                       .span_tg = schedule_.span_tg(stage, frame),
                       .frozen = stage.leg != Leg::kSlow,
                       .frozen_at = own_time,
                       .frame_time_tg = static_cast<float>(time - catalog.times_tg[stage.states.first])},
                      brightness[frame - frames.first]});
  }
  const Stopwatch stopwatch;
  light_.advance(window_.view(), visits);
  pass.statistics.transfer_seconds += stopwatch.seconds();
}

void Renderer::collect(const Stage& stage, FrameRange frames, Pass& pass) {
  for (int index = frames.first; index <= frames.last && schedule_.closes(stage, index); ++index) {
    Frame& frame = pass.frames[index];
    frame.index = index;
    pass.statistics.samples += light_.collect(index % plan_.open_frames, pass.band, rays_.pixels(), frame);
    if (pass.is_last_band) {
      pass.sink(std::move(frame));
      pass.frames.erase(index);
    }
  }
}

void Renderer::sweep(const std::vector<Stage>& stages, const TileNeeds& needs, Pass& pass) {
  const std::vector<double> shares_done = schedule_.shares_done(stages);
  std::vector<int> tiles = needs.tiles(schedule_, stages.front()).list();
  for (std::size_t index = 0; index < stages.size(); ++index) {
    const Stage& stage = stages[index];
    const ResidentWindow::FlickerModel flicker{light_.lowest_radiation(), static_cast<float>(config_.plasma.sigma_cut)};
    window_.load(stage.states, tiles, stage.leg == Leg::kSlow ? std::optional(flicker) : std::nullopt);
    for (int first = stage.frames.first; first <= stage.frames.last; first += plan_.open_frames) {
      const FrameRange frames{first, std::min(first + plan_.open_frames - 1, stage.frames.last)};
      advance(stage, frames, pass);
      // A GPU is still at work on that, and `collect` is the first to wait for it.
      if (frames.last == stage.frames.last && index + 1 < stages.size()) {
        tiles = needs.tiles(schedule_, stages[index + 1]).list();
        source_.prefetch(stages[index + 1].states, tiles);
      }
      collect(stage, frames, pass);
    }
    pass.report(shares_done[index]);
  }
}

RenderStatistics Renderer::render(const FrameSink& sink, Reporter& reporter) {
  if (plan_.bands.size() > 1) {
    rays_.release();
  }
  window_.reserve(plan_.window_records);
  light_.reserve(plan_.open_frames, std::ranges::max(plan_.bands, {}, &RayBand::count).count);
  for (int frame = 0; timeline_.light == Light::kSlow && frame < timeline_.frame_count(); ++frame) {
    slow_light_brightness(frame);  // now, while the window is free
  }
  RenderStatistics statistics;
  double passes_done = 0;
  int frames_done = 0;
  const FrameSink counting_sink = [&](Frame&& frame) {
    ++frames_done;
    sink(std::move(frame));
  };
  const auto report = [&](double share_done) {
    reporter.progress("Rendering", (passes_done + share_done) / static_cast<double>(plan_.passes()),
                      fmt::format("{} of {} frames", frames_done, timeline_.frame_count()));
  };
  for (const FrameRange& batch : plan_.batches) {
    const std::vector<Stage> stages = schedule_.stages(batch, plan_.merges_stages);
    std::map<int, Frame> frames;
    for (const RayBand& band : plan_.bands) {
      const RaysView rays = rays_.trace(band);
      light_.use_rays(rays);
      std::optional<TileNeeds> band_needs;
      if (plan_.bands.size() > 1) {
        band_needs.emplace(make_needs()).add(device_, grid_.map(), rays);
      }
      Pass pass{band, band == plan_.bands.back(), frames, counting_sink, statistics, report};
      sweep(stages, band_needs ? *band_needs : needs_, pass);
      ++passes_done;
    }
  }
  return statistics;
}

}  // namespace slowlight
