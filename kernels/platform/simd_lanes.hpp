#pragma once

// The vocabulary of lanes.hpp on CPU vectors.

#include <xsimd/xsimd.hpp>

#include "kernels/platform/lanes.hpp"

namespace slowlight {

#ifdef __AVX2__
using SimdArch = xsimd::avx2;  // also on AVX-512 machines: `gather` is tuned for 256 bits
#elif defined(__AVX__)
using SimdArch = xsimd::sse4_2;  // AVX has no wide integers
#else
using SimdArch = xsimd::default_arch;
#endif

template <class T>
using SimdRegister = xsimd::batch<T, SimdArch>;

template <class T>
struct SimdMask {
  xsimd::batch_bool<T, SimdArch> bits;

  friend SLOWLIGHT_INLINE SimdMask operator&&(SimdMask a, SimdMask b) { return {a.bits & b.bits}; }
  friend SLOWLIGHT_INLINE SimdMask operator||(SimdMask a, SimdMask b) { return {a.bits | b.bits}; }
  friend SLOWLIGHT_INLINE SimdMask operator!(SimdMask a) { return {~a.bits}; }
  friend SLOWLIGHT_INLINE bool any(SimdMask a) { return xsimd::any(a.bits); }
};

template <class T>
struct Simd {
  SimdRegister<T> values;

  Simd() = default;
  SLOWLIGHT_INLINE Simd(T value) : values(value) {}  // NOLINT(google-explicit-constructor): scalars mix freely
  SLOWLIGHT_INLINE explicit Simd(SimdRegister<T> all) : values(all) {}

  friend SLOWLIGHT_INLINE Simd operator+(Simd a, Simd b) { return Simd(a.values + b.values); }
  friend SLOWLIGHT_INLINE Simd operator-(Simd a, Simd b) { return Simd(a.values - b.values); }
  friend SLOWLIGHT_INLINE Simd operator*(Simd a, Simd b) { return Simd(a.values * b.values); }
  friend SLOWLIGHT_INLINE Simd operator/(Simd a, Simd b) { return Simd(a.values / b.values); }
  friend SLOWLIGHT_INLINE Simd operator-(Simd a) { return Simd(-a.values); }
  friend SLOWLIGHT_INLINE SimdMask<T> operator<(Simd a, Simd b) { return {a.values < b.values}; }
  friend SLOWLIGHT_INLINE SimdMask<T> operator<=(Simd a, Simd b) { return {a.values <= b.values}; }
  friend SLOWLIGHT_INLINE SimdMask<T> operator>(Simd a, Simd b) { return b < a; }
  friend SLOWLIGHT_INLINE SimdMask<T> operator>=(Simd a, Simd b) { return b <= a; }
  friend SLOWLIGHT_INLINE SimdMask<T> operator==(Simd a, Simd b) { return {a.values == b.values}; }

  friend SLOWLIGHT_INLINE Simd select(SimdMask<T> mask, Simd yes, Simd no) {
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
    if constexpr (std::same_as<T, float>) {
      return Simd(SimdRegister<T>(_mm256_min_ps(a.values, b.values)));
    }
#endif
    return select(a < b, a, b);
  }
  static SLOWLIGHT_INLINE Simd greater(Simd a, Simd b) {
#ifdef __AVX2__
    if constexpr (std::same_as<T, float>) {
      return Simd(SimdRegister<T>(_mm256_max_ps(a.values, b.values)));
    }
#endif
    return select(a > b, a, b);
  }
};

#ifdef __AVX2__
/// Transposes the 4 x 4 matrix in each half of four registers.
SLOWLIGHT_INLINE std::array<Simd<float>, 4> transposed_halves(__m256 a, __m256 b, __m256 c, __m256 d) {
  const __m256 low_ab = _mm256_unpacklo_ps(a, b);
  const __m256 low_cd = _mm256_unpacklo_ps(c, d);
  const __m256 high_ab = _mm256_unpackhi_ps(a, b);
  const __m256 high_cd = _mm256_unpackhi_ps(c, d);
  const auto lanes = [](__m256 values) { return Simd<float>(SimdRegister<float>(values)); };
  return {lanes(_mm256_shuffle_ps(low_ab, low_cd, 0x44)), lanes(_mm256_shuffle_ps(low_ab, low_cd, 0xEE)),
          lanes(_mm256_shuffle_ps(high_ab, high_cd, 0x44)), lanes(_mm256_shuffle_ps(high_ab, high_cd, 0xEE))};
}
#endif

template <class T>
struct LaneTraits<Simd<T>> {
  using Scalar = T;
  using Mask = SimdMask<T>;
  using Bits = SimdRegister<std::uint32_t>;
  static constexpr int kCount = SimdRegister<T>::size;

  static SLOWLIGHT_INLINE Simd<T> load(const T* source) { return Simd<T>(SimdRegister<T>::load_unaligned(source)); }

  template <int Fields, class AddressOfLane>
  static SLOWLIGHT_INLINE std::array<Simd<T>, Fields> gather(const AddressOfLane& address_of_lane) {
    static_assert(Fields % 4 == 0);
    std::array<const float*, kCount> records;
    SLOWLIGHT_UNROLL
    for (int lane = 0; lane < kCount; ++lane) {
      records[lane] = address_of_lane(lane);
    }
    std::array<Simd<T>, Fields> fields;
#ifdef __AVX2__
    // Loads and shuffles are several times faster than hardware gathers.
    SLOWLIGHT_UNROLL
    for (int first = 0; first < Fields; first += 4) {
      const auto row = [&](int lane) { return _mm256_loadu2_m128(records[lane + 4] + first, records[lane] + first); };
      const auto columns = transposed_halves(row(0), row(1), row(2), row(3));
      SLOWLIGHT_UNROLL
      for (int field = 0; field < 4; ++field) {
        fields[first + field] = columns[field];
      }
    }
#else
    for (int field = 0; field < Fields; ++field) {
      fields[field] = from_lanes<Simd<T>>([&](int lane) { return records[lane][field]; });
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
    const auto rows = transposed_halves(fields[first].values, fields[first + 1].values, fields[first + 2].values,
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

SLOWLIGHT_INLINE PerLane<int, Simd<float>> to_ints(Simd<float> value) {
  PerLane<int, Simd<float>> ints;
  xsimd::to_int(value.values).store_unaligned(ints.data());
  return ints;
}
/// Unlike ==, it tells the two zeros apart and finds a NaN equal to itself.
SLOWLIGHT_INLINE SimdMask<float> same_bits(Simd<float> a, Simd<float> b) {
  using Bits = SimdRegister<std::int32_t>;
  return std::bit_cast<SimdMask<float>>(std::bit_cast<Bits>(a.values) == std::bit_cast<Bits>(b.values));
}
SLOWLIGHT_INLINE Simd<float> power_of_two(Simd<float> exponent) {
  const SimdRegister<std::int32_t> biased = xsimd::to_int(exponent.values) + SimdRegister<std::int32_t>(127);
  return Simd<float>(std::bit_cast<SimdRegister<float>>(biased << 23));
}
SLOWLIGHT_INLINE Simd<float> binary_exponent(Simd<float> value) {
  const auto bits = std::bit_cast<SimdRegister<std::int32_t>>(value.values);
  return Simd<float>(xsimd::to_float((bits >> 23) - SimdRegister<std::int32_t>(127)));
}

}  // namespace slowlight
