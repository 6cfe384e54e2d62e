#include "kernels/platform/device_array.hpp"
#include "tests/support/basics.hpp"

namespace slowlight {
namespace {

TEST(Device, SaysWhatToDoWhenTheGpuRunsOutOfMemory) {
  if (const auto obstacle = Device::cuda_obstacle()) {
    GTEST_SKIP() << "no GPU: " << *obstacle;
  }
  Device gpu(Backend::kCuda);
  EXPECT_THAT(refusal([&] { DeviceArray<std::uint8_t>(gpu, 2 * gpu.free_bytes() + (std::size_t{1} << 40)); }),
              HasSubstr("Set a smaller `memory`"));
  EXPECT_EQ(DeviceArray<int>(gpu, std::array{3}).to_host()[0], 3);
}

}  // namespace
}  // namespace slowlight
