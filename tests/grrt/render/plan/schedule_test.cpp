#include "grrt/render/plan/schedule.hpp"

#include <gmock/gmock.h>

#include <random>

namespace slowlight {
namespace {

/// States every 10 M from 0 to 120, in groups of 40 M.
FluidCatalog three_groups_of_states() {
  return {.times_tg = {0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120}, .group_edges = {0, 4, 8, 12}};
}

/// The first and last state, and the first and last frame, of each stage.
std::vector<std::array<int, 4>> stage_outlines(const std::vector<Stage>& stages) {
  std::vector<std::array<int, 4>> outlines;
  outlines.reserve(stages.size());
  for (const Stage& stage : stages) {
    outlines.push_back({stage.states.first, stage.states.last, stage.frames.first, stage.frames.last});
  }
  return outlines;
}

TEST(Schedule, FastLightSharesAStageBetweenTheSameStatesOrIfMergedWithinAGroup) {
  const FluidCatalog catalog = three_groups_of_states();
  const Timeline timeline{.light = Light::kFast, .clock_times_tg = {10, 12, 18, 35, 45}};
  const Schedule schedule(timeline, catalog);
  using Outlines = std::vector<std::array<int, 4>>;
  EXPECT_EQ(stage_outlines(schedule.stages({0, 4}, false)),
            (Outlines{{1, 1, 0, 0}, {1, 2, 1, 2}, {3, 4, 3, 3}, {4, 5, 4, 4}}));
  EXPECT_EQ(stage_outlines(schedule.stages({0, 4}, true)), (Outlines{{1, 4, 0, 3}, {4, 5, 4, 4}}));
}

TEST(Schedule, SlowLightLoadsOnceEachGroupThatAFrameReachesAndNoOther) {
  const FluidCatalog catalog = three_groups_of_states();
  Timeline timeline{.light = Light::kSlow,
                    .max_delay_tg = 15,
                    .max_lead_tg = 5,
                    .clock_offset_tg = 1000,
                    .clock_times_tg = {1020, 1045, 1060, 1078, 1110}};
  const Schedule schedule(timeline, catalog);
  using Outlines = std::vector<std::array<int, 4>>;
  EXPECT_EQ(stage_outlines(schedule.stages({0, 4}, false)), (Outlines{{0, 4, 0, 1}, {4, 8, 1, 3}, {8, 12, 3, 4}}));
  timeline = timeline.with_frames({0, 4});
  EXPECT_EQ(stage_outlines(schedule.stages({0, 1}, false)), (Outlines{{0, 4, 0, 0}, {8, 12, 1, 1}}));
}

/// The frame is opened, follows its rays from end to end through resident states, and is closed.
void expect_whole_journey(const Timeline& timeline, const FluidCatalog& catalog, const std::vector<Stage>& stages,
                          int frame) {
  const Schedule schedule(timeline, catalog);
  std::vector<Stage> own;
  std::ranges::copy_if(stages, std::back_inserter(own),
                       [&](const Stage& stage) { return stage.frames.first <= frame && frame <= stage.frames.last; });
  const double time = timeline.simulation_time_tg(frame);
  float reached = std::numeric_limits<float>::lowest();
  int holders = 0;
  for (const Stage& stage : own) {
    const bool is_first = &stage == &own.front();
    const bool is_last = &stage == &own.back();
    EXPECT_EQ(schedule.opens(stage, frame), is_first);
    EXPECT_EQ(schedule.closes(stage, frame), is_last);
    EXPECT_EQ(stage.leg == Leg::kFar, timeline.slow_radius_rg && is_first);
    EXPECT_EQ(stage.leg == Leg::kNear, timeline.slow_radius_rg && is_last);
    const auto is_resident = [&](double ray_time) {
      return catalog.times_tg[stage.states.first] <= time + ray_time &&
             time + ray_time <= catalog.times_tg[stage.states.last];
    };
    holders += schedule.holds_frame_time(stage, frame) ? 1 : 0;
    if (stage.leg != Leg::kSlow || schedule.holds_frame_time(stage, frame)) {
      EXPECT_TRUE(is_resident(0));
    }
    if (stage.leg == Leg::kSlow) {
      const TimeSpan<float> span = schedule.span_tg(stage, frame);
      EXPECT_EQ(span.begin, std::exchange(reached, span.end));
      EXPECT_TRUE(is_resident(std::max<double>(span.begin, -timeline.max_delay_tg)));
      EXPECT_TRUE(is_resident(std::min<double>(span.end, timeline.max_lead_tg)));
    }
  }
  EXPECT_EQ(reached, std::numeric_limits<float>::max());
  EXPECT_EQ(holders, 1);
}

int counted_open_frames(const Schedule& schedule, const std::vector<Stage>& stages) {
  int open = 0;
  int most = 0;
  for (const Stage& stage : stages) {
    int closed = 0;
    for (int frame = stage.frames.first; frame <= stage.frames.last; ++frame) {
      open += schedule.opens(stage, frame) ? 1 : 0;
      closed += schedule.closes(stage, frame) ? 1 : 0;
    }
    most = std::max(most, open);
    open -= closed;
  }
  return most;
}

TEST(Schedule, TakesEverySlowFrameAlongItsWholeRaysWhateverTheCadences) {
  std::mt19937 random(1);
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
  for (int trial = 0; trial < 400 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    // Times are whole, so frames often fall on states and on the edges of groups.
    FluidCatalog catalog{.times_tg = {0}, .group_edges = {0}};
    while (catalog.times_tg.back() < 200) {
      for (int states = up_to(6); states > 0; --states) {
        catalog.times_tg.push_back(catalog.times_tg.back() + up_to(5));
      }
      catalog.group_edges.push_back(static_cast<int>(catalog.times_tg.size()) - 1);
    }
    Timeline timeline{.light = Light::kSlow,
                      .slow_radius_rg = trial % 2 == 0 ? std::optional(20.0) : std::nullopt,
                      .max_delay_tg = 1.0 * up_to(40),
                      .max_lead_tg = 1.0 * up_to(20)};
    const int widest_gap = up_to(60);
    for (int time = static_cast<int>(timeline.max_delay_tg); time + timeline.max_lead_tg <= catalog.times_tg.back();
         time += up_to(widest_gap)) {
      timeline.clock_times_tg.push_back(time);
    }
    const Schedule schedule(timeline, catalog);
    const FrameRange batch{up_to(2) - 1, timeline.frame_count() - up_to(2)};
    const std::vector<Stage> stages = schedule.stages(batch, trial % 4 == 0);

    for (int frame = batch.first; frame <= batch.last; ++frame) {
      expect_whole_journey(timeline, catalog, stages, frame);
    }
    EXPECT_EQ(schedule.open_frames(stages), counted_open_frames(schedule, stages));
    const std::vector<double> shares = schedule.shares_done(stages);
    EXPECT_TRUE(std::ranges::is_sorted(shares));
    EXPECT_EQ(shares.back(), 1);
  }
}

}  // namespace
}  // namespace slowlight
