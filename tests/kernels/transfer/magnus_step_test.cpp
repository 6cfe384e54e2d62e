#include "kernels/transfer/magnus_step.hpp"

#include <gtest/gtest.h>

#include <random>
#include <unsupported/Eigen/MatrixFunctions>

namespace slowlight {
namespace {

using Matrix = Eigen::Matrix<double, 5, 5>;
using Vector = Eigen::Matrix<double, 5, 1>;

/// d(I, Q, U, V, 1)/ds, written out as in the textbooks.
Matrix generator(const TransferRates<float>& r) {
  const auto [aq, au, av] = r.mixing.dichroism;
  const auto [rq, ru, rv] = r.mixing.rotation;
  const auto [jq, ju, jv] = r.emission.polarization;
  const double ai = r.absorption;
  return Matrix{{-ai, -aq, -au, -av, r.emission.intensity},
                {-aq, -ai, -rv, ru, jq},
                {-au, rv, -ai, -rq, ju},
                {-av, -ru, rq, -ai, jv},
                {0, 0, 0, 0, 0}};
}

Vector column(const Stokes<float>& s) { return {s.intensity, s.polarization.x, s.polarization.y, s.polarization.z, 1}; }

TEST(UniformSlab, MatchesTheMatrixExponentialAtAnyDepths) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> either_way(-0.57F, 0.57F);
  std::uniform_real_distribution<float> decades(-9, 2.5);
  const auto vector = [&](float scale) {
    return Vec3<float>{either_way(random), either_way(random), either_way(random)} * scale;
  };
  for (int trial = 0; trial < 5000; ++trial) {
    const float absorption = trial % 7 == 0 ? 0 : std::pow(10.F, decades(random));
    const float rotation = trial % 11 == 0 ? 0 : std::pow(10.F, decades(random));
    const TransferRates<float> depths{{1, vector(1)}, absorption, {vector(absorption), vector(rotation)}};
    const Stokes<float> entering{1, vector(1)};
    const Vector expected = generator(depths).exp() * column(entering);
    const Vector found = column(cross_uniform_slab(entering, depths).stokes);
    ASSERT_LT((found - expected).norm() / expected[0], 2e-5 + 1e-6 * rotation)
        << "absorption " << absorption << ", rotation " << rotation;
  }
}

TEST(UniformSlab, HoldsWhereTheEigenvaluesMeet) {
  const TransferRates<float> depths{{1, {0.3F, 0.2F, 0.1F}}, 0.9F, {{0.7F, 0, 0}, {0, 0, 0.7F}}};
  const Stokes<float> entering{1, {0.1F, -0.5F, 0.3F}};
  EXPECT_LT((column(cross_uniform_slab(entering, depths).stokes) - generator(depths).exp() * column(entering)).norm(),
            2e-3);
}

TEST(MagnusStep, ConvergesAtFourthOrder) {
  const auto rates = [](double at) {
    const auto s = static_cast<float>(at);
    return TransferRates<float>{{2 + std::sin(2 * s), {std::cos(s), std::sin(s), 0.2F * s}},
                                1 + s * s / 4,
                                {{0.5F * std::cos(s), 0.5F * std::sin(s), 0.1F}, {std::cos(2 * s), s, 2 - s}}};
  };
  Vector exact = column({0, {0, 0, 0}});
  constexpr int kFineSteps = 4000;
  for (int step = 0; step < kFineSteps; ++step) {
    exact = (generator(rates((step + 0.5) * 2 / kFineSteps)) * (2.0 / kFineSteps)).exp() * exact;
  }
  const auto error = [&](int steps) {
    Stokes<float> light{0, {0, 0, 0}};
    const double length = 2.0 / steps;
    for (int step = 0; step < steps; ++step) {
      const Triple<TransferRates<float>> samples{rates(step * length), rates((step + 0.5) * length),
                                                 rates((step + 1) * length)};
      light = magnus_step(light, samples, StepRule<float>(static_cast<float>(length), {})).result.stokes;
    }
    return (column(light) - exact).norm();
  };
  EXPECT_NEAR(std::log2(error(6) / error(12)), 4, 0.3);
}

TEST(StepRule, IntegratesAParabolaOverThePartThatACutLeaves) {
  const auto level = [](float x) { return (x - 0.2F) * (0.9F - x); };
  const VisiblePart<float> part = where_positive<float>({level(0), level(0.5F), level(1)});
  EXPECT_NEAR(part.from, 0.2, 1e-6);
  EXPECT_NEAR(part.to, 0.9, 1e-6);
  EXPECT_NEAR(combine(Triple<float>{0, 0.25F, 1}, StepRule<float>(1, part).integral), (0.729 - 0.008) / 3, 1e-6);
}

}  // namespace
}  // namespace slowlight
