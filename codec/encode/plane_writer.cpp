#include "codec/encode/plane_writer.hpp"

namespace slowlight {
namespace {

int symbol_of(std::uint32_t value) {
  if (value < kDirectSymbols) {
    return static_cast<int>(value);
  }
  const int top_bit = static_cast<int>(std::bit_width(value)) - 1;
  return kDirectSymbols + 2 * (top_bit - 4) + static_cast<int>(value >> (top_bit - 1) & 1);
}

constexpr auto kClassOfSymbol = [] {
  std::array<std::uint8_t, kSymbols> classes{};
  for (int symbol = 0; symbol < kSymbols; ++symbol) {
    classes[symbol] = static_cast<std::uint8_t>(magnitude_class(symbol));
  }
  return classes;
}();

}  // namespace

void PlaneWriter::clear() {
  tokens_.clear();
  level_ = 0;
}

void PlaneWriter::add_bits(int coder, std::uint32_t value, int count) {
  tokens_.push_back(
      {static_cast<std::uint16_t>(value), static_cast<std::uint8_t>(count), static_cast<std::uint8_t>(coder)});
}

void PlaneWriter::add_raw_part(int coder, int symbol, std::uint32_t value) {
  const int count = symbol == kExactSymbol ? 32 : raw_bit_count(symbol);
  const std::uint32_t rest = symbol == kExactSymbol ? value : value - least_value_of(symbol);
  add_bits(coder, rest & 0xFFFF, std::min(count, 16));
  if (count > 16) {
    add_bits(coder, rest >> 16, count - 16);
  }
}

void PlaneWriter::add_plane(const std::int32_t* cells, const std::uint8_t* exact, int rows) {
  constexpr int kRows = kMostTileCells / kRowCells;
  std::array<std::uint8_t, kMostTileCells> symbols{};
  std::array<std::uint64_t, kRows> row_classes{};
  std::array<bool, kRows> has_raw_bits{};
  int class_sum = 0;
  for (int row = 0; row < rows; ++row) {
    const unsigned exact_bits = exact != nullptr ? exact[row] : 0;
    std::int32_t any_bits = 0;
    for (int column = 0; column < kRowCells; ++column) {
      any_bits |= cells[row * kRowCells + column];
    }
    for (int column = 0; column < kRowCells && (any_bits != 0 || exact_bits != 0); ++column) {
      const int cell = row * kRowCells + column;
      const int symbol = (exact_bits >> column & 1) != 0 ? kExactSymbol : symbol_of(zigzag(cells[cell]));
      symbols[cell] = static_cast<std::uint8_t>(symbol);
      row_classes[row] |= std::uint64_t{kClassOfSymbol[symbol]} << (8 * column);
      class_sum += kClassOfSymbol[symbol];
      has_raw_bits[row] = has_raw_bits[row] || symbol >= kDirectSymbols;
    }
  }
  const int level = class_sum == 0 ? 0 : level_of(class_sum * 1024 / (rows * kRowCells));
  const std::uint32_t change = zigzag(level - std::exchange(level_, level));
  tokens_.push_back({static_cast<std::uint16_t>(kLevelContext * kSymbols + symbol_of(change)), 0, 0});
  if (change >= kDirectSymbols) {
    add_raw_part(0, symbol_of(change), change);
  }

  const auto& context_at = context_table()[level];
  for (int row = 0; row < rows && level != 0; ++row) {
    const std::uint64_t sums = neighbour_sums(row_classes.data(), row, level);
    std::array<Token, kRowCells> tokens{};
    for (int column = 0; column < kRowCells; ++column) {
      tokens[column] = {static_cast<std::uint16_t>(context_at[sums >> (8 * column) & 0xFF] * kSymbols +
                                                   symbols[row * kRowCells + column]),
                        0, static_cast<std::uint8_t>(column % 2)};
    }
    if (!has_raw_bits[row]) {
      tokens_.insert(tokens_.end(), tokens.begin(), tokens.end());
      continue;
    }
    for (int column = 0; column < kRowCells; ++column) {
      const int cell = row * kRowCells + column;
      tokens_.push_back(tokens[column]);
      if (symbols[cell] >= kDirectSymbols) {
        add_raw_part(column % 2, symbols[cell],
                     symbols[cell] == kExactSymbol ? static_cast<std::uint32_t>(cells[cell]) : zigzag(cells[cell]));
      }
    }
  }
}

void PlaneWriter::count_symbols(SymbolCounts& counts) const {
  for (const Token& token : tokens_) {
    if (token.raw_bits == 0) {
      ++counts[token.value];
    }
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
  // rANS is a stack, so the stream is written backwards.
  Unit words(tokens_.size() + 5);
  std::size_t first = words.size();
  std::array<std::uint32_t, 2> states{kLeastCoderState, kLeastCoderState};
  for (auto token = tokens_.rbegin(); token != tokens_.rend(); ++token) {
    std::uint32_t state = states[token->coder];
    const auto make_room = [&](bool is_full) {
      words[first - 1] = static_cast<std::uint16_t>(state);
      first -= is_full ? 1 : 0;
      state = is_full ? state >> 16 : state;
    };
    if (token->raw_bits == 0) {
      const std::uint32_t frequency = coding_table[token->value] >> 16;
      make_room(state >> (32 - kProbabilityBits) >= frequency);
      state = (state / frequency << kProbabilityBits) + state % frequency + (coding_table[token->value] & 0xFFFF);
    } else {
      make_room(state >> (32 - token->raw_bits) != 0);
      state = state << token->raw_bits | token->value;
    }
    states[token->coder] = state;
  }
  for (const std::uint32_t state : {states[1], states[0]}) {
    words[--first] = static_cast<std::uint16_t>(state >> 16);
    words[--first] = static_cast<std::uint16_t>(state);
  }
  return {words.begin() + static_cast<std::ptrdiff_t>(first), words.end()};
}

}  // namespace slowlight
