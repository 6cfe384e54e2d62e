#include "codec/encode/plane_writer.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <numbers>
#include <random>

#include "codec/kernels/plane_reader.hpp"

namespace slowlight {
namespace {

struct IntegerPlane {
  explicit IntegerPlane(int rows) : cells(rows * kRowCells), exact(rows) {}

  int rows() const { return static_cast<int>(exact.size()); }
  bool operator==(const IntegerPlane&) const = default;

  std::vector<std::int32_t> cells;
  std::vector<std::uint8_t> exact;
};

/// What a writer holds, coded with the frequencies of its own symbols.
struct CodedStream {
  explicit CodedStream(const PlaneWriter& writer) {
    SymbolCounts counts(kTableEntries);
    writer.count_symbols(counts);
    const SymbolFrequencies frequencies = to_frequencies(counts);
    words = writer.encode(PlaneWriter::coding_table(frequencies));
    fill_decoding_tables(frequencies, *tables);
  }

  PlaneReader reader() {
    padded = words;
    padded.insert(padded.end(), kLookaheadWords, 0xFFFF);
    return {*tables, padded.data(), {0, static_cast<std::uint32_t>(words.size())}};
  }

  Unit words, padded;
  std::unique_ptr<DecodingTables> tables = std::make_unique<DecodingTables>();
};

IntegerPlane next_plane(PlaneReader& reader, int rows) {
  IntegerPlane plane(rows);
  std::vector<float> bits(plane.cells.size(), 12345);  // so that a zero must be delivered too
  std::ranges::fill(plane.exact, 0xFF);
  reader.read_plane<Held::kAsBits>(rows, bits.data(), plane.exact.data());
  std::memcpy(plane.cells.data(), bits.data(), bits.size() * sizeof(float));
  return plane;
}

/// One cell in `rarity` has a signed value of `bits` bits.
IntegerPlane random_plane(std::mt19937& random, int rows, int bits, unsigned rarity, bool has_exact_cells) {
  IntegerPlane plane(rows);
  for (int cell = 0; cell < rows * kRowCells; ++cell) {
    if (has_exact_cells && random() % 50 == 0) {
      plane.cells[cell] = static_cast<std::int32_t>(random() % 2 == 0 ? 0 : random());
      plane.exact[cell / kRowCells] |= 1 << cell % kRowCells;
    } else if (random() % rarity == 0) {
      plane.cells[cell] = static_cast<std::int32_t>(random()) >> (32 - bits);
    }
  }
  return plane;
}

TEST(PlaneCoder, ReadsBackPlanesOfEveryWidthAndDensityBetweenRawBits) {
  std::mt19937 random(1);
  PlaneWriter writer;
  for (const int rows : {1, 7, 8, 9, 32}) {
    std::vector<IntegerPlane> planes;
    for (int bits = 1; bits <= 32; ++bits) {
      for (const unsigned rarity : {1, 5, 100, 100000}) {
        planes.push_back(random_plane(random, rows, bits, rarity, false));
        planes.push_back(random_plane(random, rows, bits, rarity, true));
      }
    }
    planes.emplace_back(rows).cells.back() = INT32_MAX;
    std::ranges::fill(planes.emplace_back(rows).cells, INT32_MIN);
    std::ranges::shuffle(planes, random);

    const auto raw_value = [](int count) { return static_cast<std::uint32_t>(0xDEADBEEFULL >> (32 - count)); };
    writer.clear();
    for (int n = 0; n < std::ssize(planes); ++n) {
      writer.add_bits(raw_value(n % 33), n % 33);
      writer.add_plane(planes[n].cells.data(), planes[n].exact.data(), rows);
    }
    CodedStream stream(writer);
    PlaneReader reader = stream.reader();
    for (int n = 0; n < std::ssize(planes); ++n) {
      ASSERT_EQ(reader.bits(n % 33), raw_value(n % 33)) << rows << " rows, plane " << n;
      ASSERT_EQ(next_plane(reader, rows), planes[n]) << rows << " rows, plane " << n;
    }
    EXPECT_TRUE(reader.ended_cleanly());
  }
}

TEST(PlaneCoder, ComesCloseToTheEntropyOfIndependentValues) {
  constexpr int kPlanes = 400;
  for (const double sigma : {2.0, 20.0, 5000.0}) {
    std::mt19937 random(2);
    std::normal_distribution<double> normal(0, sigma);
    PlaneWriter writer;
    IntegerPlane plane(kMostTileCells / kRowCells);
    for (int n = 0; n < kPlanes; ++n) {
      std::ranges::generate(plane.cells, [&] { return static_cast<std::int32_t>(std::lround(normal(random))); });
      writer.add_plane(plane.cells.data(), nullptr, plane.rows());
    }
    // Rounding adds 1 / 12 to the variance.
    const double entropy_bits = std::log2(2 * std::numbers::pi * std::numbers::e * (sigma * sigma + 1.0 / 12)) / 2;
    EXPECT_NEAR(16.0 * CodedStream(writer).words.size() / (kPlanes * kMostTileCells), entropy_bits, 0.05) << sigma;
  }
}

TEST(PlaneCoder, PlanesOfZerosCostNothingBeyondTheCodersStates) {
  const IntegerPlane zeros(32);
  PlaneWriter writer;
  for (int n = 0; n < 1000; ++n) {
    writer.add_plane(zeros.cells.data(), nullptr, zeros.rows());
  }
  EXPECT_EQ(std::ssize(CodedStream(writer).words), kLeastStreamWords);
}

TEST(PlaneCoder, ATruncatedStreamDoesNotEndCleanly) {
  std::mt19937 random(3);
  const IntegerPlane plane = random_plane(random, 32, 9, 1, true);
  PlaneWriter writer;
  writer.add_plane(plane.cells.data(), plane.exact.data(), plane.rows());
  CodedStream stream(writer);
  const std::size_t whole = stream.words.size();
  for (std::size_t size = whole; size >= kLeastStreamWords; --size) {
    stream.words.resize(size);
    PlaneReader reader = stream.reader();
    next_plane(reader, plane.rows());
    EXPECT_EQ(reader.ended_cleanly(), size == whole) << size;
  }
}

}  // namespace
}  // namespace slowlight
