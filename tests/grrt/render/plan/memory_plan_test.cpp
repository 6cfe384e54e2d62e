#include "grrt/render/plan/memory_plan.hpp"

#include "base/host_memory.hpp"
#include "tests/support/basics.hpp"

namespace slowlight {
namespace {

/// Eight tiles of 256 cells, through 41 states in groups of four intervals. It is never loaded.
class CatalogOnlySource : public FluidSource {
 public:
  CatalogOnlySource() {
    for (int state = 0; state <= 40; ++state) {
      catalog_.times_tg.push_back(state);
      if (state % 4 == 0) {
        catalog_.group_edges.push_back(state);
      }
    }
  }

  const FluidCatalog& catalog() const override { return catalog_; }
  LoadCost load_cost(std::size_t /*tiles*/) const override { return {kMiB, 2 * kMiB}; }
  std::size_t estimate_bytes(const LoadRequest& /*request*/) const override { return 0; }
  void load(const LoadRequest& /*request*/, const Receiver& /*receive*/) override {}
  ReadCounts counts() const override { return {}; }

 private:
  FluidCatalog catalog_{.simulation = {.cells = {8, 16, 16}, .step = {0.5, 1.0 / 16, 0.4}},
                        .tiling = {{8, 16, 16}, {8, 8, 4}}};
};

/// Twelve slow frames of 64 x 64 rays, which are all open in the middle groups. An open frame takes 4 MiB.
class MemoryPlanning : public testing::Test {
 protected:
  static constexpr int kFrames = 12;
  static constexpr std::size_t kRays = 4096;
  static constexpr std::size_t kBytesPerRay = 1024;
  static constexpr std::size_t kPlenty = 10000 * kMiB;

  MemoryPlan plan(const MemoryAllowance& budget, std::size_t free_bytes = kPlenty) const {
    return MemoryPlanner(device, variant_set, timeline, schedule, {{&rays, kBytesPerRay}}, needs, fixed)
        .plan(budget, free_bytes);
  }

  static MemoryAllowance at_most(std::size_t bytes) { return {{MemoryBudget::Kind::kFixed, bytes}}; }

  std::size_t least_bytes() const {
    try {
      plan(at_most(1));
    } catch (const MemoryShortage& shortage) {
      return shortage.needed_bytes;
    }
    return 0;
  }

  Device device{Backend::kCpu, 1};
  CatalogOnlySource source;
  VariantSet variant_set{source, {}};
  Timeline timeline{.light = Light::kSlow,
                    .edge_radius_rg = 20,
                    .max_delay_tg = 14,
                    .max_lead_tg = 14,
                    .clock_times_tg = {14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25}};
  Schedule schedule{timeline, source.catalog()};
  CameraRays rays{device,
                  make_camera({.inclination_deg = 60, .fov_rg = 40, .width = 64, .height = 64}, {.spin = 0}),
                  RayPattern::of_image({64, 64}),
                  {20, 0.4, 100},
                  {}};
  DeviceGrid grid{device, source.catalog()};
  TileNeeds needs = [&] {
    grid.place_spheres(timeline.edge_radius_rg);
    return TileNeeds{timeline, source.catalog(), grid, {}, {}, {}};
  }();
  FixedCosts fixed{.device_bytes = 3 * kMiB, .host_bytes = 5 * kMiB, .bytes_per_record = 48, .bytes_per_frame = 1000};
};

TEST_F(MemoryPlanning, AmpleMemoryGivesOnePassWhoseSizeIsTheSumOfItsParts) {
  const MemoryPlan whole = plan({});
  EXPECT_EQ(whole.passes(), 1);
  EXPECT_EQ(whole.open_frames, kFrames);
  // The eight tiles at the horizon and one for those that are absent, through a group's five states.
  EXPECT_EQ(whole.window_records, (8 + 1) * 256 * 5);
  EXPECT_EQ(whole.device_bytes, (3 + 2) * kMiB + 48 * whole.window_records + needs.scratch_bytes() +
                                    rays.device_bytes(rays.all()) + kFrames * kRays * kBytesPerRay);
  EXPECT_EQ(whole.host_bytes, (5 + 1) * kMiB + 1000 + kRays * kBytesPerRay);
}

TEST_F(MemoryPlanning, EveryBudgetIsKeptAndMoreMemoryNeverTakesMorePasses) {
  const std::size_t whole_bytes = charged_bytes(plan({}), device);
  std::set<std::size_t> pass_counts;
  for (std::size_t bytes = least_bytes(); bytes < whole_bytes + kMiB; bytes += kMiB / 2) {
    SCOPED_TRACE(bytes);
    const MemoryPlan split = plan(at_most(bytes));
    EXPECT_LE(split.device_bytes + split.host_bytes, bytes);
    EXPECT_EQ(split.passes() == 1, bytes >= whole_bytes);
    pass_counts.insert(split.passes());
    EXPECT_EQ(split.passes(), *pass_counts.begin());
    // No split can hold less than its share of all the frames' light.
    EXPECT_GE(split.device_bytes, kFrames * kRays * kBytesPerRay / split.passes());
    int next_frame = 0;
    for (const FrameRange& batch : split.batches) {
      EXPECT_EQ(batch.first, std::exchange(next_frame, batch.last + 1));
      EXPECT_LE(batch.count(), split.open_frames);
    }
    EXPECT_EQ(next_frame, kFrames);
  }
  EXPECT_GT(pass_counts.size(), 5);
}

TEST_F(MemoryPlanning, ARefusalNamesTheLeastBudgetThatWorksAndWhatIsShort) {
  const std::size_t least = least_bytes();
  EXPECT_EQ(charged_bytes(plan(at_most(least)), device), least);
  EXPECT_THAT(refusal([&] { plan(at_most(least - 1)); }), AllOf(HasSubstr("`memory` of"), HasSubstr("Raise it")));
  EXPECT_THAT(refusal([&] { plan({}, least); }), HasSubstr("free on the host"));
}

TEST_F(MemoryPlanning, LaterRoundsCountAgainstABudgetUntilItHasBeenChecked) {
  const std::size_t least = least_bytes();
  fixed.later_bytes = 7 * kMiB;
  EXPECT_EQ(least_bytes(), least + 7 * kMiB);
  EXPECT_EQ(charged_bytes(plan({{MemoryBudget::Kind::kFixed, 1}, true}), device), least);
}

}  // namespace
}  // namespace slowlight
