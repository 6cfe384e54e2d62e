#include "grrt/render/plan/schedule.hpp"

#include <algorithm>
#include <limits>

namespace slowlight {

int Schedule::group_at(double time_tg) const {
  const std::vector<int>& edges = catalog_.group_edges;
  const auto after = std::ranges::upper_bound(edges, time_tg, {}, [&](int state) { return catalog_.times_tg[state]; });
  return std::clamp(static_cast<int>(after - edges.begin()) - 1, 0, std::max(static_cast<int>(edges.size()) - 2, 0));
}

int Schedule::first_group(int frame) const {
  return group_at(timeline_.simulation_time_tg(frame) - timeline_.max_delay_tg);
}

int Schedule::last_group(int frame) const {
  return group_at(timeline_.simulation_time_tg(frame) + timeline_.max_lead_tg);
}

double Schedule::exposure_to_spacing() const {
  if (timeline_.light == Light::kSlow) {
    return 1;
  }
  const std::vector<double>& times = catalog_.times_tg;
  double sum = 0;
  for (int frame = 0; frame < timeline_.frame_count(); ++frame) {
    const auto [first, last] = states_of(frame);
    const double phase =
        first == last ? 0 : (timeline_.simulation_time_tg(frame) - times[first]) / (times[last] - times[first]);
    sum += 4 * phase * (1 - phase);
  }
  return sum / timeline_.frame_count();
}

StateRange Schedule::states_of(int frame) const {
  return timeline_.light == Light::kFast
             ? states_around(catalog_.times_tg, timeline_.simulation_time_tg(frame))
             : StateRange{catalog_.group_edges[first_group(frame)], catalog_.group_edges[last_group(frame) + 1]};
}

std::array<int, 2> Schedule::preview_states(int frame) const {
  const double spacing = std::clamp(timeline_.max_delay_tg, 1.0, 64.0);
  const double time = timeline_.simulation_time_tg(frame);
  const double before = std::floor(time / spacing) * spacing;
  const auto anchor = [&](double at) {
    return catalog_.group_edges[std::clamp(group_at(at), first_group(frame), last_group(frame))];
  };
  return {anchor(before), anchor(before + spacing)};
}

std::set<int> Schedule::previewed_states() const {
  std::set<int> states;
  for (int frame = 0; timeline_.light == Light::kSlow && frame < timeline_.frame_count(); ++frame) {
    std::ranges::copy(preview_states(frame), std::inserter(states, states.end()));
  }
  return states;
}

void Schedule::add_frozen_stages(Leg leg, FrameRange batch, bool merged, std::vector<Stage>& stages) const {
  for (int frame = batch.first; frame <= batch.last; ++frame) {
    const StateRange states = states_around(catalog_.times_tg, timeline_.simulation_time_tg(frame));
    if (frame > batch.first) {
      Stage& stage = stages.back();
      const int group_end =
          *std::min(std::ranges::upper_bound(catalog_.group_edges, stage.states.first), catalog_.group_edges.end() - 1);
      if (states == stage.states || (merged && states.last <= group_end)) {
        stage.states.last = states.last;
        stage.frames.last = frame;
        continue;
      }
    }
    stages.push_back({leg, states, {frame, frame}});
  }
}

void Schedule::add_slow_stages(FrameRange batch, std::vector<Stage>& stages) const {
  FrameRange open{batch.first, batch.first - 1};
  for (int group = first_group(batch.first); group <= last_group(batch.last); ++group) {
    while (open.last < batch.last && first_group(open.last + 1) <= group) {
      ++open.last;
    }
    while (last_group(open.first) < group) {
      ++open.first;
    }
    if (open.count() > 0) {
      stages.push_back({Leg::kSlow, {catalog_.group_edges[group], catalog_.group_edges[group + 1]}, open});
    }
  }
}

/// Far legs come as late and near legs as early as they can, so that frames are finished all along a movie.
void Schedule::add_three_legs(FrameRange batch, bool merged, std::vector<Stage>& stages) const {
  std::vector<Stage> frozen;
  std::vector<Stage> slow;
  add_frozen_stages(Leg::kFar, batch, merged, frozen);
  add_slow_stages(batch, slow);
  auto far = frozen.begin();
  auto near = frozen.begin();
  for (auto stage = slow.begin(); stage != slow.end(); ++stage) {
    for (; far != frozen.end() && far->frames.first <= stage->frames.last; ++far) {
      stages.push_back(*far);
    }
    stages.push_back(*stage);
    const int first_unfinished = stage + 1 == slow.end() ? batch.last + 1 : stage[1].frames.first;
    for (; near != far && near->frames.last < first_unfinished; ++near) {
      stages.push_back({Leg::kNear, near->states, near->frames});
    }
  }
}

std::vector<Stage> Schedule::stages(FrameRange batch, bool merged) const {
  std::vector<Stage> stages;
  if (timeline_.light == Light::kFast) {
    add_frozen_stages(Leg::kWhole, batch, merged, stages);
  } else if (timeline_.slow_radius_rg) {
    add_three_legs(batch, merged, stages);
  } else {
    add_slow_stages(batch, stages);
  }
  return stages;
}

int Schedule::open_frames(const std::vector<Stage>& stages) const {
  if (timeline_.light == Light::kFast) {
    return 1;
  }
  int most = 1;
  int first_open = stages.front().frames.first;
  for (const Stage& stage : stages) {
    first_open = timeline_.slow_radius_rg ? first_open : stage.frames.first;
    most = std::max(most, stage.frames.last - first_open + 1);
    first_open = stage.leg == Leg::kNear ? stage.frames.last + 1 : first_open;
  }
  return most;
}

std::vector<double> Schedule::shares_done(const std::vector<Stage>& stages) const {
  // Rays cross cells at a rate of 1 / r, so the work gathers around the frame's own time.
  const auto work_until = [&](float ray_time) {
    return std::asinh((std::clamp<double>(ray_time, -timeline_.max_delay_tg, timeline_.max_lead_tg) + 5) / 15);
  };
  std::vector<double> shares;
  double work = 0;
  for (const Stage& stage : stages) {
    for (int frame = stage.frames.first; frame <= stage.frames.last; ++frame) {
      const TimeSpan<float> span = span_tg(stage, frame);
      work += stage.leg == Leg::kSlow ? work_until(span.end) - work_until(span.begin) + 1e-6 : 0.3;
    }
    shares.push_back(work);
  }
  std::ranges::transform(shares, shares.begin(), [&](double done) { return done / work; });
  return shares;
}

TimeSpan<float> Schedule::span_tg(const Stage& stage, int frame) const {
  constexpr float kForever = std::numeric_limits<float>::max();
  if (stage.leg != Leg::kSlow) {
    return {-kForever, kForever};
  }
  const auto ray_time = [&](int state) {
    return static_cast<float>(catalog_.times_tg[state] - timeline_.simulation_time_tg(frame));
  };
  return {stage.states.first == catalog_.group_edges[first_group(frame)] ? -kForever : ray_time(stage.states.first),
          stage.states.first == catalog_.group_edges[last_group(frame)] ? kForever : ray_time(stage.states.last)};
}

bool Schedule::opens(const Stage& stage, int frame) const {
  if (stage.leg == Leg::kSlow) {
    return !timeline_.slow_radius_rg && stage.states.first == catalog_.group_edges[first_group(frame)];
  }
  return stage.leg != Leg::kNear;
}

bool Schedule::closes(const Stage& stage, int frame) const {
  if (stage.leg == Leg::kSlow) {
    return !timeline_.slow_radius_rg && stage.states.first == catalog_.group_edges[last_group(frame)];
  }
  return stage.leg != Leg::kFar;
}

bool Schedule::holds_frame_time(const Stage& stage, int frame) const {
  if (stage.leg == Leg::kSlow) {
    const int group = std::min(group_at(timeline_.simulation_time_tg(frame)), last_group(frame));
    return stage.states.first == catalog_.group_edges[group];
  }
  return stage.leg == Leg::kWhole;
}

}  // namespace slowlight
