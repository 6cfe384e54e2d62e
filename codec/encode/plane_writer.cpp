#include "codec/encode/plane_writer.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <ranges>
#include <utility>

namespace slowlight {
namespace {

constexpr int kMostRows = kMostTileCells / kRowCells;
/// Multiplying by a reciprocal of this many bits divides any state of the coder exactly, and cannot overflow.
constexpr int kReciprocalBits = 32 + kProbabilityBits;

/// Without branches, so that loops over it vectorize.
SLOWLIGHT_INLINE int symbol_of(std::uint32_t value) {
  // A float's exponent and first bit are those of the symbol. The bit after them is cleared, so rounding cannot carry.
  const auto half = static_cast<std::int32_t>(value >> 1 & ~(value >> 3));
  const int large = (std::bit_cast<std::int32_t>(static_cast<float>(half)) >> 22) - 2 * (127 + 3) + kDirectSymbols;
  const int is_direct = -static_cast<int>(value < kDirectSymbols);
  return (static_cast<int>(value) & is_direct) | (large & ~is_direct);
}

std::uint16_t token_of(int coder, int context, int symbol) {
  return static_cast<std::uint16_t>((context * kSymbols + symbol) * kCoders + coder);
}

/// A bit for each of a row's symbols that is followed by raw bits.
std::uint64_t cells_with_raw_bits(const std::uint8_t* symbols) {
  std::uint64_t row = 0;
  std::memcpy(&row, symbols, sizeof(row));
  return ((row + (128 - kDirectSymbols) * kEachByte) >> 7 & kEachByte) * 0x0102040810204080 >> 56;
}

}  // namespace

struct PlaneWriter::PlaneSymbols {
  std::array<std::uint32_t, kMostTileCells> values;  ///< zigzagged, unless they are exact
  std::array<std::uint8_t, kMostTileCells> symbols{}, classes{};
};

void PlaneWriter::clear() {
  tokens_.clear();
  raw_words_.clear();
  pending_bits_ = 0;
  pending_count_ = level_ = 0;
}

void PlaneWriter::add_bits(std::uint32_t value, int count) {
  pending_bits_ |= std::uint64_t{value} << pending_count_;
  for (pending_count_ += count; pending_count_ >= 16; pending_count_ -= 16, pending_bits_ >>= 16) {
    raw_words_.push_back(static_cast<std::uint16_t>(pending_bits_));
  }
}

void PlaneWriter::add_plane(const std::int32_t* cells, const std::uint8_t* exact, int rows) {
  const int count = rows * kRowCells;
  PlaneSymbols plane;
  std::uint32_t all_bits = 0;
  for (int cell = 0; cell < count; ++cell) {
    plane.values[cell] = zigzag(cells[cell]);
    plane.symbols[cell] = static_cast<std::uint8_t>(symbol_of(plane.values[cell]));
    all_bits |= plane.values[cell];
  }
  const bool has_exact = exact != nullptr && std::accumulate(exact, exact + rows, std::uint8_t{0}, std::bit_or()) != 0;
  for (int row = 0; row < rows && has_exact; ++row) {
    for (unsigned bits = exact[row]; bits != 0; bits &= bits - 1) {
      const int cell = row * kRowCells + std::countr_zero(bits);
      plane.values[cell] = cells[cell];
      plane.symbols[cell] = kExactSymbol;
    }
  }
  std::uint16_t class_sum = 0;
  for (int cell = 0; cell < count; ++cell) {
    plane.classes[cell] = static_cast<std::uint8_t>(magnitude_class(plane.symbols[cell]));
    class_sum += plane.classes[cell];
  }

  const int level = class_sum == 0 ? 0 : level_of(class_sum * 1024 / count);
  const std::uint32_t change = zigzag(level - std::exchange(level_, level));
  const int symbol = symbol_of(change);
  tokens_.push_back(token_of(0, kLevelContext, symbol));
  if (symbol >= kDirectSymbols) {
    add_bits(change - least_value_of(symbol), raw_bit_count(symbol));
  }
  if (level > 0) {
    add_rows(plane, rows);
  }
  if (has_exact || all_bits >= kDirectSymbols) {
    add_raw_parts(plane, rows);
  }
}

void PlaneWriter::add_rows(const PlaneSymbols& plane, int rows) {
  struct CodedRow {
    std::uint64_t sums;
    int first_cell, first_token;
  };
  const auto row_classes = std::bit_cast<std::array<std::uint64_t, kMostRows>>(plane.classes);
  std::array<std::uint16_t, kMostTileCells + kMostRows> tokens;
  std::array<CodedRow, kMostRows> coded;
  int token_count = 0;
  int coded_count = 0;
  // The rows to be coded are listed first, since a branch on each would be mispredicted.
  for (int row = 0; row < rows; ++row) {
    const std::uint64_t sums = neighbour_sums(row_classes.data(), row, level_);
    int is_coded = 1;
    if (level_ < kSparseLevels) {
      is_coded = row_classes[row] != 0 ? 1 : 0;
      tokens[token_count++] = token_of(0, row_context(sums, level_), is_coded);
    }
    coded[coded_count] = {sums, row * kRowCells, token_count};
    coded_count += is_coded;
    token_count += is_coded * kRowCells;
  }
  const auto& context_at = context_table()[level_];
  for (const CodedRow& row : std::span(coded).first(coded_count)) {
    const std::uint8_t* symbols = &plane.symbols[row.first_cell];
    std::uint16_t* target = &tokens[row.first_token];
    SLOWLIGHT_UNROLL
    for (int column = 0; column < kRowCells; ++column) {
      target[column] = token_of(column % kCoders, context_at[row.sums >> (8 * column) & 0xFF], symbols[column]);
    }
  }
  tokens_.insert(tokens_.end(), tokens.begin(), tokens.begin() + token_count);
}

void PlaneWriter::add_raw_parts(const PlaneSymbols& plane, int rows) {
  std::array<std::uint16_t, 2 * kMostTileCells + 4> words;
  std::uint16_t* next = words.data();
  std::uint64_t pending = pending_bits_;
  unsigned count = pending_count_;
  for (int first = 0; first < rows * kRowCells; first += kSheetCells) {
    std::uint64_t cells = 0;
    for (int cell = 0; cell < kSheetCells; cell += kRowCells) {
      cells |= cells_with_raw_bits(&plane.symbols[first + cell]) << cell;
    }
    for (; cells != 0; cells &= cells - 1) {
      const int cell = first + std::countr_zero(cells);
      const int bits = plane.symbols[cell] == kExactSymbol ? 32 : raw_bit_count(plane.symbols[cell]);
      pending |= (plane.values[cell] & ((std::uint64_t{1} << bits) - 1)) << count;
      count += bits;
      std::memcpy(next, &pending, sizeof(pending));
      next += count / 16;
      pending >>= count / 16 * 16;
      count %= 16;
    }
  }
  raw_words_.insert(raw_words_.end(), words.data(), next);
  pending_bits_ = pending;
  pending_count_ = static_cast<int>(count);
}

void PlaneWriter::count_symbols(SymbolCounts& counts) const {
  for (const std::uint16_t token : tokens_) {
    ++counts[token / kCoders];
  }
}

CodingTable PlaneWriter::coding_table(const SymbolFrequencies& frequencies) {
  CodingTable table(kTableEntries);
  std::uint32_t start = 0;
  for (std::size_t entry = 0; entry < kTableEntries; ++entry) {
    start = entry % kSymbols == 0 ? 0 : start;
    if (const std::uint64_t frequency = frequencies[entry]; frequency > 0) {
      table[entry] = {((std::uint64_t{1} << kReciprocalBits) + frequency - 1) / frequency,
                      static_cast<std::uint32_t>((frequency << (32 - kProbabilityBits)) - 1),
                      static_cast<std::uint16_t>(start), static_cast<std::uint16_t>(kProbabilitySlots - frequency)};
      start += frequency;
    }
  }
  return table;
}

Unit PlaneWriter::encode(const CodingTable& coding_table) const {
  // rANS is a stack, so its words are written backwards.
  Unit words(tokens_.size() + kLeastStreamWords + 1);
  std::size_t first = words.size();
  std::array<std::uint32_t, kCoders> states{};
  states.fill(kLeastCoderState);
  for (const unsigned token : std::views::reverse(tokens_)) {
    const SymbolCode& code = coding_table[token / kCoders];
    std::uint32_t state = states[token % kCoders];
    const std::uint32_t is_full = state > code.most_state ? 1 : 0;
    words[first - 1] = static_cast<std::uint16_t>(state);
    first -= is_full;
    state >>= 16 * is_full;
    const auto quotient = static_cast<std::uint32_t>(state * code.reciprocal >> kReciprocalBits);
    states[token % kCoders] = state + code.start + quotient * code.other_slots;
  }
  for (int coder = kCoders - 1; coder >= 0; --coder) {
    words[--first] = static_cast<std::uint16_t>(states[coder] >> 16);
    words[--first] = static_cast<std::uint16_t>(states[coder]);
  }
  Unit stream(words.begin() + static_cast<std::ptrdiff_t>(first), words.end());
  if (pending_count_ > 0) {
    stream.push_back(static_cast<std::uint16_t>(pending_bits_));
  }
  stream.insert(stream.end(), raw_words_.rbegin(), raw_words_.rend());
  return stream;
}

}  // namespace slowlight
