#include "grrt/render/renderer.hpp"

#include "base/host_memory.hpp"
#include "bench/synthetic_flow.hpp"
#include "fluid/dumps/dump_writer.hpp"
#include "grrt/pipeline/open_source.hpp"
#include "tests/support/support.hpp"

namespace slowlight {
namespace {

class LongLivedRenderer : public OnEachBackend {
 protected:
  std::vector<float> image_of(Renderer& renderer, const RenderConfig& config) {
    const Resolved model = resolve(config, source_->catalog());
    std::vector<float> pixels;
    renderer.plan({model.timeline, {view_of(model.config)}});
    renderer.render([&](std::vector<Frame>&& views) { pixels = views[0].images[0].polarized; }, silent_);
    return pixels;
  }
  std::vector<float> fresh_image_of(const RenderConfig& config) {
    return render(config, GetParam()).frames[0].images[0].polarized;
  }
  void SetUp() override {
    OnEachBackend::SetUp();
    if (!IsSkipped()) {
      device_ = std::make_unique<Device>(GetParam());
      source_ = open_source(config_, *device_, silent_);
    }
  }

  Reporter silent_;
  RenderConfig config_ = m87_config(test_data("formats/iharm_mmks.h5"), 8, 20);
  std::unique_ptr<Device> device_;
  std::unique_ptr<FluidSource> source_;
};

TEST_P(LongLivedRenderer, NeitherTracesNorLoadsForAnotherMassUnit) {
  Renderer renderer(*source_, *device_);
  image_of(renderer, config_);
  const std::size_t traced = renderer.traced_rays();
  const std::size_t tiles = source_->counts().tiles;
  ASSERT_GT(traced * tiles, 0);
  config_.plasma.mass_unit_g *= 1.1;
  EXPECT_EQ(image_of(renderer, config_), fresh_image_of(config_));
  EXPECT_EQ(renderer.traced_rays(), traced);
  EXPECT_EQ(source_->counts().tiles, tiles);
}

TEST_P(LongLivedRenderer, KeepsNothingThatTheNextSceneChanges) {
  Renderer renderer(*source_, *device_);
  image_of(renderer, config_);
  const std::vector<std::function<void()>> changes{
      [&] { config_.plasma.parameters["r_high"] = {5}; }, [&] { config_.camera.inclination_deg = 60; },
      [&] { config_.plasma.r_max_rg = 12; }, [&] { config_.quality = Quality::kDraft; }, [&] { config_.maps = true; }};
  for (std::size_t change = 0; change < changes.size(); ++change) {
    changes[change]();
    EXPECT_EQ(image_of(renderer, config_), fresh_image_of(config_)) << change;
  }
}

TEST_P(LongLivedRenderer, KeepsNothingUnderALowBudget) {
  Renderer renderer(*source_, *device_, {MemoryBudget::Kind::kLow});
  image_of(renderer, config_);
  const std::size_t traced = renderer.traced_rays();
  image_of(renderer, config_);
  EXPECT_EQ(renderer.traced_rays(), 2 * traced);
}

SLOWLIGHT_ON_EACH_BACKEND(LongLivedRenderer);

/// 30 M of dumps, whose window is larger than all else.
RenderConfig dense_run(const TempFolder& work, int pixels) {
  write_synthetic_run(work / "dumps", {96, 48, 32}, 11, 1);
  const std::vector<double> times = even_times(301, 0.1);
  const Simulation simulation = SyntheticFlow({96, 48, 32}, 1).simulation();
  for (int state = 11; state < std::ssize(times); ++state) {
    write_linked_dump(work / "dumps" / fmt::format("torus.out0.{:05}.phdf", state), simulation, times[state],
                      fmt::format("torus.out0.{:05}.phdf", state % 11));
  }
  return m87_config(work / "dumps", pixels, 8);
}

TEST(Renderer, FreesTheRaysOfItsPlanningBeforeItTakesTheWindow) {
  const TempFolder work;
  RenderConfig config = dense_run(work, 160);
  config.frames = {.start_tg = 10, .count = 1, .max_delay_tg = 10};
  config.quality = Quality::kDraft;
  Reporter silent;
  Device device;
  const std::unique_ptr<FluidSource> source = open_source(config, device, silent);
  const Resolved model = resolve(config, source->catalog());
  const Scene scene{model.timeline, {view_of(model.config)}};
  std::optional<Renderer> renderer(std::in_place, *source, device);
  MemoryPlan plan = renderer->plan(scene);
  for (int attempt = 0; attempt < 8 && plan.bands == 1; ++attempt) {
    renderer.emplace(*source, device, MemoryBudget{MemoryBudget::Kind::kFixed, charged_bytes(plan, device) - kMiB});
    renderer->trust_budget();
    plan = renderer->plan(scene);
  }
  ASSERT_GT(plan.bands, 1);
  renderer->render([](std::vector<Frame>&&) {}, silent);
  EXPECT_LE(device.peak_bytes(), plan.device_bytes);
}

TEST(Renderer, DividesItsLargestStagesToFitABudgetAndChangesNoBit) {
  const TempFolder work;
  RenderConfig config = dense_run(work, 12);
  config.frames = {.start_tg = 10, .step_tg = 1.5, .count = 6, .max_delay_tg = 10};
  const Rendered whole = render(config);

  Reporter silent;
  Device device;
  const std::unique_ptr<FluidSource> source = open_source(config, device, silent);
  const Resolved model = resolve(config, source->catalog());
  std::optional<Renderer> renderer(std::in_place, *source, device);
  MemoryPlan plan = renderer->plan({model.timeline, {view_of(model.config)}});
  // The plan counts the process's own size, which may shrink meanwhile.
  for (int attempt = 0; attempt < 5 && plan.most_stage_tiles == SIZE_MAX; ++attempt) {
    renderer.emplace(*source, device, MemoryBudget{MemoryBudget::Kind::kFixed, charged_bytes(plan, device) - kMiB});
    renderer->trust_budget();
    plan = renderer->plan({model.timeline, {view_of(model.config)}});
  }
  ASSERT_LT(plan.most_stage_tiles, SIZE_MAX);
  EXPECT_EQ(plan.passes(), 1);
  std::vector<Frame> frames;
  renderer->render_in_order([&](std::vector<Frame>&& views) { frames.push_back(std::move(views[0])); }, silent);
  ASSERT_EQ(frames.size(), 6);
  EXPECT_GT(source->counts().tiles, whole.counts.tiles);
  for (std::size_t frame = 0; frame < frames.size(); ++frame) {
    EXPECT_EQ(frames[frame].images[0].polarized, whole.frames[frame].images[0].polarized);
    EXPECT_EQ(frames[frame].accretion.mass_rate, whole.frames[frame].accretion.mass_rate);
  }
}

}  // namespace
}  // namespace slowlight
