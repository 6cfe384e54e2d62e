#include "tests/support/support.hpp"

namespace slowlight {
namespace {

TEST(Demo, OnCudaMatchesTheVectorsOfTheCpu) {
  if (const auto obstacle = Device::cuda_obstacle()) {
    GTEST_SKIP() << "no GPU: " << *obstacle;
  }
  std::vector<std::string> smaller{"camera.pixels=16", "camera.supersample=1", "frames.count=1"};
  if (std::getenv("SLOWLIGHT_WHOLE_DEMO") != nullptr) {  // NOLINT(concurrency-mt-unsafe)
    smaller.clear();
  }
  Reporter silent;
  const RenderConfig config = read_render_config(project_file("configs/m87_movie.yaml"), smaller, silent);
  const std::vector<Frame> on_cpu = render(config).frames;
  const std::vector<Frame> on_cuda = render(config, Backend::kCuda).frames;
  ASSERT_EQ(on_cuda.size(), on_cpu.size());
  std::array<double, 4> worst{};
  for (std::size_t frame = 0; frame < on_cpu.size(); ++frame) {
    const auto errors = image_errors(on_cuda[frame].images[0].polarized, on_cpu[frame].images[0].polarized);
    EXPECT_LT(errors[0], 2e-3) << "frame " << frame;
    std::ranges::transform(worst, errors, worst.begin(), [](double a, double b) { return std::max(a, b); });
  }
  fmt::print("The largest differences in {} frames: I {:.1e}, Q {:.1e}, U {:.1e}, V {:.1e}\n", on_cpu.size(), worst[0],
             worst[1], worst[2], worst[3]);
}

}  // namespace
}  // namespace slowlight
