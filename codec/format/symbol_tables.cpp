#include "codec/format/symbol_tables.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace slowlight {

int level_of(int magnitude_1024ths) {
  int level = std::clamp(magnitude_1024ths / 1024 + 14, 17, kLevels - 1);
  while (level > 1 && level_magnitude(level) > magnitude_1024ths) {
    --level;
  }
  return level;
}

const std::array<std::array<std::uint8_t, kNeighbourSums>, kLevels>& context_table() {
  static const auto table = [] {
    std::array<std::array<std::uint8_t, kNeighbourSums>, kLevels> contexts{};
    for (int level = 1; level < kLevels; ++level) {
      for (int sum = 0; sum < kNeighbourSums; ++sum) {
        contexts[level][sum] = static_cast<std::uint8_t>(level_of((1024 * sum + 2 * level_magnitude(level)) / 6));
      }
    }
    return contexts;
  }();
  return table;
}

SymbolFrequencies to_frequencies(const SymbolCounts& counts) {
  SymbolFrequencies frequencies(kTableEntries);
  for (std::size_t first = 0; first < kTableEntries; first += kSymbols) {
    const std::span<const std::uint64_t> seen(&counts[first], kSymbols);
    const std::span<std::uint16_t> shares(&frequencies[first], kSymbols);
    const std::uint64_t total = std::accumulate(seen.begin(), seen.end(), std::uint64_t{0});
    if (total == 0) {
      continue;
    }
    for (int symbol = 0; symbol < kSymbols; ++symbol) {
      shares[symbol] =
          seen[symbol] == 0 ? 0 : std::max<std::uint64_t>((seen[symbol] * kProbabilitySlots + total / 2) / total, 1);
    }
    // The rounded frequencies are adjusted to their fixed sum, one count at a time, at the most frequent symbol.
    for (int excess = std::accumulate(shares.begin(), shares.end(), 0) - static_cast<int>(kProbabilitySlots);
         excess != 0;) {
      const int step = excess > 0 ? 1 : -1;
      *std::ranges::max_element(shares) -= step;
      excess -= step;
    }
  }
  return frequencies;
}

bool are_valid(const SymbolFrequencies& frequencies) {
  for (std::size_t first = 0; first < kTableEntries; first += kSymbols) {
    const std::uint32_t sum = std::accumulate(&frequencies[first], &frequencies[first] + kSymbols, 0U);
    if (sum != 0 && sum != kProbabilitySlots) {
      return false;
    }
  }
  return true;
}

void fill_decoding_tables(const SymbolFrequencies& frequencies, DecodingTables& tables) {
  tables.context_at = context_table();
  for (int context = 0; context < kContexts; ++context) {
    auto& [symbol_at, ranges] = tables.contexts[context];
    constexpr int kRun = DecodingTables::kSlotsInRun;
    std::uint16_t start = 0;
    for (int symbol = 0; symbol < kSymbols; ++symbol) {
      const std::uint16_t frequency = frequencies[context * kSymbols + symbol];
      ranges[symbol] = {start, frequency};
      std::fill(symbol_at.begin() + (start + kRun - 1) / kRun,
                symbol_at.begin() + (start + frequency + kRun - 1) / kRun, symbol);
      start += frequency;
    }
    if (start == 0) {  // only a damaged stream comes here, and it must still find a symbol
      symbol_at.fill(0);
      ranges[0] = {0, kProbabilitySlots};
    }
  }
}

}  // namespace slowlight
