#pragma once

// The inverse of kernels/archive/plane_reader.hpp.

#include "codec/archive/symbol_tables.hpp"
#include "codec/archive/unit_file.hpp"

namespace slowlight {

/// Turns planes of integers into the symbols and raw bits of one stream, which can then be counted or coded.
class PlaneWriter {
 public:
  void clear();
  /// At most 16.
  void add_bits(std::uint32_t value, int count) { add_bits(0, value, count); }
  /// A cell whose bit in `exact` is set holds the bits of its value. `exact` may be null.
  void add_plane(const std::int32_t* cells, const std::uint8_t* exact, int rows);

  void count_symbols(SymbolCounts& counts) const;
  Unit encode(const std::vector<std::uint32_t>& coding_table) const;

  /// start | frequency << 16, for [context][symbol]
  static std::vector<std::uint32_t> coding_table(const SymbolFrequencies& frequencies);

 private:
  struct Token {
    std::uint16_t value;  ///< raw bits, or the symbol's place in the tables
    std::uint8_t raw_bits;
    std::uint8_t coder;
  };

  void add_bits(int coder, std::uint32_t value, int count);
  void add_raw_part(int coder, int symbol, std::uint32_t value);

  std::vector<Token> tokens_;
  int level_ = 0;
};

}  // namespace slowlight
