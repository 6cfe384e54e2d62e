#pragma once

#include "kernels/archive/symbols.hpp"

namespace slowlight {

/// A stream's place among the 16-bit words of the loaded units. It has at least four.
struct StreamSpan {
  std::uint32_t begin, end;
};

/// Decodes planes of integers from two interleaved rANS coders (Duda 2013, arXiv:1311.2540). Whatever the words hold,
/// it reads none outside its stream.
class PlaneReader {
 public:
  SLOWLIGHT_INLINE PlaneReader(const DecodingTables& tables, const std::uint16_t* words, StreamSpan span)
      : tables_(tables),
        words_(words),
        next_(span.begin + 4),
        last_(span.end - 1),
        even_(words[span.begin] | std::uint32_t{words[span.begin + 1]} << 16),
        odd_(words[span.begin + 2] | std::uint32_t{words[span.begin + 3]} << 16) {}

  /// At most 16.
  SLOWLIGHT_INLINE std::uint32_t bits(int count) { return bits(even_, count); }

  /// Calls `number(cell, value)` or `exact(cell, bits)` for each cell. Returns false, and calls neither, if all are
  /// zero.
  template <class Number, class Exact>
  SLOWLIGHT_INLINE bool read_plane(int rows, const Number& number, const Exact& exact) {
    std::uint32_t unused_class = 0;
    const int change = next_symbol(even_, kLevelContext, unused_class);
    const auto step = static_cast<std::uint32_t>(unzigzag(value_of(even_, std::min(change, kExactSymbol - 1))));
    level_ = static_cast<int>(std::min(static_cast<std::uint32_t>(level_) + step, std::uint32_t{kContexts - 1}));
    if (level_ == 0) {
      return false;
    }
    const auto& context_at = tables_.context_at[level_];
    std::array<std::uint64_t, kMostTileCells / kRowCells> row_classes;
    for (int row = 0; row < rows; ++row) {
      const std::uint64_t sums = neighbour_sums(row_classes.data(), row, level_);
      std::uint64_t classes = 0;
      SLOWLIGHT_UNROLL
      for (int column = 0; column < kRowCells; ++column) {
        std::uint32_t& state = column % 2 == 0 ? even_ : odd_;
        std::uint32_t magnitude = 0;
        const int symbol = next_symbol(state, context_at[sums >> (8 * column) & 0xFF], magnitude);
        classes |= std::uint64_t{magnitude} << (8 * column);
        if (symbol < kDirectSymbols) [[likely]] {
          number(row * kRowCells + column, unzigzag(symbol));
        } else if (symbol == kExactSymbol) {
          exact(row * kRowCells + column, long_bits(state, 32));
        } else {
          number(row * kRowCells + column, unzigzag(value_of(state, symbol)));
        }
      }
      row_classes[row] = classes;
    }
    return true;
  }

  /// Whether the stream ended where and as its encoder began.
  SLOWLIGHT_INLINE bool ended_cleanly() const {
    return next_ == last_ + 1 && even_ == kLeastCoderState && odd_ == kLeastCoderState;
  }

 private:
  SLOWLIGHT_INLINE void refill(std::uint32_t& state) {
    const std::uint32_t needs = state < kLeastCoderState ? 1 : 0;
    const std::uint32_t filled = state << 16 | words_[std::min(next_, last_)];
    state = needs != 0 ? filled : state;
    next_ += needs;
  }

  SLOWLIGHT_INLINE int next_symbol(std::uint32_t& state, int context, std::uint32_t& magnitude) {
    const std::uint32_t slot = state & (kProbabilitySlots - 1);
    const int symbol = tables_.symbol_at[context][slot];
    const std::uint32_t entry = tables_.entries[context][symbol];
    state = (entry >> 12 & 0x1FFF) * (state >> kProbabilityBits) + slot - (entry & 0xFFF);
    magnitude = entry >> 25;
    refill(state);
    return symbol;
  }

  SLOWLIGHT_INLINE std::uint32_t bits(std::uint32_t& state, int count) {
    const std::uint32_t value = state & ((1U << count) - 1);
    state >>= count;
    refill(state);
    return value;
  }

  SLOWLIGHT_INLINE std::uint32_t long_bits(std::uint32_t& state, int count) {
    const std::uint32_t low = bits(state, std::min(count, 16));
    return count > 16 ? low | bits(state, count - 16) << 16 : low;
  }

  SLOWLIGHT_INLINE std::uint32_t value_of(std::uint32_t& state, int symbol) {
    return symbol < kDirectSymbols ? symbol : least_value_of(symbol) + long_bits(state, raw_bit_count(symbol));
  }

  const DecodingTables& tables_;
  const std::uint16_t* words_;
  std::uint32_t next_, last_;
  std::uint32_t even_, odd_;
  int level_ = 0;
};

}  // namespace slowlight
