#pragma once

#include <vector>

#include "codec/kernels/symbols.hpp"

namespace slowlight {

/// Both are [context][symbol]. A context's frequencies sum to kProbabilitySlots, or are all zero if it never occurs.
using SymbolCounts = std::vector<std::uint64_t>;
using SymbolFrequencies = std::vector<std::uint16_t>;

inline constexpr std::size_t kTableEntries = std::size_t{kContexts} * kSymbols;

SymbolFrequencies to_frequencies(const SymbolCounts& counts);
bool are_valid(const SymbolFrequencies& frequencies);
void fill_decoding_tables(const SymbolFrequencies& frequencies, DecodingTables& tables);

/// [level of the plane][neighbour sum]
const std::array<std::array<std::uint8_t, kNeighbourSums>, kLevels>& context_table();
/// The highest level, from 1 up, whose magnitude is at most this.
int level_of(int magnitude_1024ths);

}  // namespace slowlight
