#pragma once

// The vocabulary of lanes.hpp on CPU vectors.

// GCC 12 warns of its own AVX-512 intrinsics (its bug 105593).
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop

#include "kernels/platform/lanes.hpp"

namespace slowlight {

/// At most eight floats, which is a row of a tile in the codec.
#ifdef __AVX2__
using NarrowArch = xsimd::avx2;
#elif defined(__AVX__)
using NarrowArch = xsimd::sse4_2;  // AVX has no wide integers
#else
using NarrowArch = xsimd::default_arch;
#endif

#ifdef __AVX512DQ__
using WidestArch = xsimd::avx512dq;
#else
using WidestArch = NarrowArch;
#endif

template <class T, class Arch = NarrowArch>
struct SimdMask {
  xsimd::batch_bool<T, Arch> bits;

  friend SLOWLIGHT_INLINE SimdMask operator&&(SimdMask a, SimdMask b) { return {a.bits & b.bits}; }
  friend SLOWLIGHT_INLINE SimdMask operator||(SimdMask a, SimdMask b) { return {a.bits | b.bits}; }
  friend SLOWLIGHT_INLINE SimdMask operator!(SimdMask a) { return {~a.bits}; }
  friend SLOWLIGHT_INLINE bool any(SimdMask a) { return xsimd::any(a.bits); }
  friend SLOWLIGHT_INLINE unsigned lane_bits(SimdMask a) {
#ifdef __AVX2__
    if constexpr (xsimd::batch<T, Arch>::size == 16) {
      return a.bits.data;
    } else if constexpr (std::same_as<T, float>) {
      return _mm256_movemask_ps(a.bits);
    }
#endif
    std::array<bool, xsimd::batch<T, Arch>::size> flags;
    a.bits.store_unaligned(flags.data());
    unsigned all = 0;
    for (std::size_t lane = 0; lane < flags.size(); ++lane) {
      all |= flags[lane] ? 1U << lane : 0;
    }
    return all;
  }
};

template <class T, class Arch = NarrowArch>
struct Simd {
  using Register = xsimd::batch<T, Arch>;

  Register values;

  Simd() = default;
  SLOWLIGHT_INLINE Simd(T value) : values(value) {}  // NOLINT(google-explicit-constructor): scalars mix freely
  SLOWLIGHT_INLINE explicit Simd(Register all) : values(all) {}

  friend SLOWLIGHT_INLINE Simd operator+(Simd a, Simd b) { return Simd(a.values + b.values); }
  friend SLOWLIGHT_INLINE Simd operator-(Simd a, Simd b) { return Simd(a.values - b.values); }
  friend SLOWLIGHT_INLINE Simd operator*(Simd a, Simd b) { return Simd(a.values * b.values); }
  friend SLOWLIGHT_INLINE Simd operator/(Simd a, Simd b) { return Simd(a.values / b.values); }
  friend SLOWLIGHT_INLINE Simd operator-(Simd a) { return Simd(-a.values); }
  friend SLOWLIGHT_INLINE SimdMask<T, Arch> operator<(Simd a, Simd b) { return {a.values < b.values}; }
  friend SLOWLIGHT_INLINE SimdMask<T, Arch> operator<=(Simd a, Simd b) { return {a.values <= b.values}; }
  friend SLOWLIGHT_INLINE SimdMask<T, Arch> operator>(Simd a, Simd b) { return b < a; }
  friend SLOWLIGHT_INLINE SimdMask<T, Arch> operator>=(Simd a, Simd b) { return b <= a; }
  friend SLOWLIGHT_INLINE SimdMask<T, Arch> operator==(Simd a, Simd b) { return {a.values == b.values}; }

  friend SLOWLIGHT_INLINE Simd select(SimdMask<T, Arch> mask, Simd yes, Simd no) {
    return Simd(xsimd::select(mask.bits, yes.values, no.values));
  }
  friend SLOWLIGHT_INLINE Simd min(Simd a, Simd b) { return lesser(a, b); }
  friend SLOWLIGHT_INLINE Simd max(Simd a, Simd b) { return greater(a, b); }
  friend SLOWLIGHT_INLINE Simd abs(Simd a) { return Simd(xsimd::abs(a.values)); }
  friend SLOWLIGHT_INLINE Simd sqrt(Simd a) { return Simd(xsimd::sqrt(a.values)); }
  friend SLOWLIGHT_INLINE Simd floor(Simd a) { return Simd(xsimd::floor(a.values)); }
  friend SLOWLIGHT_INLINE Simd nearbyint(Simd a) { return Simd(xsimd::nearbyint(a.values)); }
  friend SLOWLIGHT_INLINE Simd log(Simd a) { return Simd(xsimd::log(a.values)); }
  friend SLOWLIGHT_INLINE Simd sin(Simd a) { return Simd(xsimd::sin(a.values)); }
  friend SLOWLIGHT_INLINE Simd cos(Simd a) { return Simd(xsimd::cos(a.values)); }
  friend SLOWLIGHT_INLINE void store(T* target, Simd a) { a.values.store_unaligned(target); }

 private:
  // xsimd leaves the result for NaN open. x86's own instructions give `b`, as lanes.hpp promises.
  static SLOWLIGHT_INLINE Simd lesser(Simd a, Simd b) {
#ifdef __AVX2__
    if constexpr (std::same_as<T, float> && Register::size == 16) {
      return Simd(Register(_mm512_min_ps(a.values, b.values)));
    } else if constexpr (std::same_as<T, float>) {
      return Simd(Register(_mm256_min_ps(a.values, b.values)));
    }
#endif
    return select(a < b, a, b);
  }
  static SLOWLIGHT_INLINE Simd greater(Simd a, Simd b) {
#ifdef __AVX2__
    if constexpr (std::same_as<T, float> && Register::size == 16) {
      return Simd(Register(_mm512_max_ps(a.values, b.values)));
    } else if constexpr (std::same_as<T, float>) {
      return Simd(Register(_mm256_max_ps(a.values, b.values)));
    }
#endif
    return select(a > b, a, b);
  }
};

template <class T>
using WidestSimd = Simd<T, WidestArch>;

/// The floats in the widest vector that both this build and this processor have.
int widest_cpu_lanes();

#ifdef __AVX2__
/// Transposes the 4 x 4 matrix in each 128 bits of four registers.
SLOWLIGHT_INLINE std::array<Simd<float>, 4> transposed_fours(__m256 a, __m256 b, __m256 c, __m256 d) {
  const __m256 low_ab = _mm256_unpacklo_ps(a, b);
  const __m256 low_cd = _mm256_unpacklo_ps(c, d);
  const __m256 high_ab = _mm256_unpackhi_ps(a, b);
  const __m256 high_cd = _mm256_unpackhi_ps(c, d);
  const auto lanes = [](__m256 values) { return Simd<float>(Simd<float>::Register(values)); };
  return {lanes(_mm256_shuffle_ps(low_ab, low_cd, 0x44)), lanes(_mm256_shuffle_ps(low_ab, low_cd, 0xEE)),
          lanes(_mm256_shuffle_ps(high_ab, high_cd, 0x44)), lanes(_mm256_shuffle_ps(high_ab, high_cd, 0xEE))};
}

/// Four floats from every fourth record, from `lane` on.
SLOWLIGHT_INLINE __m256 load_fours(const std::array<const float*, 8>& records, int lane, int first) {
  return _mm256_loadu2_m128(records[lane + 4] + first, records[lane] + first);
}
#endif

#ifdef __AVX512DQ__
SLOWLIGHT_INLINE std::array<WidestSimd<float>, 4> transposed_fours(__m512 a, __m512 b, __m512 c, __m512 d) {
  const __m512 low_ab = _mm512_unpacklo_ps(a, b);
  const __m512 low_cd = _mm512_unpacklo_ps(c, d);
  const __m512 high_ab = _mm512_unpackhi_ps(a, b);
  const __m512 high_cd = _mm512_unpackhi_ps(c, d);
  const auto lanes = [](__m512 values) { return WidestSimd<float>(WidestSimd<float>::Register(values)); };
  return {lanes(_mm512_shuffle_ps(low_ab, low_cd, 0x44)), lanes(_mm512_shuffle_ps(low_ab, low_cd, 0xEE)),
          lanes(_mm512_shuffle_ps(high_ab, high_cd, 0x44)), lanes(_mm512_shuffle_ps(high_ab, high_cd, 0xEE))};
}

SLOWLIGHT_INLINE __m512 load_fours(const std::array<const float*, 16>& records, int lane, int first) {
  __m512 all = _mm512_castps128_ps512(_mm_loadu_ps(records[lane] + first));
  all = _mm512_insertf32x4(all, _mm_loadu_ps(records[lane + 4] + first), 1);
  all = _mm512_insertf32x4(all, _mm_loadu_ps(records[lane + 8] + first), 2);
  return _mm512_insertf32x4(all, _mm_loadu_ps(records[lane + 12] + first), 3);
}
#endif

template <class T, class Arch>
struct LaneTraits<Simd<T, Arch>> {
  using Real = Simd<T, Arch>;
  using Scalar = T;
  using Mask = SimdMask<T, Arch>;
  using Bits = xsimd::batch<std::uint32_t, Arch>;
  using Ints = xsimd::batch<std::int32_t, Arch>;
  using Narrow = Simd<T>;
  static constexpr int kCount = Real::Register::size;

  static SLOWLIGHT_INLINE Real load(const T* source) { return Real(Real::Register::load_unaligned(source)); }

#ifdef __AVX512DQ__
  /// The other lanes are zero, and their memory is not read.
  template <int Count>
  static SLOWLIGHT_INLINE Real load_first(const float* source) {
    return Real(typename Real::Register(_mm512_maskz_loadu_ps((1U << Count) - 1, source)));
  }
#endif

  template <int Fields, class AddressOfLane>
  static SLOWLIGHT_INLINE std::array<Real, Fields> gather(const AddressOfLane& address_of_lane) {
    static_assert(Fields % 4 == 0);
    std::array<const float*, kCount> records;
    SLOWLIGHT_UNROLL
    for (int lane = 0; lane < kCount; ++lane) {
      records[lane] = address_of_lane(lane);
    }
    std::array<Real, Fields> fields;
#ifdef __AVX2__
    // Loads and shuffles are several times faster than hardware gathers.
    SLOWLIGHT_UNROLL
    for (int first = 0; first < Fields; first += 4) {
      const auto row = [&](int lane) { return load_fours(records, lane, first); };
      const auto columns = transposed_fours(row(0), row(1), row(2), row(3));
      SLOWLIGHT_UNROLL
      for (int field = 0; field < 4; ++field) {
        fields[first + field] = columns[field];
      }
    }
#else
    for (int field = 0; field < Fields; ++field) {
      fields[field] = from_lanes<Real>([&](int lane) { return records[lane][field]; });
    }
#endif
    return fields;
  }
};

template <std::size_t Fields, class AddressOfLane>
SLOWLIGHT_INLINE void scatter(const std::array<Simd<float>, Fields>& fields, const AddressOfLane& address_of_lane) {
#ifdef __AVX2__
  SLOWLIGHT_UNROLL
  for (std::size_t first = 0; first < Fields; first += 4) {
    const auto rows = transposed_fours(fields[first].values, fields[first + 1].values, fields[first + 2].values,
                                       fields[first + 3].values);
    SLOWLIGHT_UNROLL
    for (int lane = 0; lane < 4; ++lane) {
      _mm256_storeu2_m128(address_of_lane(lane + 4) + first, address_of_lane(lane) + first, rows[lane].values);
    }
  }
#else
  for (std::size_t field = 0; field < Fields; ++field) {
    const auto values = per_lane(fields[field]);
    for (int lane = 0; lane < kLanes<Simd<float>>; ++lane) {
      address_of_lane(lane)[field] = values[lane];
    }
  }
#endif
}

template <class Arch>
SLOWLIGHT_INLINE xsimd::batch<std::int32_t, Arch> truncated(Simd<float, Arch> value) {
  return xsimd::to_int(value.values);
}
template <class Arch>
SLOWLIGHT_INLINE PerLane<int, Simd<float, Arch>> to_ints(Simd<float, Arch> value) {
  return per_lane_ints<Simd<float, Arch>>(truncated(value));
}
/// Unlike ==, it tells the two zeros apart and finds a NaN equal to itself.
SLOWLIGHT_INLINE SimdMask<float> same_bits(Simd<float> a, Simd<float> b) {
  using Bits = Ints<Simd<float>>;
  return std::bit_cast<SimdMask<float>>(std::bit_cast<Bits>(a.values) == std::bit_cast<Bits>(b.values));
}
template <class Arch>
SLOWLIGHT_INLINE Simd<float, Arch> power_of_two(Simd<float, Arch> exponent) {
  const auto biased = truncated(exponent) + Ints<Simd<float, Arch>>(127);
  return Simd<float, Arch>(std::bit_cast<xsimd::batch<float, Arch>>(biased << 23));
}
template <class Arch>
SLOWLIGHT_INLINE Simd<float, Arch> binary_exponent(Simd<float, Arch> value) {
  using Bits = Ints<Simd<float, Arch>>;
  return Simd<float, Arch>(xsimd::to_float((std::bit_cast<Bits>(value.values) >> 23) - Bits(127)));
}

}  // namespace slowlight
