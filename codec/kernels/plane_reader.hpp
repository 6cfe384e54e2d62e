#pragma once

#include "codec/kernels/symbols.hpp"

namespace slowlight {

/// A stream's place among the 16-bit words of the loaded units. It has at least kLeastStreamWords.
struct StreamSpan {
  std::uint32_t begin, end;
};

/// Decodes planes of integers from interleaved rANS coders (Duda 2013, arXiv:1311.2540). Raw bits are packed
/// apart, from the end of the stream backwards. Whatever the words hold,
/// it reads none outside its stream.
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

  /// Calls `number(cell, value)` or `exact(cell, bits)` for each cell.
  template <class Number, class Exact>
  SLOWLIGHT_INLINE void read_plane(int rows, const Number& number, const Exact& exact) {
    const int change = next_symbol<true>(states_[0], kLevelContext).symbol;
    const auto step = static_cast<std::uint32_t>(unzigzag(value_of(std::min(change, kExactSymbol - 1))));
    level_ = static_cast<int>(std::min(static_cast<std::uint32_t>(level_) + step, std::uint32_t{kLevels - 1}));
    if (level_ == 0) {
      for (int cell = 0; cell < rows * kRowCells; ++cell) {
        number(cell, 0);
      }
      return;
    }
    std::array<std::uint64_t, kMostTileCells / kRowCells> row_classes;
    for (int row = 0; row < rows; ++row) {
      const std::uint64_t sums = neighbour_sums(row_classes.data(), row, level_);
      if (level_ >= kSparseLevels) {
        row_classes[row] = read_row<false>(row * kRowCells, sums, number, exact);
      } else if (next_symbol<true>(states_[0], row_context(sums, level_)).symbol != 0) {
        row_classes[row] = read_row<true>(row * kRowCells, sums, number, exact);
      } else {
        row_classes[row] = 0;
        SLOWLIGHT_UNROLL
        for (int column = 0; column < kRowCells; ++column) {
          number(row * kRowCells + column, 0);
        }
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
  struct Decoded {
    int symbol;
    std::uint32_t magnitude_class;
  };

  /// In a sparse plane a coder drains so rarely that a branch is cheapest. In a dense one it could not be predicted.
  template <bool IsSparse>
  SLOWLIGHT_INLINE Decoded next_symbol(std::uint32_t& state, int context) {
    const std::uint32_t slot = state & (kProbabilitySlots - 1);
    const int symbol = tables_.symbol_at[context][slot];
    const std::uint32_t entry = tables_.entries[context][symbol];
    state = (entry >> 12 & 0x1FFF) * (state >> kProbabilityBits) + slot - (entry & 0xFFF);
    const std::uint32_t is_low = state < kLeastCoderState ? 1 : 0;
    if (!IsSparse || __builtin_expect(is_low, 0)) {
      state = state << (16 * is_low) | (words_[std::min(next_, last_)] & (0U - is_low));
      next_ += is_low;
    }
    return {symbol, entry >> 25};
  }

  /// Returns the magnitude classes of the row's cells.
  template <bool IsSparse, class Number, class Exact>
  SLOWLIGHT_INLINE std::uint64_t read_row(int first_cell, std::uint64_t sums, const Number& number,
                                          const Exact& exact) {
    const auto& context_at = tables_.context_at[level_];
    std::uint64_t classes = 0;
    SLOWLIGHT_UNROLL
    for (int column = 0; column < kRowCells; ++column) {
      const auto [symbol, magnitude] =
          next_symbol<IsSparse>(states_[column % kCoders], context_at[sums >> (8 * column) & 0xFF]);
      classes |= std::uint64_t{magnitude} << (8 * column);
      if (symbol < kDirectSymbols) [[likely]] {
        number(first_cell + column, unzigzag(symbol));
      } else if (symbol == kExactSymbol) {
        exact(first_cell + column, bits(32));
      } else {
        number(first_cell + column, unzigzag(value_of(symbol)));
      }
    }
    return classes;
  }

  SLOWLIGHT_INLINE std::uint32_t value_of(int symbol) {
    return symbol < kDirectSymbols ? symbol : least_value_of(symbol) + bits(raw_bit_count(symbol));
  }

  const DecodingTables& tables_;
  const std::uint16_t* words_;
  std::uint32_t next_, last_;
  std::uint32_t raw_bits_read_ = 0;
  std::array<std::uint32_t, kCoders> states_{};
  int level_ = 0;
};

}  // namespace slowlight
