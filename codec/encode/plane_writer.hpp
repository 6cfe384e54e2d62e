#pragma once

// The inverse of codec/kernels/plane_reader.hpp.

#include "codec/format/symbol_tables.hpp"
#include "codec/format/unit_file.hpp"

namespace slowlight {

/// How rANS codes one symbol in one context.
struct SymbolCode {
  std::uint64_t reciprocal;  ///< of the frequency
  std::uint32_t most_state;  ///< that can take the symbol without first giving off a word
  std::uint16_t start, other_slots;
};
/// [context][symbol]
using CodingTable = std::vector<SymbolCode>;

/// Turns planes of integers into the symbols and raw bits of one stream, which can then be counted or coded.
class PlaneWriter {
 public:
  void clear();
  /// At most 32.
  void add_bits(std::uint32_t value, int count);
  /// A cell whose bit in `exact` is set holds the bits of its value. `exact` may be null.
  void add_plane(const std::int32_t* cells, const std::uint8_t* exact, int rows);

  void count_symbols(SymbolCounts& counts) const;
  Unit encode(const CodingTable& coding_table) const;
  /// What a copy takes.
  std::size_t bytes() const { return sizeof(*this) + 2 * (tokens_.size() + raw_words_.size()); }

  static CodingTable coding_table(const SymbolFrequencies& frequencies);

 private:
  struct PlaneSymbols;

  void add_rows(const PlaneSymbols& plane, int rows);
  void add_raw_parts(const PlaneSymbols& plane, int rows);

  std::vector<std::uint16_t> tokens_;  ///< a place in the tables, and a coder
  Unit raw_words_;
  std::uint64_t pending_bits_ = 0;
  int pending_count_ = 0;
  int level_ = 0;
};

}  // namespace slowlight
