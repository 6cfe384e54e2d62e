#include "codec/repair/repair.hpp"

#include <fstream>

#include "codec/verify/verify.hpp"
#include "tests/support/support.hpp"

namespace slowlight {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

void lose_manifests(const fs::path& archive) {
  fs::remove(archive / kManifestName);
  fs::remove(archive / kFirstManifestName);
}

void flip_bit(const fs::path& file, std::size_t at) {
  std::string bytes = contents(file);
  bytes[at] = static_cast<char>(bytes[at] ^ 1 << at % 8);
  publish_text(file, bytes, Durability::kAtomic);
}

/// Thirteen states in GOPs of three.
class Repair : public testing::Test {
 protected:
  void SetUp() override {
    write_synthetic_run(work_ / "dumps", {16, 16, 4}, 13, 1);
    encode(work_ / "dumps", folder_, {.gop = 3});
    sound_ = snapshot(folder_);
  }
  RepairSummary repair(const RepairOptions& options = {}) { return repair_archive(folder_, options, notes_); }
  /// Those that the archive lists, which must all decode to their dumps.
  std::vector<int> states() {
    const Archive archive(folder_);
    EXPECT_THAT(verify_archive(archive, host_, notes_), IsEmpty());
    EXPECT_TRUE(archive.unlisted_files().empty());
    std::vector<int> numbers;
    for (const DumpCheck& check : check_against(archive, find_dumps(work_ / "dumps", notes_).dumps, host_, notes_)) {
      if (check.fault.empty()) {
        numbers.push_back(static_cast<int>(std::lround(10 * check.dump.time_tg)));
      }
    }
    EXPECT_EQ(numbers.size(), archive.manifest().times_tg.size());
    return numbers;
  }

  TempFolder work_;
  fs::path folder_ = work_ / "run.ddc";
  std::map<std::string, std::string> sound_;
  Device host_{Backend::kCpu, 1};
  Notes notes_;
};

TEST_F(Repair, GivesBackTheVeryManifestThatWasLostDamagedOrOutdated) {
  EXPECT_TRUE(repair().was_sound);
  const std::string older = contents(folder_ / kFirstManifestName);
  std::string newer = sound_.at("manifest.json");
  newer.replace(newer.find("\"version\": 1"), 12, "\"version\": 9");
  for (const std::string& text : {std::string(), older, newer, contents(test_data("golden/paper.ddc/manifest.json"))}) {
    publish_text(folder_ / kManifestName, text, Durability::kAtomic);
    EXPECT_FALSE(repair().was_sound);
    EXPECT_EQ(snapshot(folder_), sound_);
  }
  lose_manifests(folder_);
  EXPECT_THAT(refusal([&] { Archive{folder_}; }), HasSubstr("slowlight repair"));
  EXPECT_THAT(refusal([&] { encode(work_ / "dumps", folder_, {.gop = 3}); }), HasSubstr("slowlight repair"));
  repair();
  EXPECT_EQ(snapshot(folder_), sound_);
}

TEST_F(Repair, SalvagesAllButADamagedGroup) {
  fs::resize_file(folder_ / "000001.group", 3000);
  lose_manifests(folder_);
  EXPECT_EQ(repair().set_aside, 1);
  EXPECT_THAT(states(), ElementsAre(0, 1, 2, 3, 6, 7, 8, 9, 10, 11, 12));
  EXPECT_EQ(fs::file_size(folder_ / "set-aside/000001.group.damaged"), 3000);
}

TEST_F(Repair, KeepsTheNamesAroundALostAnchorAndTakesItBack) {
  for (const auto& [number, left] : std::map<int, std::vector<int>>{{0, {3, 4, 5, 6, 7, 8, 9, 10, 11, 12}},
                                                                    {2, {0, 1, 2, 3, 9, 10, 11, 12}},
                                                                    {4, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}}) {
    const std::string name = anchor_file_name(number);
    fs::remove(folder_ / name);
    fs::remove(folder_ / kManifestName);
    repair();
    EXPECT_EQ(states(), left);
    publish_text(folder_ / name, sound_.at(name), Durability::kAtomic);
    repair();
    fs::remove(folder_ / kSetAsideName);
    EXPECT_EQ(snapshot(folder_), sound_);
  }
}

TEST_F(Repair, LeavesAnArchiveThatCanBeContinued) {
  for (const char* name : {"000001.anchor", "000003.group", "000004.anchor"}) {
    fs::remove(folder_ / name);
  }
  repair();
  for (int number = 1; number <= 5; ++number) {
    fs::remove(work_ / "dumps" / fmt::format("torus.out0.{:05}.phdf", number));
  }
  encode(work_ / "dumps", folder_, {.gop = 3});
  EXPECT_THAT(states(), ElementsAre(0, 6, 7, 8, 9, 10, 11, 12));
}

TEST_F(Repair, NeverHandsALostNumberToANewFileThatItsCopyWouldReplace) {
  fs::resize_file(folder_ / "000004.anchor", 100);
  repair();
  fs::remove(folder_ / kManifestName);
  repair();
  write_synthetic_run(work_ / "later", {16, 16, 4}, 17, 1);
  for (const DumpEntry& dump : find_dumps(work_ / "dumps", notes_).dumps) {
    fs::remove(work_ / "later" / dump.path.filename());
  }
  encode(work_ / "later", folder_, {.gop = 3});
  fs::copy(work_ / "later", work_ / "dumps");
  ASSERT_FALSE(fs::exists(folder_ / "000004.anchor") || fs::exists(folder_ / "000003.group"));
  publish_text(folder_ / "000004.anchor", sound_.at("000004.anchor"), Durability::kAtomic);
  repair();
  EXPECT_EQ(states().size(), 17);
}

TEST_F(Repair, TakesNoFileOfAnotherHistoryWithTheSameTimes) {
  const Simulation simulation = Archive(folder_).manifest().simulation;
  write_run(work_ / "other", simulation, Archive(folder_).manifest().times_tg, [&](int state) {
    return std::vector<float>(kChannels * volume(simulation.cells), 1.5F + static_cast<float>(state));
  });
  const auto other = snapshot(encode(work_ / "other", work_ / "other.ddc", {.gop = 3}).folder());
  for (const char* name : {"000001.anchor", "000003.group"}) {
    publish_text(folder_ / name, other.at(name), Durability::kAtomic);
  }
  lose_manifests(folder_);
  repair();
  EXPECT_THAT(states(), ElementsAre(0, 6, 7, 8, 9, 12));
}

TEST_F(Repair, MakesASecondArchiveOfAGopThatWasWrittenOverEarlierOnes) {
  for (const int number : {4, 5, 6, 7, 8, 9}) {
    fs::rename(work_ / "dumps" / fmt::format("torus.out0.{:05}.phdf", number), work_ / std::to_string(number));
  }
  const auto later = snapshot(encode(work_ / "dumps", work_ / "later.ddc", {.gop = 3}).folder());
  for (const char* name : {"000001.group", "000002.anchor"}) {
    publish_text(folder_ / name, later.at(name), Durability::kAtomic);
  }
  for (const char* name : {"000003.group", "000004.anchor"}) {
    fs::remove(folder_ / name);
  }
  fs::remove(folder_ / kManifestName);
  EXPECT_EQ(repair().states, 5);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / kSetAsideName)) {
    folder_ = entry.is_directory() ? entry.path() : folder_;
  }
  repair();
  EXPECT_THAT(states(), ElementsAre(3, 10, 11, 12));
}

TEST_F(Repair, IsNotMisledByTheManifestOfAShorterEncoding) {
  DumpSeries some = find_dumps(work_ / "dumps", notes_);
  some.dumps.resize(6);
  encode_dumps(some, work_ / "short.ddc", {{.gop = 3}}, notes_);
  fs::copy_file(work_ / "short.ddc" / kManifestName, folder_ / kManifestName, fs::copy_options::overwrite_existing);
  repair();
  EXPECT_EQ(snapshot(folder_), sound_);
}

TEST_F(Repair, ReportsLostGroupsAsGapsHoweverManyLieInARow) {
  for (int number = 0; number < 3; ++number) {
    fs::remove(folder_ / group_file_name(number));
  }
  repair();
  EXPECT_THAT(notes_.text, HasSubstr("3 gaps"));
}

TEST_F(Repair, KeepsTheGroupsBesideAnAnchorWhoseMetadataIsDamaged) {
  flip_bit(folder_ / "000002.anchor", sound_.at("000002.anchor").size() - 20);
  fs::remove(folder_ / kManifestName);
  EXPECT_EQ(repair().states, 13);
  EXPECT_NEAR(Archive(folder_).manifest().times_tg[6], 0.6, 1e-7);
  EXPECT_THAT(refusal([&] { decode_archive(Archive(folder_), work_ / "back", {}, host_, notes_); }),
              HasSubstr("12 sound states"));
  publish_text(folder_ / "000002.anchor", sound_.at("000002.anchor"), Durability::kAtomic);
  repair();
  fs::remove(folder_ / kSetAsideName);
  EXPECT_EQ(snapshot(folder_), sound_);
}

TEST_F(Repair, FindsADamagedTileOnlyIfAskedToReadThem) {
  flip_bit(folder_ / "000001.anchor", sound_.at("000001.anchor").size() / 2);
  EXPECT_TRUE(repair().was_sound);
  EXPECT_EQ(repair({.checks_tiles = true}).set_aside, 3);
  EXPECT_THAT(states(), ElementsAre(0, 6, 7, 8, 9, 10, 11, 12));
}

TEST_F(Repair, SetsAsideFilesThatChangedPlaces) {
  publish_text(folder_ / "000000.group", sound_.at("000002.group"), Durability::kAtomic);
  publish_text(folder_ / "000003.anchor", sound_.at("000001.anchor"), Durability::kAtomic);
  lose_manifests(folder_);
  repair();
  EXPECT_THAT(states(), ElementsAre(0, 3, 4, 5, 6, 12));
}

TEST_F(Repair, InfersSettingsThatTheNextWriterMayCorrect) {
  const CodecSettings settings{.gop = 20, .bound = 0.00125, .cadence_share = 0.2};
  folder_ = encode(work_ / "dumps", work_ / "other.ddc", settings).folder();
  lose_manifests(folder_);
  repair();
  EXPECT_EQ(Archive(folder_).manifest().settings.bound, 0.00125);
  EXPECT_THAT(refusal([&] { encode(work_ / "dumps", folder_, {.gop = 20}); }), HasSubstr("other settings"));
  write_synthetic_run(work_ / "longer", {16, 16, 4}, 15, 1);
  EXPECT_EQ(encode(work_ / "longer", folder_, settings).manifest().settings, settings);
}

TEST_F(Repair, TellsTilesOfOneSizeApartByTheirScales) {
  for (const Index3& tile : {Index3{8, 4, 4}, Index3{4, 8, 4}, Index3{16, 4, 2}, Index3{5, 7, 3}}) {
    CodecSettings settings = settings_of_profile("q10").value_or(CodecSettings());
    settings.gop = 3;
    settings.u_tile = tile;
    fs::remove_all(folder_);
    encode(work_ / "dumps", folder_, settings);
    lose_manifests(folder_);
    if (tile[0] == 5) {
      EXPECT_THAT(refusal([&] { repair(); }), HasSubstr("Give the --tile"));
      EXPECT_THAT(refusal([&] { repair({.hints = {Index3{7, 5, 3}}}); }), HasSubstr("Give the --tile"));
    }
    repair({.hints = {tile[0] == 5 ? std::optional(tile) : std::nullopt}});
    EXPECT_EQ(Archive(folder_).manifest().settings, settings);
  }
}

TEST(RepairOfTheRelease, RebuildsEachProfilesManifest) {
  for (const char* profile : {"adaptive", "paper", "q8", "q9", "q10", "q12", "q16"}) {
    const TempFolder folder;
    fs::copy(test_data("golden") / (std::string(profile) + ".ddc"), folder.path());
    Manifest original = Archive(folder.path()).manifest();
    lose_manifests(folder.path());
    Reporter silent;
    repair_archive(folder.path(), {}, silent);
    const Manifest rebuilt = Archive(folder.path()).manifest();
    original.settings.gop = rebuilt.settings.gop;  // a single GOP does not show it
    EXPECT_EQ(manifest_text(rebuilt), manifest_text(original));
  }
}

TEST(RepairOfTheRelease, TakesBackItsOnlyGroupWithItsAnchor) {
  const TempFolder folder;
  fs::copy(test_data("golden/paper.ddc"), folder.path());
  fs::remove(folder / "000001.anchor");
  Reporter silent;
  EXPECT_EQ(repair_archive(folder.path(), {}, silent).states, 1);
  fs::copy(test_data("golden/paper.ddc/000001.anchor"), folder.path());
  repair_archive(folder.path(), {}, silent);
  EXPECT_EQ(contents(folder / kManifestName), contents(test_data("golden/paper.ddc") / kManifestName));
}

TEST(RepairOfTheRelease, NeverBlessesAHeaderThatWouldDecodeToOtherValues) {
  const fs::path golden = test_data("golden/adaptive.ddc");
  Device host(Backend::kCpu, 1);
  Reporter silent;
  const std::vector<RestoredState> truth = restore_states(Archive(golden), {1, 3}, host);
  const std::size_t header_bytes = SealedHeader(OpenFile(golden / "000000.group", 0)).bytes.size();
  for (std::size_t at = 0; at < header_bytes; at += 3) {
    const TempFolder folder;
    fs::copy(golden, folder.path());
    lose_manifests(folder.path());
    flip_bit(folder / "000000.group", at);
    repair_archive(folder.path(), {}, silent);
    const Archive archive(folder.path());
    if (archive.manifest().groups[0].bytes > 0 && verify_archive(archive, host, silent).empty()) {
      const std::vector<RestoredState> restored = restore_states(archive, {1, 3}, host);
      for (std::size_t state = 0; state < truth.size(); ++state) {
        ASSERT_TRUE(restored[state].values.fields == truth[state].values.fields) << "byte " << at;
      }
    }
  }
}

TEST(RepairCost, IsTheEndsOfEachFileAndNotItsTiles) {
  const auto bytes_read = [] {
    std::string label;
    std::size_t bytes = 0;
    std::ifstream("/proc/self/io") >> label >> bytes;
    return bytes;
  };
  const TempFolder work;
  write_synthetic_run(work / "dumps", {64, 48, 32}, 7, 1);
  const std::size_t stored = encode(work / "dumps", work / "run.ddc", {.gop = 3}).stored_bytes();
  lose_manifests(work / "run.ddc");
  Reporter silent;
  const std::size_t before = bytes_read();
  repair_archive(work / "run.ddc", {}, silent);
  EXPECT_LT(bytes_read() - before, stored / 20);
}

}  // namespace
}  // namespace slowlight
