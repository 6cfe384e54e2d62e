#include "codec/encode/part_streams.hpp"

#include "tests/support/support.hpp"

namespace slowlight {
namespace {

TEST(PartStreams, WritesAgainOnlyWhatItCouldNotKeepAndGivesTheSameUnits) {
  constexpr int kTiles = 6;
  const auto encode_keeping = [](std::size_t most_bytes) {
    int fills = 0;
    const auto fill = [&](int tile, std::span<PlaneWriter> streams) {
      ++fills;
      std::array<std::int32_t, kMostTileCells> cells{};
      for (PlaneWriter& stream : streams) {
        std::ranges::generate(cells, [next = cells.back() + tile]() mutable { return (next += 37) % 41 - 20; });
        stream.add_plane(cells.data(), nullptr, kMostTileCells / kRowCells);
      }
    };
    PartStreams streams(kTiles, 2, 1, most_bytes);
    streams.count(fill);
    const std::vector<Unit> units = streams.encode(fill).units;
    return std::pair(units, fills);
  };
  const auto [kept, fills_if_kept] = encode_keeping(SIZE_MAX);
  const auto [rewritten, fills_if_not] = encode_keeping(0);
  EXPECT_EQ(fills_if_kept, kTiles);
  EXPECT_EQ(fills_if_not, 2 * kTiles);
  EXPECT_EQ(rewritten, kept);
  EXPECT_EQ(encode_keeping(4000).first, kept);
}

}  // namespace
}  // namespace slowlight
