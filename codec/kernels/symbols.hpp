#pragma once

// The alphabet and contexts of the entropy coder. docs/archive-format.md specifies them.

#include <algorithm>

#include "kernels/platform/lanes.hpp"

namespace slowlight {

inline constexpr int kRowCells = 8;
inline constexpr int kRowsPerSheet = 8;
inline constexpr int kSheetCells = kRowCells * kRowsPerSheet;
inline constexpr int kMostTileCells = 256;

inline constexpr int kProbabilityBits = 12;
inline constexpr std::uint32_t kProbabilitySlots = 1U << kProbabilityBits;
inline constexpr std::uint32_t kLeastCoderState = 1U << 16;
inline constexpr int kCoders = 4;  ///< take turns along a row, so that their latencies overlap
inline constexpr int kLeastStreamWords = 2 * kCoders;

inline constexpr int kDirectSymbols = 16;  ///< stand for themselves; later ones are followed by raw bits
inline constexpr int kExactSymbol = 72;    ///< followed by the 32 bits of the value itself
inline constexpr int kSymbols = 73;

/// The mean magnitude of a plane is its level. Context 0 codes levels, the next ones code the cells that are expected
/// to have each level, and the last ones say whether a row of a sparse plane is all zeros.
inline constexpr int kLevelContext = 0;
inline constexpr int kLevels = 78;
inline constexpr int kSparseLevels = 12;
inline constexpr int kRowStates = 4;
inline constexpr int kContexts = kLevels + kSparseLevels * kRowStates;
inline constexpr int kNeighbourSums = 256;

/// A row's symbols, or their classes, are the bytes of one word.
inline constexpr std::uint64_t kEachByte = 0x0101010101010101;

SLOWLIGHT_INLINE std::uint32_t zigzag(std::int32_t value) {
  return (static_cast<std::uint32_t>(value) << 1) ^ static_cast<std::uint32_t>(value >> 31);
}
SLOWLIGHT_INLINE std::int32_t unzigzag(std::uint32_t value) {
  return static_cast<std::int32_t>((value >> 1) ^ (0U - (value & 1)));
}

SLOWLIGHT_INLINE int raw_bit_count(int symbol) { return (symbol - kDirectSymbols) / 2 + 3; }
SLOWLIGHT_INLINE std::uint32_t least_value_of(int symbol) { return (2U + (symbol & 1)) << raw_bit_count(symbol); }

constexpr int direct_magnitude_class(int symbol) { return std::min((symbol + 1) >> 1, (symbol + 11) >> 2); }

/// The same for the eight symbols in a word's bytes.
SLOWLIGHT_INLINE std::uint64_t direct_magnitude_classes(std::uint64_t symbols) {
  const std::uint64_t below_eight = (symbols + kEachByte) >> 1;
  const std::uint64_t from_eight = (symbols + 11 * kEachByte) >> 2;
  const std::uint64_t is_from_eight = (symbols >> 3 & kEachByte) * 0x0F;
  return (below_eight & ~is_from_eight & 0x0F * kEachByte) | (from_eight & is_from_eight);
}

/// Roughly the magnitude up to 4, and twice its logarithm beyond.
constexpr int magnitude_class(int symbol) {
  if (symbol < kDirectSymbols) {
    return direct_magnitude_class(symbol);
  }
  return symbol == kExactSymbol ? 12 : symbol - kDirectSymbols + 7;
}

/// The mean magnitude class of a level, in 1024ths.
constexpr int level_magnitude(int level) {
  constexpr std::array kLowLevels{0, 4, 6, 10, 16, 25, 40, 64, 102, 161, 256, 406, 645, 1024, 1365, 1792, 2304, 3072};
  return level < static_cast<int>(kLowLevels.size()) ? kLowLevels[level] : (level - 14) * 1024;
}

/// For each cell of a row, one byte: the sum of the magnitude classes of four neighbours in earlier rows. Cells in the
/// same row are left out, so that a whole row's contexts are known before any of it is decoded.
SLOWLIGHT_INLINE std::uint64_t neighbour_sums(const std::uint64_t* row_classes, int row, int level) {
  if (row == 0) {
    return kEachByte * static_cast<std::uint64_t>(level < 18 ? std::max(level - 10, 0) * 3 / 2 : (level - 14) * 4);
  }
  const std::uint64_t near = row_classes[row % kRowsPerSheet == 0 ? row - kRowsPerSheet : row - 1];
  const std::uint64_t far = row_classes[row >= kRowsPerSheet ? row - kRowsPerSheet : std::max(row - 2, 0)];
  return near + far + ((near << 8) | (near & 0xFF)) + ((near >> 8) | (near & 0xFF00000000000000ULL));
}

SLOWLIGHT_INLINE int count_bits(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return std::popcount(bits);
#endif
}

SLOWLIGHT_INLINE int row_context(std::uint64_t sums, int level) {
  const int busy_cells = count_bits((sums | sums >> 1 | sums >> 2) & kEachByte);
  return kLevels + level * kRowStates + (busy_cells + 2) / 3;
}

/// The lookup tables of one file's part, on the device.
struct DecodingTables {
  static constexpr std::uint32_t kSlotsInRun = 8;

  /// A symbol's slots.
  struct alignas(4) Range {
    std::uint16_t start, frequency;
  };
  struct Context {
    /// That of the first slot of each run. A table of every slot would not stay in the first cache.
    std::array<std::uint8_t, kProbabilitySlots / kSlotsInRun> symbol_at;
    std::array<Range, kSymbols> ranges;
  };

  std::array<Context, kContexts> contexts;
  std::array<std::array<std::uint8_t, kNeighbourSums>, kLevels> context_at;  ///< [level][neighbour sum]
};

}  // namespace slowlight
