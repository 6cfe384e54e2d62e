#pragma once

#include "kernels/platform/lanes.hpp"

namespace slowlight {

template <class Real>
struct Vec3 {
  Real x, y, z;

  friend SLOWLIGHT_INLINE Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend SLOWLIGHT_INLINE Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend SLOWLIGHT_INLINE Vec3 operator*(const Vec3& a, Real scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
  friend SLOWLIGHT_INLINE Real dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend SLOWLIGHT_INLINE Vec3 cross(const Vec3& a, const Vec3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend SLOWLIGHT_INLINE Vec3 normalized(const Vec3& a) { return a * (Real(1) / sqrt(dot(a, a))); }
  friend SLOWLIGHT_INLINE Real sum_of_magnitudes(const Vec3& a) { return abs(a.x) + abs(a.y) + abs(a.z); }
  friend SLOWLIGHT_INLINE Vec3 select(Mask<Real> mask, const Vec3& yes, const Vec3& no) {
    return {select(mask, yes.x, no.x), select(mask, yes.y, no.y), select(mask, yes.z, no.z)};
  }
};

}  // namespace slowlight
