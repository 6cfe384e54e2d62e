#include "kernels/plasma/blend_cells.hpp"

#include "kernels/platform/device_array.hpp"
#include "kernels/platform/launch.hpp"
#include "tests/support/basics.hpp"

namespace slowlight {
namespace {

class Blending : public OnEachBackend {};

TEST_P(Blending, FillsResidentCellsWithTheMeanOfTheirSourcesInEveryState) {
  Device device(GetParam());
  // Two resident tiles of two cells in two states, and an absent one. The digits are the tile, state and cell.
  std::vector<CellRecord> cells;
  for (const float density : {100.F, 101.F, 110.F, 111.F, 200.F, 201.F, 210.F, 211.F, -1.F, -1.F, -1.F, -1.F}) {
    cells.push_back({{density}});
  }
  DeviceArray<CellRecord> records(device, cells);
  const DeviceArray<int> tile_offsets(device, std::array{0, 2, 4});
  const DeviceArray<int> sources(device, std::array{0, 3, 0});
  const DeviceArray<Blend> blends(device, std::array{Blend{2, 0, 2}, Blend{4, 2, 1}});
  launch(device, BlendCells{.blends = blends.data(),
                            .count = 2,
                            .sources = sources.data(),
                            .window = {.tile_offsets = tile_offsets.data(), .tile_shift = 1},
                            .records = records.data(),
                            .states = 2,
                            .first_absent_place = 8});
  std::vector<float> densities;
  for (const CellRecord& record : records.to_host()) {
    densities.push_back(record.values[0]);
  }
  EXPECT_THAT(densities, testing::ElementsAre(100, 101, 110, 111, 150.5, 201, 160.5, 211, -1, -1, -1, -1));
}

SLOWLIGHT_ON_EACH_BACKEND(Blending);

}  // namespace
}  // namespace slowlight
