#include "grrt/render/frame_queue.hpp"

#include "tests/support/support.hpp"

namespace slowlight {
namespace {

TEST(FrameQueue, GivesFramesBackWholeAndInOrder) {
  std::vector<Frame> received;
  const FrameSink sink = [&](std::vector<Frame>&& views) { received.push_back(std::move(views[1])); };
  FrameQueue queue(sink);
  for (const int index : {2, 0, 4, 3, 1}) {
    const auto value = static_cast<float>(index);
    const Image image{.polarized = {value, 1, 2, 3, 4}, .optical_depth = {-value}};
    queue.add({{index}, {index, {{}, image}, {0.5 * index}, {{.ray = 7, .time_tg = value}}}});
  }
  ASSERT_EQ(received.size(), 5);
  for (int index = 0; index < 5; ++index) {
    EXPECT_EQ(received[index].index, index);
    EXPECT_THAT(received[index].images[1].polarized, testing::ElementsAre(index, 1, 2, 3, 4));
    EXPECT_THAT(received[index].images[1].optical_depth, testing::ElementsAre(-index));
    EXPECT_EQ(received[index].accretion.mass_rate, 0.5 * index);
    EXPECT_EQ(received[index].samples.at(0).time_tg, index);
  }
}

}  // namespace
}  // namespace slowlight
