#include "kernels/grid/gather_cells.hpp"

#include "kernels/platform/device_array.hpp"
#include "kernels/platform/launch.hpp"
#include "tests/support/basics.hpp"

namespace slowlight {
namespace {

class Gather : public OnEachBackend {};

TEST_P(Gather, TakesEachCellFromItsOriginInEveryState) {
  Device device(GetParam());
  // Two tiles of two cells, in two states. The digits of a value are its tile, state and cell.
  const DeviceArray<float> source(device, std::array<float, 8>{100, 101, 110, 111, 200, 201, 210, 211});
  const DeviceArray<int> origins(device, std::array{3, 0, 3});
  DeviceArray<float> target(device, 6);
  launch(device, GatherCells{.source = {source.data(), 4, 2, 2, 2},
                             .origins = origins.data(),
                             .target = target.data(),
                             .tile_stride = 6,
                             .state_stride = 3,
                             .tile_count = 1,
                             .channels = 1,
                             .source_cells = 2,
                             .target_cells = 3});
  EXPECT_THAT(target.to_host(), testing::ElementsAre(201, 100, 201, 211, 110, 211));
}

SLOWLIGHT_ON_EACH_BACKEND(Gather);

}  // namespace
}  // namespace slowlight
