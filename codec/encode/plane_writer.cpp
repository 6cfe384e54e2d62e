#include "codec/encode/plane_writer.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace slowlight {
namespace {

int symbol_of(std::uint32_t value) {
  if (value < kDirectSymbols) {
    return static_cast<int>(value);
  }
  const int top_bit = static_cast<int>(std::bit_width(value)) - 1;
  return kDirectSymbols + 2 * (top_bit - 4) + static_cast<int>(value >> (top_bit - 1) & 1);
}

}  // namespace

void PlaneWriter::clear() {
  raw_words_.clear();
  token_count_ = pending_bits_ = 0;
  pending_count_ = level_ = 0;
}

void PlaneWriter::add_bits(std::uint32_t value, int count) {
  pending_bits_ |= std::uint64_t{value} << pending_count_;
  for (pending_count_ += count; pending_count_ >= 16; pending_count_ -= 16, pending_bits_ >>= 16) {
    raw_words_.push_back(static_cast<std::uint16_t>(pending_bits_));
  }
}

void PlaneWriter::add_raw_part(int symbol, std::uint32_t value) {
  if (symbol >= kDirectSymbols) {
    add_bits(value - least_value_of(symbol), raw_bit_count(symbol));
  }
}

void PlaneWriter::add_plane(const std::int32_t* cells, const std::uint8_t* exact, int rows) {
  constexpr int kRows = kMostTileCells / kRowCells;
  const int count = rows * kRowCells;
  // These loops vectorize. The few cells with raw bits are mended after them.
  std::array<std::uint8_t, kMostTileCells> symbols{};
  std::array<std::uint8_t, kMostTileCells> classes{};
  std::uint8_t largest = 0;
  for (int cell = 0; cell < count; ++cell) {
    symbols[cell] = static_cast<std::uint8_t>(std::min<std::uint32_t>(zigzag(cells[cell]), kDirectSymbols));
    largest = std::max(largest, symbols[cell]);
  }
  for (int cell = 0; cell < count; ++cell) {
    classes[cell] = static_cast<std::uint8_t>(direct_magnitude_class(symbols[cell]));
  }
  const bool has_raw_bits =
      largest == kDirectSymbols || (exact != nullptr && std::any_of(exact, exact + rows, std::identity()));
  for (int cell = 0; cell < count && has_raw_bits; ++cell) {
    const bool is_exact = exact != nullptr && (exact[cell / kRowCells] >> cell % kRowCells & 1) != 0;
    if (is_exact || symbols[cell] == kDirectSymbols) {
      symbols[cell] = static_cast<std::uint8_t>(is_exact ? kExactSymbol : symbol_of(zigzag(cells[cell])));
      classes[cell] = static_cast<std::uint8_t>(magnitude_class(symbols[cell]));
    }
  }
  const int class_sum = std::accumulate(classes.begin(), classes.end(), 0);
  const int level = class_sum == 0 ? 0 : level_of(class_sum * 1024 / count);
  const std::uint32_t change = zigzag(level - std::exchange(level_, level));
  tokens_.resize(std::max(tokens_.size(), token_count_ + count + rows + 1));
  add_symbol(0, kLevelContext, symbol_of(change));
  add_raw_part(symbol_of(change), change);

  const auto row_classes = std::bit_cast<std::array<std::uint64_t, kRows>>(classes);
  const auto& context_at = context_table()[level];
  for (int row = 0; row < rows && level != 0; ++row) {
    const std::uint64_t sums = neighbour_sums(row_classes.data(), row, level);
    if (level < kSparseLevels) {
      add_symbol(0, row_context(sums, level), row_classes[row] != 0 ? 1 : 0);
    }
    if (level >= kSparseLevels || row_classes[row] != 0) {
      SLOWLIGHT_UNROLL
      for (int column = 0; column < kRowCells; ++column) {
        add_symbol(column % kCoders, context_at[sums >> (8 * column) & 0xFF], symbols[row * kRowCells + column]);
      }
    }
  }
  for (int cell = 0; cell < count && has_raw_bits; ++cell) {
    if (symbols[cell] == kExactSymbol) {
      add_bits(cells[cell], 32);
    } else {
      add_raw_part(symbols[cell], zigzag(cells[cell]));
    }
  }
}

void PlaneWriter::count_symbols(SymbolCounts& counts) const {
  for (const std::uint16_t token : std::span(tokens_).first(token_count_)) {
    ++counts[token / kCoders];
  }
}

std::vector<std::uint32_t> PlaneWriter::coding_table(const SymbolFrequencies& frequencies) {
  std::vector<std::uint32_t> table(kTableEntries);
  std::uint32_t start = 0;
  for (std::size_t entry = 0; entry < kTableEntries; ++entry) {
    start = entry % kSymbols == 0 ? 0 : start;
    table[entry] = start | std::uint32_t{frequencies[entry]} << 16;
    start += frequencies[entry];
  }
  return table;
}

Unit PlaneWriter::encode(const std::vector<std::uint32_t>& coding_table) const {
  // rANS is a stack, so its words are written backwards.
  Unit words(token_count_ + kLeastStreamWords + 1);
  std::size_t first = words.size();
  std::array<std::uint32_t, kCoders> states{};
  states.fill(kLeastCoderState);
  for (std::size_t token = token_count_; token-- > 0;) {
    const std::uint32_t entry = coding_table[tokens_[token] / kCoders];
    const std::uint32_t frequency = entry >> 16;
    std::uint32_t state = states[tokens_[token] % kCoders];
    const std::uint32_t is_full = state >> (32 - kProbabilityBits) >= frequency ? 1 : 0;
    words[first - 1] = static_cast<std::uint16_t>(state);
    first -= is_full;
    state >>= 16 * is_full;
    states[tokens_[token] % kCoders] = (state / frequency << kProbabilityBits) + state % frequency + (entry & 0xFFFF);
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
