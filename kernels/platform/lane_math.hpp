#pragma once

// Single-precision elementary functions without branches. The polynomials are minimax fits, good to about 1e-7.

#include <numbers>

#include "kernels/platform/lanes.hpp"

namespace slowlight {

inline constexpr float kPi = std::numbers::pi_v<float>;
inline constexpr float kLn2 = std::numbers::ln2_v<float>;
inline constexpr float kLog2E = std::numbers::log2e_v<float>;

/// c0 + c1 x + c2 x^2 + ..., by Horner's rule.
template <class Real, class Constant, class... Higher>
SLOWLIGHT_INLINE Real polynomial(Real x, Constant constant, Higher... higher) {
  if constexpr (sizeof...(Higher) == 0) {
    return constant;
  } else {
    return polynomial(x, higher...) * x + constant;
  }
}

/// Part of the archive format: without fused multiply-adds, it gives the same bits on every machine.
template <class Real>
SLOWLIGHT_INLINE Real portable_exp2(Real x) {
  x = clamp(x, -126.F, 127.F);
  const Real whole = floor(x + 0.5F);
  return power_of_two(whole) *
         polynomial(x - whole, 1.F, 0.693146978F, 0.24022242F, 0.0555073377F, 0.0096715204F, 0.00132647461F);
}

/// Part of the archive format too. For 2^-125 <= x <= 2^125.
template <class Real>
SLOWLIGHT_INLINE Real portable_log2(Real x) {
  const Real whole = binary_exponent(x * 1.41421356F);
  const Real rest = x * power_of_two(-whole) - 1.F;
  return whole + rest * polynomial(rest, 1.44269477F, -0.721357151F, 0.480939455F, -0.360087133F, 0.286707136F,
                                   -0.250069703F, 0.236893088F, -0.145745792F);
}

template <class Real>
SLOWLIGHT_INLINE Real fast_exp2(Real x) {
#ifdef __CUDA_ARCH__
  return exp2f(x);
#else
  return portable_exp2(x);
#endif
}

template <class Real>
SLOWLIGHT_INLINE Real fast_log2(Real x) {
#ifdef __CUDA_ARCH__
  return __log2f(x);
#else
  return portable_log2(x);
#endif
}

template <class Real>
SLOWLIGHT_INLINE Real fast_exp(Real x) {
  return fast_exp2(x * kLog2E);
}

template <class Real>
struct SineCosine {
  Real sine, cosine;
};

/// The sine and cosine of pi x, up to a sign that they share.
template <class Real>
SLOWLIGHT_INLINE SineCosine<Real> sincos_pi_unsigned(Real x) {
  const Real rest = x - floor(x + 0.5F);
  const Real rest2 = rest * rest;
  return {rest * polynomial(rest2, 3.14159264F, -5.16771009F, 2.55007765F, -0.598292072F, 0.077659206F),
          polynomial(rest2, 1.F, -4.93479552F, 4.05845131F, -1.33209357F, 0.220079944F)};
}

template <class Real>
SLOWLIGHT_INLINE Real fast_cos(Real angle) {
  return 1.F - 2.F * square(sincos_pi_unsigned(angle * (0.5F / kPi)).sine);
}

/// The angle of (x, y) for y >= 0, in [0, pi].
template <class Real>
SLOWLIGHT_INLINE Real upper_half_angle(Real y, Real x) {
  const Real run = abs(x);
  const Real ratio = min(y, run) / max(max(y, run), 1e-30F);
  const Real octant = ratio * polynomial(ratio * ratio, 0.999999336F, -0.333298605F, 0.199465623F, -0.139086117F,
                                         0.0964214872F, -0.0559116247F, 0.0218624458F, -0.00405441883F);
  const Real quadrant = select(y > run, 0.5F * kPi - octant, octant);
  return select(x < 0.F, kPi - quadrant, quadrant);
}

template <class Real>
SLOWLIGHT_INLINE Real fast_atan2(Real y, Real x) {
  const Real angle = upper_half_angle(abs(y), x);
  return select(y < 0.F, -angle, angle);
}

}  // namespace slowlight
