#pragma once

#if defined(__AVX2__) && !defined(__CUDACC__)
#include <immintrin.h>
#endif

#include "codec/kernels/symbols.hpp"

namespace slowlight {

/// A stream's place among the 16-bit words of the loaded units. It has at least kLeastStreamWords.
struct StreamSpan {
  std::uint32_t begin, end;
};

/// A reader may look this far past the end of its stream. What lies there cannot make a stream end cleanly.
inline constexpr int kLookaheadWords = 16;

/// How a plane's floats hold the numbers.
enum class Held : std::uint8_t { kAsValues, kAsBits };

/// Decodes planes of integers from interleaved rANS coders (Duda 2013, arXiv:1311.2540). Raw bits are packed
/// apart, from the end of the stream backwards.
class PlaneReader {
 public:
  SLOWLIGHT_INLINE PlaneReader(const DecodingTables& tables, const std::uint16_t* words, StreamSpan span)
      : tables_(tables), words_(words + span.begin), next_(kLeastStreamWords), last_(span.end - span.begin - 1) {
    SLOWLIGHT_UNROLL
    for (int coder = 0; coder < kCoders; ++coder) {
      states_[coder] = words_[2 * coder] | std::uint32_t{words_[2 * coder + 1]} << 16;
    }
  }

  /// At most 32.
  SLOWLIGHT_INLINE std::uint32_t bits(int count) {
    const std::uint16_t* word = words_ + last_ - std::min(raw_bits_read_ / 16, last_ - 2);
    const std::uint64_t window = word[0] | std::uint64_t{word[-1]} << 16 | std::uint64_t{word[-2]} << 32;
    const std::uint64_t value = window >> raw_bits_read_ % 16 & ((std::uint64_t{1} << count) - 1);
    raw_bits_read_ += count;
    return static_cast<std::uint32_t>(value);
  }

  /// `plane` is aligned to 16 bytes. An exact cell always holds bits, and has its bit set in `exact`, if that is not
  /// null.
  template <Held How>
  SLOWLIGHT_INLINE void read_plane(int rows, float* plane, std::uint8_t* exact) {
    for (int row = 0; exact != nullptr && row < rows; ++row) {
      exact[row] = 0;
    }
    limit_overrun();
    const int change = next_symbol(states_[0], next_, kLevelContext);
    const auto step = static_cast<std::uint32_t>(unzigzag(value_of(std::min(change, kExactSymbol - 1))));
    level_ = static_cast<int>(std::min(static_cast<std::uint32_t>(level_) + step, std::uint32_t{kLevels - 1}));
    if (level_ == 0) {
      for (int row = 0; row < rows; ++row) {
        put_row({}, plane + row * kRowCells);
      }
      return;
    }
    std::array<std::uint64_t, kMostTileCells / kRowCells> row_classes;
    for (int row = 0; row < rows; ++row) {
      limit_overrun();
      const std::uint64_t sums = neighbour_sums(row_classes.data(), row, level_);
      if (level_ < kSparseLevels && next_symbol(states_[0], next_, row_context(sums, level_)) == 0) {
        row_classes[row] = 0;
        put_row({}, plane + row * kRowCells);
        continue;
      }
      const std::uint64_t symbols = read_symbols(sums);
      if ((symbols & ~((kDirectSymbols - 1) * kEachByte)) == 0) {
        row_classes[row] = direct_magnitude_classes(symbols);
        put_direct_numbers<How>(symbols, plane + row * kRowCells);
      } else {
        row_classes[row] =
            put_any_numbers<How>(symbols, plane + row * kRowCells, exact != nullptr ? exact + row : nullptr);
      }
    }
  }

  /// Whether the stream ended where and as its encoder began.
  SLOWLIGHT_INLINE bool ended_cleanly() const {
    bool is_clean = next_ + (raw_bits_read_ + 15) / 16 == last_ + 1;
    SLOWLIGHT_UNROLL
    for (int coder = 0; coder < kCoders; ++coder) {
      is_clean = is_clean && states_[coder] == kLeastCoderState;
    }
    return is_clean;
  }

 private:
  /// Once a row, which spares each symbol a check.
  SLOWLIGHT_INLINE void limit_overrun() { next_ = std::min<std::size_t>(next_, last_ + 2); }

  SLOWLIGHT_INLINE int next_symbol(std::uint32_t& state, std::size_t& next, int context) const {
    const DecodingTables::Context& table = tables_.contexts[context];
    const std::uint32_t slot = state & (kProbabilitySlots - 1);
    std::size_t symbol = table.symbol_at[slot / DecodingTables::kSlotsInRun];
    DecodingTables::Range range = table.ranges[symbol];
    while (__builtin_expect(slot - range.start >= range.frequency, 0)) {
      range = table.ranges[++symbol];
    }
    state = range.frequency * (state >> kProbabilityBits) + (slot - range.start);
    refill_if_low(state, words_[next], next);
    return static_cast<int>(symbol);
  }

  static SLOWLIGHT_INLINE void refill_if_low(std::uint32_t& state, std::uint32_t word, std::size_t& next) {
    const std::uint32_t refilled = state << 16 | word;
#if defined(__x86_64__) && !defined(__CUDACC__)
    // GCC makes a branch of the plain form, which cannot be predicted.
    asm("cmp %[least], %[state]; cmovb %[refilled], %[state]; adc $0, %[next]"
        : [state] "+r"(state), [next] "+r"(next)
        : [refilled] "r"(refilled), [least] "i"(kLeastCoderState)
        : "cc");
#else
    next += state < kLeastCoderState ? 1 : 0;
    state = state < kLeastCoderState ? refilled : state;
#endif
  }

  SLOWLIGHT_INLINE std::uint64_t read_symbols(std::uint64_t sums) {
    const auto& context_at = tables_.context_at[level_];
    std::uint64_t symbols = 0;
    std::size_t next = next_;  // in a register
    SLOWLIGHT_UNROLL
    for (int column = 0; column < kRowCells; ++column) {
      const std::uint64_t symbol =
          next_symbol(states_[column % kCoders], next, context_at[sums >> (8 * column) & 0xFF]);
      symbols |= symbol << (8 * column);
    }
    next_ = next;
    return symbols;
  }

  template <Held How>
  static SLOWLIGHT_INLINE float as_held(std::int32_t number) {
    return How == Held::kAsBits ? std::bit_cast<float>(number) : static_cast<float>(number);
  }

  static SLOWLIGHT_INLINE void put_row(const std::array<float, kRowCells>& values, float* target) {
    scatter(values, [&](int /*lane*/) { return target; });
  }

  template <Held How>
  static SLOWLIGHT_INLINE void put_direct_numbers(std::uint64_t symbols, float* target) {
    const std::uint64_t signed_bytes = (symbols >> 1 & 0x07 * kEachByte) ^ (symbols & kEachByte) * 0xFF;  // unzigzag
#if defined(__AVX2__) && !defined(__CUDACC__)
    const __m256i numbers = _mm256_cvtepi8_epi32(_mm_cvtsi64_si128(static_cast<std::int64_t>(signed_bytes)));
    _mm256_storeu_ps(target, How == Held::kAsBits ? _mm256_castsi256_ps(numbers) : _mm256_cvtepi32_ps(numbers));
#else
    std::array<float, kRowCells> values;
    SLOWLIGHT_UNROLL
    for (int column = 0; column < kRowCells; ++column) {
      values[column] = as_held<How>(static_cast<std::int8_t>(signed_bytes >> (8 * column)));
    }
    put_row(values, target);
#endif
  }

  /// For a row that has large or exact values. Returns its magnitude classes.
  template <Held How>
  SLOWLIGHT_INLINE std::uint64_t put_any_numbers(std::uint64_t symbols, float* target, std::uint8_t* exact) {
    std::array<float, kRowCells> values;
    std::uint64_t classes = 0;
    SLOWLIGHT_UNROLL
    for (int column = 0; column < kRowCells; ++column) {
      const auto symbol = static_cast<int>(symbols >> (8 * column) & 0xFF);
      classes |= static_cast<std::uint64_t>(magnitude_class(symbol)) << (8 * column);
      values[column] =
          symbol == kExactSymbol ? std::bit_cast<float>(bits(32)) : as_held<How>(unzigzag(value_of(symbol)));
      if (symbol == kExactSymbol && exact != nullptr) {
        *exact |= 1U << column;
      }
    }
    put_row(values, target);
    return classes;
  }

  SLOWLIGHT_INLINE std::uint32_t value_of(int symbol) {
    return symbol < kDirectSymbols ? symbol : least_value_of(symbol) + bits(raw_bit_count(symbol));
  }

  const DecodingTables& tables_;
  const std::uint16_t* words_;
  std::size_t next_;
  std::uint32_t last_;
  std::uint32_t raw_bits_read_ = 0;
  std::array<std::uint32_t, kCoders> states_{};
  int level_ = 0;
};

}  // namespace slowlight
