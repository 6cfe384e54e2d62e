#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace slowlight {

class TileSet {
 public:
  explicit TileSet(int tile_count = 0) : words_((tile_count + 63) / 64) {}

  void insert(int tile) { words_[tile / 64] |= std::uint64_t{1} << (tile % 64); }

  TileSet& operator|=(const TileSet& other) {
    for (std::size_t word = 0; word < other.words_.size(); ++word) {
      words_[word] |= other.words_[word];
    }
    return *this;
  }

  std::size_t size() const {
    std::size_t count = 0;
    for (const std::uint64_t word : words_) {
      count += std::popcount(word);
    }
    return count;
  }

  /// Rising.
  std::vector<int> list() const {
    std::vector<int> tiles;
    for (std::size_t word = 0; word < words_.size(); ++word) {
      for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
        tiles.push_back(static_cast<int>(word) * 64 + std::countr_zero(bits));
      }
    }
    return tiles;
  }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace slowlight
