#include "kernels/platform/lane_math.hpp"

#include <gtest/gtest.h>

#include "kernels/platform/simd_lanes.hpp"

namespace slowlight {
namespace {

TEST(LaneMath, FunctionsMatchTheStandardLibrary) {
  for (int step = -1000; step <= 1000; ++step) {
    const float x = static_cast<float>(step) * 0.1037F;
    EXPECT_NEAR(portable_exp2(x) / std::exp2(double{x}), 1, 3e-7);
    EXPECT_NEAR(portable_log2(std::exp2(x)), std::log2(double{std::exp2(x)}), 2e-7 * (1 + std::abs(x)));
    EXPECT_NEAR(fast_cos(x), std::cos(double{x}), 3e-7 * (2 + std::abs(x)));
    EXPECT_NEAR(fast_atan2(std::sin(x), std::cos(x)), std::atan2(std::sin(x), std::cos(x)), 6e-7);
  }
}

TEST(LaneMath, VectorsGiveTheBitsOfOneLane) {
  for (int step = 1; step <= 1000; ++step) {
    const auto x = from_lanes<Simd<float>>([&](int lane) { return 0.013F * static_cast<float>(step * (lane + 1)); });
    for (int lane = 0; lane < kLanes<Simd<float>>; ++lane) {
      ASSERT_EQ(per_lane(portable_exp2(-x))[lane], portable_exp2(-per_lane(x)[lane]));
      ASSERT_EQ(per_lane(portable_log2(x))[lane], portable_log2(per_lane(x)[lane]));
    }
  }
}

TEST(LaneMath, ClampTurnsNanIntoItsLowerEnd) {
  EXPECT_EQ(clamp(std::nanf(""), 1.F, 2.F), 1);
  EXPECT_EQ(per_lane(clamp(Simd<float>(std::nanf("")), 1.F, 2.F))[0], 1);
}

}  // namespace
}  // namespace slowlight
