#pragma once

// Kernels are templates over a number type. This header gives their vocabulary for one lane (a CUDA thread, or a
// plain float or double); simd_lanes.hpp gives the same for a CPU vector.

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define SLOWLIGHT_INLINE __host__ __device__ __forceinline__
#define SLOWLIGHT_CALLED __host__ __device__ __noinline__
#else
#define SLOWLIGHT_INLINE __attribute__((always_inline)) inline
#define SLOWLIGHT_CALLED __attribute__((noinline, flatten))
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define SLOWLIGHT_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define SLOWLIGHT_UNROLL
#else
#define SLOWLIGHT_UNROLL _Pragma("GCC unroll 16")
#endif

namespace slowlight {

/// Arrays that kernels walk by lane are padded to a multiple of this: a warp, or a whole number of CPU vectors.
inline constexpr int kLaneAlignment = 32;

template <class Real>
struct LaneTraits {
  using Scalar = Real;
  using Mask = bool;
  using Bits = std::uint32_t;  ///< of a float
  using Ints = std::int32_t;
  using Narrow = Real;  ///< has at most eight lanes
  static constexpr int kCount = 1;

  static SLOWLIGHT_INLINE Real load(const Scalar* source) { return *source; }

  template <int Fields, class AddressOfLane>
  static SLOWLIGHT_INLINE std::array<Real, Fields> gather(const AddressOfLane& address_of_lane) {
    const float* record = address_of_lane(0);
    std::array<Real, Fields> fields;
    for (int field = 0; field < Fields; ++field) {
      fields[field] = record[field];
    }
    return fields;
  }
};

template <class Real>
using Mask = typename LaneTraits<Real>::Mask;
template <class Real>
using Ints = typename LaneTraits<Real>::Ints;
template <class Real>
using ScalarOf = typename LaneTraits<Real>::Scalar;
template <class Real>
inline constexpr int kLanes = LaneTraits<Real>::kCount;
template <class T, class Real>
using PerLane = std::array<T, kLanes<Real>>;
template <class Real>
using Same = std::type_identity_t<Real>;

template <class Real>
SLOWLIGHT_INLINE Real load(const ScalarOf<Real>* source) {
  return LaneTraits<Real>::load(source);
}

/// Each lane reads its own record of `Fields` floats, a multiple of four.
template <class Real, int Fields, class AddressOfLane>
SLOWLIGHT_INLINE std::array<Real, Fields> gather(const AddressOfLane& address_of_lane) {
  return LaneTraits<Real>::template gather<Fields>(address_of_lane);
}

/// The inverse of `gather`, for records aligned to 16 bytes.
template <std::size_t Fields, class AddressOfLane>
SLOWLIGHT_INLINE void scatter(const std::array<float, Fields>& fields, const AddressOfLane& address_of_lane) {
  auto* record = static_cast<float*>(__builtin_assume_aligned(address_of_lane(0), 16));
  for (std::size_t field = 0; field < Fields; ++field) {
    record[field] = fields[field];
  }
}

template <std::floating_point T>
SLOWLIGHT_INLINE void store(T* target, T value) {
  *target = value;
}
template <std::floating_point T>
SLOWLIGHT_INLINE T select(bool mask, T yes, Same<T> no) {
  return mask ? yes : no;
}
/// Gives `b` if either is NaN, on every back end.
template <std::floating_point T>
SLOWLIGHT_INLINE T min(T a, Same<T> b) {
  return a < b ? a : b;
}
template <std::floating_point T>
SLOWLIGHT_INLINE T max(T a, Same<T> b) {
  return a > b ? a : b;
}
using std::abs;
using std::floor;
using std::sqrt;

SLOWLIGHT_INLINE bool any(bool mask) { return mask; }
/// Bit n is lane n.
SLOWLIGHT_INLINE unsigned lane_bits(bool mask) { return mask ? 1 : 0; }
SLOWLIGHT_INLINE std::int32_t truncated(float value) { return static_cast<std::int32_t>(value); }
SLOWLIGHT_INLINE std::array<int, 1> to_ints(float value) { return {truncated(value)}; }

/// 2^exponent for a whole exponent in [-126, 127].
SLOWLIGHT_INLINE float power_of_two(float exponent) {
  return std::bit_cast<float>((static_cast<std::int32_t>(exponent) + 127) << 23);
}
/// floor(log2(value)) for a positive normal number.
SLOWLIGHT_INLINE float binary_exponent(float value) {
  return static_cast<float>((std::bit_cast<std::int32_t>(value) >> 23) - 127);
}

/// A hint for strided walks, which a CPU does not foresee.
SLOWLIGHT_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(address);
#endif
}

/// Threads may race to do this. Reading first keeps the cache line shared.
template <std::integral T>
SLOWLIGHT_INLINE void raise_flag(T& flag) {
#ifdef __CUDA_ARCH__
  flag = 1;
#else
  if (__atomic_load_n(&flag, __ATOMIC_RELAXED) == 0) {
    __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
  }
#endif
}

/// Adds to a count that threads share, and returns what it was.
SLOWLIGHT_INLINE unsigned claim(unsigned& count, unsigned amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&count, amount);
#else
  return __atomic_fetch_add(&count, amount, __ATOMIC_RELAXED);
#endif
}

/// NaN becomes `low`.
template <class Real>
SLOWLIGHT_INLINE Real clamp(Real value, Same<Real> low, Same<Real> high) {
  return min(max(value, low), high);
}
template <class Real>
SLOWLIGHT_INLINE Real square(Real value) {
  return value * value;
}
template <class Real>
SLOWLIGHT_INLINE PerLane<ScalarOf<Real>, Real> per_lane(Real value) {
  PerLane<ScalarOf<Real>, Real> values;
  store(values.data(), value);
  return values;
}
template <class Real>
SLOWLIGHT_INLINE PerLane<bool, Real> per_lane_flags(Mask<Real> mask) {
  const auto values = per_lane(select(mask, Real(1), Real(0)));
  PerLane<bool, Real> flags;
  for (int lane = 0; lane < kLanes<Real>; ++lane) {
    flags[lane] = values[lane] != 0;
  }
  return flags;
}
/// Calls `use(lane)` for the lanes in the mask.
template <class Real, class Use>
SLOWLIGHT_INLINE void for_each_lane(Mask<Real> mask, const Use& use) {
  for (unsigned bits = lane_bits(mask); bits != 0; bits &= bits - 1) {
    if constexpr (kLanes<Real> == 1) {
      use(0);
    } else {
      use(std::countr_zero(bits));
    }
  }
}
template <class Real>
SLOWLIGHT_INLINE PerLane<int, Real> per_lane_ints(Ints<Real> values) {
  return std::bit_cast<PerLane<int, Real>>(values);
}
template <class Real, class ValueOfLane>
SLOWLIGHT_INLINE Real from_lanes(const ValueOfLane& value_of_lane) {
  PerLane<ScalarOf<Real>, Real> values;
  for (int lane = 0; lane < kLanes<Real>; ++lane) {
    values[lane] = value_of_lane(lane);
  }
  return load<Real>(values.data());
}

}  // namespace slowlight
