#pragma once

#include "kernels/grid/primitives.hpp"
#include "kernels/platform/lane_math.hpp"

namespace slowlight {

/// The twelve quantities by which the DDC paper (Zhang, Zhang & Chen 2026) judges fields. After the primitives come the
/// plain square of the velocity, and logarithmic proxies for magnetic pressure, magnetization and plasma beta.
inline constexpr std::array<const char*, 12> kQuantityNames{"rho", "u",  "U1", "U2",  "U3",      "B1",
                                                            "B2",  "B3", "v2", "m_B", "m_sigma", "m_beta"};
inline constexpr int kQuantities = kQuantityNames.size();
enum DerivedQuantity : std::uint8_t { kSpeedSquared = kChannels, kLogPressure, kLogSigma, kLogBeta };

/// The paper's baseline keeps every fifth state, and interpolates the primitives linearly in time.
inline constexpr int kSparseStride = 5;

template <class Real, class Logarithm>
SLOWLIGHT_INLINE std::array<Real, kQuantities> field_quantities(const std::array<Real, kChannels>& p,
                                                                const Logarithm& logarithm) {
  using Scalar = ScalarOf<Real>;
  const auto floored_log = [&](Real value) { return logarithm(max(value, static_cast<Scalar>(1e-30))); };
  const Real log_field2 = floored_log(square(p[5]) + square(p[6]) + square(p[7]));
  const auto least_log = static_cast<Scalar>(-30 * std::numbers::ln10);
  return {p[0],
          p[1],
          p[2],
          p[3],
          p[4],
          p[5],
          p[6],
          p[7],
          square(p[2]) + square(p[3]) + square(p[4]),
          max(log_field2 - std::numbers::ln2_v<Scalar>, least_log),
          log_field2 - floored_log(p[0]),
          floored_log(p[1] + p[1]) - log_field2};
}

}  // namespace slowlight
