#include "grrt/render/round.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/stopwatch.hpp"

namespace slowlight {

/// One sweep of a batch of frames and a band of rays.
struct Round::Pass {
  bool is_last_band;
  std::map<int, OpenFrame>& frames;
  const FrameSink& sink;
  RenderStatistics& statistics;
  std::function<void(double share_done)> report;
};

void Round::calibrate_slow_light() {
  bool surveys = is_first_;
  for (const int state : schedule_.previewed_states()) {
    window_.load({variant_set_.input_alone({state, state}), needs_.preview_tiles(surveys).list()});
    for (ViewState& view_state : view_states_) {
      const std::vector<int> lowest_levels(view_state.view.channel_count());
      view_state.calibrated_states[state] = view_state.check.calibrate(window_, {}, lowest_levels);
      if (surveys) {
        view_state.look_around(window_, {}, view_state.calibrated_states[state]);
      }
    }
    if (std::exchange(surveys, false) && measures_spacing()) {
      compare_with_next_state(state);
    }
  }
}

bool Round::measures_spacing() const { return is_first_ && catalog_.has_cells() && scene_.views.front().checks_steps; }

/// `state` is resident.
void Round::compare_with_next_state(int state) {
  const auto look = [&](ViewState& each) { return each.check.look(window_, {}, each.calibrated_states[state]); };
  const std::vector<std::vector<Image>> earlier = transformed(view_states_, look);
  window_.load({variant_set_.input_alone({state + 1, state + 1}), needs_.preview_tiles(false).list()});
  for (std::size_t view = 0; view < view_states_.size(); ++view) {
    view_states_[view].compare_states(earlier[view], look(view_states_[view]));
  }
}

/// From two states around the frame, erring towards more steps.
std::vector<Calibration> Round::forecast(const ViewState& view_state, int frame, const Effort& effort) const {
  const auto [before, after] = schedule_.preview_states(frame);
  std::vector<Calibration> result;
  for (std::size_t channel = 0; channel < effort.step_levels.size(); ++channel) {
    const Calibration& a = view_state.calibrated_states.at(before)[channel];
    const Calibration& b = view_state.calibrated_states.at(after)[channel];
    result.push_back({std::min(a.brightness, b.brightness),
                      std::max({a.level, b.level, effort.step_levels[channel]}),
                      {.polarized_limit = std::min(a.errors.polarized_limit, b.errors.polarized_limit)}});
  }
  return result;
}

FrameEffort Round::effort_of(int frame, const OpenFrame& open) const {
  FrameEffort effort = efforts_[frame];
  for (std::size_t view = 0; view < effort.size(); ++view) {
    std::ranges::transform(open.calibrations[view], effort[view].step_levels.begin(), &Calibration::level);
  }
  return effort;
}

/// Chooses the frame's steps. If it needs other rays, it is left for another round.
void Round::open(int frame, const FrameTask& task, Pass& pass) {
  OpenFrame& open = pass.frames[frame];
  open.views.resize(view_states_.size());
  for (std::size_t view = 0; view < view_states_.size(); ++view) {
    ViewState& view_state = view_states_[view];
    const Effort& effort = efforts_[frame][view];
    open.views[view].index = frame;
    open.calibrations.push_back(task.leg == Leg::kWhole ? view_state.check.calibrate(window_, task, effort.step_levels)
                                                        : forecast(view_state, frame, effort));
    if (task.leg == Leg::kWhole && is_first_ && frame == 0) {
      view_state.look_around(window_, task, open.calibrations[view]);
    }
    if (const Moment<float> when = task.frozen_at[0];
        when.later_weight > 0 && measures_spacing() && view_state.spacing_errors.empty()) {
      const auto look = [&](float place) {
        return view_state.check.look(window_, {.frozen_at = {{{place, place, 0, 0}}}}, open.calibrations[view]);
      };
      view_state.compare_states(look(when.earlier), look(when.later));
    }
  }
  if (FrameEffort effort = effort_of(frame, open); !share_rays(effort, efforts_[frame])) {
    postponed_[frame] = std::move(effort);
    pass.frames.erase(frame);
  }
}

void Round::advance(const Stage& stage, FrameRange frames, Pass& pass) {
  std::vector<std::vector<FrameVisit>> visits(view_states_.size());
  for (int frame = frames.first; frame <= frames.last; ++frame) {
    const double time = timeline_.simulation_time_tg(frame);
    const bool holds_frame_time = schedule_.holds_frame_time(stage, frame);
    FrameTask task{.slot = frame % plan_.open_frames,
                   .leg = stage.leg,
                   .span_tg = schedule_.span_tg(stage, frame),
                   .frozen = stage.leg != Leg::kSlow,
                   .frame_time_tg = static_cast<float>(time - catalog_.time_origin_tg(stage.states.first, time))};
    if (task.frozen || holds_frame_time) {
      task.frozen_at = window_.moments(time);
    }
    if (stage.leg == Leg::kWhole && !pass.frames.contains(frame) && !postponed_.contains(frame)) {
      open(frame, task, pass);
    }
    if (postponed_.contains(frame)) {
      continue;
    }
    OpenFrame& open = pass.frames.at(frame);
    if (holds_frame_time && pass.is_last_band && catalog_.has_cells()) {
      const Accretion accretion = window_.accretion(task.frozen_at[0]);
      std::ranges::for_each(open.views, [&](Frame& view) { view.accretion = accretion; });
    }
    for (std::size_t view = 0; view < view_states_.size(); ++view) {
      if (schedule_.opens(stage, frame)) {
        view_states_[view].clear(task.slot);
      }
      visits[view].push_back({task, view_states_[view].check.steppings(open.calibrations[view])});
    }
  }
  const Stopwatch stopwatch;
  for (std::size_t view = 0; view < view_states_.size() && !visits[view].empty(); ++view) {
    if (pass.is_last_band && view_states_[view].check.follows_frames()) {
      view_states_[view].check.advance(window_, visits[view]);
    }
    view_states_[view].light.advance(window_, visits[view]);
  }
  if (!scene_.variants.empty()) {
    device_.wait();
  }
  pass.statistics.transfer_seconds += stopwatch.seconds();
}

/// Hands a whole frame on, or postpones it if it misses.
void Round::close(int frame, Pass& pass) {
  window_.settle();
  OpenFrame open = std::move(pass.frames.extract(frame).mapped());
  const FrameEffort used = effort_of(frame, open);
  FrameEffort needed = used;
  for (std::size_t view = 0; view < view_states_.size(); ++view) {
    needed[view] =
        view_states_[view].assess(frame % plan_.open_frames, open.calibrations[view], used[view], open.views[view]);
    pass.statistics.samples[view] += open.views[view].sample_count;
    pass.statistics.rays +=
        view_states_[view].rays->pattern().value_count + view_states_[view].rays->pattern().shares.size();
    // A sample of the first view must have the rays of its pixels.
    if (!scene_.views[view].sample.pixels.empty() && scene_.views[view].camera == scene_.views[0].camera) {
      needed[view].pixel_level = needed[0].pixel_level;
    }
  }
  if (needed != used) {
    postponed_[frame] = std::move(needed);
    return;
  }
  for (std::size_t view = 0; view < view_states_.size(); ++view) {
    std::vector<ErrorBudget>& budgets = pass.statistics.budgets[view];
    for (std::size_t channel = 0; channel < budgets.size(); ++channel) {
      budgets[channel].add(open.views[view].images[channel].errors);
    }
  }
  ++pass.statistics.frames;
  pass.sink(std::move(open.views));
}

void Round::collect(const Stage& stage, FrameRange frames, Pass& pass) {
  for (int frame = frames.first; frame <= frames.last && schedule_.closes(stage, frame); ++frame) {
    if (postponed_.contains(frame)) {
      continue;
    }
    for (std::size_t view = 0; view < view_states_.size(); ++view) {
      ViewState& view_state = view_states_[view];
      view_state.light.collect(frame % plan_.open_frames, view_state.band, view_state.rays->pattern(),
                               pass.frames.at(frame).views[view]);
    }
    if (pass.is_last_band) {
      close(frame, pass);
    }
  }
}

void Round::sweep(const std::vector<Stage>& stages, const TileNeeds& needs, Pass& pass) {
  if (stages.empty()) {
    return;
  }
  float sigma_cut = 0;
  for (const View& view : scene_.views) {
    sigma_cut = std::max(sigma_cut, static_cast<float>(view.models[0].plasma.sigma_cut));
  }
  const std::vector<double> shares_done = schedule_.shares_done(stages);
  constexpr std::size_t kStagesAhead = 6;
  std::vector<WindowRequest> requests;
  for (std::size_t index = 0; index < stages.size(); ++index) {
    const Stage& stage = stages[index];
    while (requests.size() <= kStagesAhead && index + requests.size() < stages.size()) {
      const Stage& next = stages[index + requests.size()];
      requests.push_back({variant_set_.around(next.states), needs.tiles(schedule_, next).list(),
                          next.leg == Leg::kSlow ? std::optional(sigma_cut) : std::nullopt});
    }
    window_.load(requests);
    requests.erase(requests.begin());
    for (int first = stage.frames.first; first <= stage.frames.last; first += plan_.open_frames) {
      const FrameRange frames{first, std::min(first + plan_.open_frames - 1, stage.frames.last)};
      advance(stage, frames, pass);
      collect(stage, frames, pass);
    }
    pass.report(shares_done[index]);
  }
}

std::map<int, FrameEffort> Round::render(const FrameSink& sink, RenderStatistics& statistics, Reporter& reporter,
                                         const std::string& activity) {
  for (ViewState& view_state : view_states_) {
    if (plan_.bands > 1) {  // planning may have left more rays than a band has
      view_state.rays->release();
    }
  }
  for (FluidSource* source : variant_set_.sources()) {
    source->reserve(plan_.window_tiles);
  }
  window_.prepare(electrons_, plan_.window_records);
  for (ViewState& view_state : view_states_) {
    view_state.light.reserve(plan_.open_frames, view_state.rays->band(plan_.bands - 1, plan_.bands).count);
    view_state.check.reserve(plan_.open_frames);
  }
  calibrate_slow_light();  // now, while the window is free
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
    std::map<int, OpenFrame> frames;
    Pass pass{false, frames, counting_sink, statistics, report};
    for (int frame = batch.first; timeline_.light == Light::kSlow && frame <= batch.last; ++frame) {
      open(frame, {.leg = Leg::kSlow}, pass);
    }
    std::vector<Stage> stages = schedule_.stages(batch, plan_.merges_stages);
    for (std::size_t band = 0; band < plan_.bands; ++band, ++passes_done) {
      std::erase_if(stages, [&](const Stage& stage) {
        return std::ranges::all_of(std::views::iota(stage.frames.first, stage.frames.last + 1),
                                   [&](int frame) { return postponed_.contains(frame); });
      });
      pass.is_last_band = band + 1 == plan_.bands;
      std::optional<TileNeeds> band_needs =
          plan_.bands > 1 ? std::optional(make_needs(pass.is_last_band)) : std::nullopt;
      for (ViewState& view_state : view_states_) {
        view_state.band = view_state.rays->band(band, plan_.bands);
        const RaysView rays = view_state.rays->trace(view_state.band);
        view_state.light.use_rays(rays);
        if (band_needs) {
          band_needs->add(grid_, rays);
        }
      }
      const TileNeeds& needs = band_needs ? *band_needs : needs_;
      sweep(needs.divided(schedule_, stages, plan_.most_stage_tiles), needs, pass);
      statistics.passes += stages.empty() ? 0 : 1;
    }
  }
  window_.settle();
  const double exposure = schedule_.exposure_to_spacing();
  for (std::size_t view = 0; view < view_states_.size(); ++view) {
    for (std::size_t channel = 0; channel < view_states_[view].outside_fluxes.size(); ++channel) {
      statistics.budgets[view][channel].outside_flux = view_states_[view].outside_fluxes[channel];
    }
    for (std::size_t channel = 0; channel < view_states_[view].spacing_errors.size(); ++channel) {
      statistics.budgets[view][channel].spacing = exposure * view_states_[view].spacing_errors[channel];
    }
  }
  statistics.bad_cells.merge(window_.bad_cells());
  for (const auto& [source, seconds] : window_.loading_seconds()) {
    statistics.loading_seconds[source] += seconds;
  }
  return std::move(postponed_);
}

}  // namespace slowlight
