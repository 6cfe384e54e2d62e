#pragma once

// The inverse of codec/kernels/plane_reader.hpp.

#include "codec/format/symbol_tables.hpp"
#include "codec/format/unit_file.hpp"

namespace slowlight {

/// Turns planes of integers into the symbols and raw bits of one stream, which can then be counted or coded.
class PlaneWriter {
 public:
  void clear();
  /// At most 32.
  void add_bits(std::uint32_t value, int count);
  /// A cell whose bit in `exact` is set holds the bits of its value. `exact` may be null.
  void add_plane(const std::int32_t* cells, const std::uint8_t* exact, int rows);

  void count_symbols(SymbolCounts& counts) const;
  Unit encode(const std::vector<std::uint32_t>& coding_table) const;

  /// start | frequency << 16, for [context][symbol]
  static std::vector<std::uint32_t> coding_table(const SymbolFrequencies& frequencies);

 private:
  void add_symbol(int coder, int context, int symbol) {
    tokens_[token_count_++] = static_cast<std::uint16_t>((context * kSymbols + symbol) * kCoders + coder);
  }
  void add_raw_part(int symbol, std::uint32_t value);

  std::vector<std::uint16_t> tokens_;  ///< a place in the tables, and a coder
  std::size_t token_count_ = 0;
  Unit raw_words_;
  std::uint64_t pending_bits_ = 0;
  int pending_count_ = 0;
  int level_ = 0;
};

}  // namespace slowlight
