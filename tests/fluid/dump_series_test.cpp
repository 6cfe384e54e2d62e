#include <numeric>

#include "base/hdf5/hdf5.hpp"
#include "fluid/dumps/dump_source.hpp"
#include "fluid/dumps/dump_writer.hpp"
#include "fluid/gaps.hpp"
#include "tests/support/support.hpp"

namespace slowlight {
namespace {

using testing::ElementsAre;

class DumpFolder : public testing::Test {
 protected:
  void add(const std::string& name, double time_tg, double spin = 0.5, float value = 1) {
    const Simulation simulation{.coordinates = {.spin = spin}, .cells = {4, 4, 2}, .step = {1, 1, 1}, .gamma = 1.5};
    write_kharma_dump(work_ / name, simulation, time_tg, std::vector<float>(256, value));
  }
  std::vector<std::string> names() {
    std::vector<std::string> found;
    for (const DumpEntry& dump : find_dumps(work_.path(), notes_).dumps) {
      found.push_back(dump.path.filename());
    }
    return found;
  }
  std::string refused() {
    return refusal([&] { names(); });
  }

  TempFolder work_;
  Notes notes_;
};

TEST_F(DumpFolder, IsOrderedByRecordedTime) {
  add("torus.out0.99999.phdf", 1);
  add("torus.out0.100000.phdf", 3);
  add("torus.out0.final.phdf", 2);
  add("resized.out0.00000.phdf", 4);
  EXPECT_THAT(names(), ElementsAre("torus.out0.99999.phdf", "torus.out0.final.phdf", "torus.out0.100000.phdf",
                                   "resized.out0.00000.phdf"));
}

TEST_F(DumpFolder, KnowsAFormatByItsContentsWhateverTheName) {
  const fs::path iharm = find_dumps(test_data("golden/dumps"), notes_).dumps[0].path;
  for (const std::string extension : {".phdf", ".h5", ""}) {
    add("kharma" + extension, 1);
    fs::copy(iharm, work_ / ("iharm" + extension));
    EXPECT_EQ(open_dump(work_ / ("kharma" + extension)).header.format, "KHARMA");
    EXPECT_EQ(open_dump(work_ / ("iharm" + extension)).header.format, "iharm");
  }
  EXPECT_THROW(open_dump(test_data("reference/iharm.h5")), NotADump);
}

TEST_F(DumpFolder, CountsARepeatedTimeOnceAndSaysWhatItSkipped) {
  add("torus.out0.00001.phdf", 5.003);
  add("torus.out0.final.phdf", 5.003);
  fs::copy(test_data("reference/iharm.h5"), work_ / "image.h5");
  publish_text(work_ / "torus.out0.00001.phdf.xdmf", "<xml/>", Durability::kAtomic);
  EXPECT_THAT(names(), ElementsAre("torus.out0.00001.phdf"));
  EXPECT_THAT(notes_.text, AllOf(HasSubstr("final"), HasSubstr("image.h5")));
}

TEST_F(DumpFolder, RefusesTwoHistories) {
  add("torus.out0.00001.phdf", 10);
  add("torus.out0.00002.phdf", 9.9);
  EXPECT_THAT(refused(), AllOf(HasSubstr("backwards"), HasSubstr("00001"), HasSubstr("00002")));
}

TEST_F(DumpFolder, RefusesTwoRuns) {
  add("torus.out0.00001.phdf", 1);
  add("torus.out0.00002.phdf", 2, 0.9);
  EXPECT_THAT(refused(), AllOf(HasSubstr("spin (0.5 and 0.9)"), HasSubstr("00001"), HasSubstr("00002")));
}

TEST_F(DumpFolder, RefusesTwoStreams) {
  add("torus.out0.00001.phdf", 1);
  add("torus.out2.00001.phdf", 2);
  EXPECT_THAT(refused(), HasSubstr("out0, out2"));
}

TEST_F(DumpFolder, WarnsOfAMissingFile) {
  for (const int number : {0, 1, 2, 3, 5, 6, 7, 8}) {
    add(fmt::format("torus.out0.{:05}.phdf", number), number);
  }
  EXPECT_EQ(names().size(), 8);
  EXPECT_THAT(notes_.text, HasSubstr("from t = 3.00 to 5.00"));
}

TEST_F(DumpFolder, RefusesATimeThatARestartRedidUnderANewNumber) {
  add("torus.out0.00001.phdf", 1);
  add("torus.out0.00002.phdf", 1, 0.5, 1.0000001F);
  EXPECT_THAT(names(), ElementsAre("torus.out0.00001.phdf"));
  add("torus.out0.00002.phdf", 1, 0.5, 1.01F);
  EXPECT_THAT(refused(), AllOf(HasSubstr("other fluid"), HasSubstr("00001"), HasSubstr("00002")));
}

TEST_F(DumpFolder, DoesNotMistakeADumpThatWasCutOffForAFileWithoutFluid) {
  add("dump_1.h5", 1);
  for (const auto& [name, item] : std::map<std::string, std::string>{
           {"dump_2.h5", "header/n1"}, {"dump_final.h5", ""}, {"torus.out0.final.phdf", "Levels"}}) {
    hdf5::File file = hdf5::File::create_in_memory();
    if (!item.empty()) {
      file.write({item}, 1);
    }
    publish_file(work_ / name, file.image(), Durability::kAtomic);
    EXPECT_THAT(refused(), AllOf(HasSubstr(name), HasSubstr("killed in mid-write")));
    fs::remove(work_ / name);
  }
}

TEST(Gaps, AreFoundWhereverTheyLieAndNowhereElse) {
  const auto starts = [](const std::vector<double>& times_tg) {
    std::vector<double> found;
    std::ranges::transform(find_gaps(times_tg), std::back_inserter(found), &Gap::from_tg);
    return found;
  };
  EXPECT_THAT(starts({0, 30, 31, 32, 33}), ElementsAre(0));
  EXPECT_THAT(starts({0, 1, 30, 31, 32}), ElementsAre(1));
  EXPECT_THAT(starts({0, 1, 2, 3, 30, 31}), ElementsAre(3));
  EXPECT_THAT(starts({0, 1, 30}), ElementsAre(1));
  EXPECT_THAT(starts({0, 1, 2, 3, 5, 7, 8, 10, 11, 12, 13}), ElementsAre(3, 5, 8));
  EXPECT_THAT(starts({0, 1, 2, 3, 8, 13, 18, 23, 28, 29, 30, 31}), ElementsAre(3, 8, 13, 18, 23));
  EXPECT_THAT(starts({0, 5, 10, 15, 20, 21, 22, 23, 24}), ElementsAre());  // a change of cadence
  EXPECT_THAT(starts({0, 1, 2, 3, 4, 9, 14, 19, 24}), ElementsAre());
  EXPECT_THAT(starts({0, 5, 10, 15, 15.003}), ElementsAre());  // a final dump
  EXPECT_THAT(starts({0, 5, 10, 10.003, 15, 20, 25}), ElementsAre());
  EXPECT_THAT(starts({0, 0.12, 0.21, 0.33, 0.42, 0.51, 0.6}), ElementsAre());  // jitter
}

std::vector<float> load_tiles(const fs::path& dump, const std::vector<int>& tiles, std::size_t& bytes_read) {
  Device device;
  Reporter silent;
  DumpSource source(find_dumps(dump, silent), device);
  std::vector<float> values;
  source.load({{0, 0}, tiles}, [&](const LoadedPart& part) {
    values.insert(values.end(), part.primitives.values,
                  part.primitives.values + part.primitives.tile_count * part.primitives.tile_stride);
  });
  bytes_read = source.counts().bytes;
  return values;
}

TEST(DumpSource, ReadsOnlyThePagesOfAnUncompressedDumpThatItNeeds) {
  const TempFolder work;
  const Simulation simulation{.cells = {72, 64, 12}, .step = {0.1, 0.1, 0.1}, .gamma = 1.5};
  std::vector<float> numbered(kChannels * volume(simulation.cells));
  std::iota(numbered.begin(), numbered.end(), 0);
  write_kharma_dump(work / "plain.phdf", simulation, 0, numbered);
  write_kharma_dump(work / "deflated.phdf", simulation, 0, numbered, true);
  std::size_t bytes = 0;
  const std::vector<float> deflated = load_tiles(work / "deflated.phdf", {0, 100}, bytes);
  EXPECT_EQ(deflated[2048 + 256 + 9], 72 * 64 * 12 + (4 * 64 + 25) * 72 + 9);  // tile (1, 3, 1), u, cell (1, 1, 0)
  EXPECT_EQ(load_tiles(work / "plain.phdf", {0, 100}, bytes), deflated);
  EXPECT_LT(bytes, numbered.size() * sizeof(float) / 4);
}

TEST(DumpSource, NoticesADumpThatIsRewrittenUnderIt) {
  const TempFolder run;
  write_synthetic_run(run.path(), {16, 8, 8}, 2, 1);
  Reporter silent;
  Device host;
  DumpSource source(find_dumps(run.path(), silent), host);
  const fs::path dump = run / "torus.out0.00001.phdf";
  fs::last_write_time(dump, fs::last_write_time(dump) + std::chrono::seconds(1));
  EXPECT_THAT(refusal([&] { source.load({{1, 1}, {0}}, [](const LoadedPart&) {}); }),
              AllOf(HasSubstr("00001"), HasSubstr("rewritten")));
}

TEST(DumpSource, GhostZonesAndDoublesLeaveTheSameFluid) {
  std::size_t bytes = 0;
  const std::vector<int> tiles = all_tiles(default_tiling({32, 16, 8}));
  const std::vector<float> ghosted = load_tiles(test_data("formats/fmks_ghost_zones.phdf"), tiles, bytes);
  const std::vector<float> plain = load_tiles(test_data("formats/fmks_double.phdf"), tiles, bytes);
  // Two runs of one problem, with different random perturbations in each block.
  double difference = 0;
  double total = 0;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    difference += at % 2048 < 256 ? std::abs(ghosted[at] - plain[at]) : 0;
    total += at % 2048 < 256 ? plain[at] : 0;
  }
  EXPECT_LT(difference / total, 0.01);
}

}  // namespace
}  // namespace slowlight
