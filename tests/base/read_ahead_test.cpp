#include "base/read_ahead.hpp"

#include <atomic>
#include <latch>
#include <thread>

#include "tests/support/basics.hpp"

namespace slowlight {
namespace {

struct Page {
  int number;

  bool covers(const Page& other) const { return number == other.number; }
};
using PageReader = ReadAhead<Page, int>;

TEST(ReadAhead, ReadsAsManyAtOnceAsItHasSpareBuffers) {
  std::latch all_begun(4);
  std::atomic<int> begun = 0;
  PageReader reader(4, [&](const Page& page, int& buffer) {
    ++begun;
    if (page.number <= 3) {
      all_begun.arrive_and_wait();
    }
    buffer = 10 * page.number;
  });
  reader.expect({{1}, {2}, {3}, {4}, {5}, {6}});
  while (begun < 3) {
    std::this_thread::yield();
  }
  EXPECT_EQ(begun, 3);
  all_begun.count_down();
  for (int page = 1; page <= 6; ++page) {
    EXPECT_EQ(reader.take(), 10 * page);
  }
  EXPECT_EQ(begun, 6);
}

TEST(ReadAhead, KeepsTheReadsThatANewListAgreesWith) {
  std::array<std::atomic<int>, 10> reads{};
  PageReader reader(4, [&](const Page& page, int& buffer) {
    ++reads[page.number];
    buffer = page.number;
  });
  reader.expect({{1}, {2}, {3}, {4}});
  reader.expect({{1}, {2}, {7}});
  for (const int page : {1, 2, 7}) {
    EXPECT_EQ(reader.take(), page);
    EXPECT_EQ(reads[page], 1);
  }
  EXPECT_EQ(reads[4], 0);
}

TEST(ReadAhead, AFailureComesWithItsOwnRead) {
  for (const int buffers : {1, 3}) {
    PageReader reader(buffers, [](const Page& page, int& buffer) {
      buffer = page.number != 2 ? page.number : throw InputError("torn");
    });
    reader.expect({{1}, {2}, {3}});
    EXPECT_EQ(reader.take(), 1);
    EXPECT_EQ(refusal([&] { reader.take(); }), "torn");
    EXPECT_EQ(reader.take(), 3);
  }
}

}  // namespace
}  // namespace slowlight
