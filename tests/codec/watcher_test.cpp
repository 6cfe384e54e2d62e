#include "codec/watch/watcher.hpp"

#include "tests/support/support.hpp"

namespace slowlight {
namespace {

using testing::ElementsAre;

/// A simulation whose nine dumps appear one at a time.
class Watch : public testing::Test {
 protected:
  void SetUp() override {
    write_synthetic_run(work_ / "source", {24, 8, 4}, 9, 1);
    make_folder(dumps_);
  }
  static std::string name(int number) { return fmt::format("torus.out0.{:05}.phdf", number); }
  void simulate(int first, int last) const {
    for (int number = first; number <= last; ++number) {
      fs::copy_file(work_ / "source" / name(number), dumps_ / name(number), fs::copy_options::overwrite_existing);
    }
  }
  std::vector<int> remaining() const {
    std::vector<int> numbers;
    for (const auto& [file, bytes] : snapshot(dumps_)) {
      numbers.push_back(std::stoi(file.substr(11, 5)));
    }
    return numbers;
  }
  std::size_t archived() const {
    return fs::exists(archive_ / kManifestName) ? Archive(archive_).manifest().times_tg.size() : 0;
  }
  Outcome run_watcher(std::vector<std::string> words) const {
    words.insert(words.end(),
                 {"watch", dumps_, archive_, "--gop", "3", "--delete", "--until-idle", "0", "--threads", "1"});
    return run_program(work_.path(), words);
  }

  TempFolder work_;
  fs::path dumps_ = work_ / "dumps", archive_ = work_ / "run.ddc";
  WatchOptions options_{.encode = {{.gop = 3}}, .deletes = true};
  Notes notes_;
};

TEST_F(Watch, ArchivesAndDeletesEachGopOnceItIsComplete) {
  Watcher watcher(dumps_, archive_, options_, notes_);
  watcher.poll(false);
  simulate(0, 3);
  watcher.poll(false);
  EXPECT_THAT(remaining(), ElementsAre(1, 2, 3));  // the newest may still be growing
  watcher.poll(false);
  EXPECT_THAT(remaining(), ElementsAre());
  simulate(4, 8);
  watcher.poll(false);
  EXPECT_EQ(archived(), 7);

  RenderConfig growing = m87_config(archive_, 4, 20);
  growing.light = Light::kFast;
  EXPECT_EQ(render(growing).frames.size(), 7);

  watcher.poll(true);
  EXPECT_THAT(remaining(), ElementsAre());
  EXPECT_EQ(snapshot(archive_), snapshot(encode(work_ / "source", work_ / "batch.ddc", {.gop = 3}).folder()));
}

TEST_F(Watch, WaitsForAFileThatIsCutShort) {
  Watcher watcher(dumps_, archive_, options_, notes_);
  simulate(0, 6);
  fs::resize_file(dumps_ / name(2), 5000);
  watcher.poll(false);
  watcher.poll(false);
  EXPECT_EQ(archived(), 1);
  EXPECT_THAT(notes_.text, AllOf(HasSubstr("waiting"), HasSubstr(name(2))));
  EXPECT_THAT(refusal([&] { watcher.poll(true); }), HasSubstr("truncated"));
  simulate(2, 2);
  watcher.poll(true);
  EXPECT_EQ(archived(), 7);
}

TEST_F(Watch, KeepsAnchorsIfAsked) {
  options_.keeps_anchors = true;
  simulate(0, 8);
  Watcher(dumps_, archive_, options_, notes_).poll(true);
  EXPECT_THAT(remaining(), ElementsAre(0, 3, 6, 8));
}

TEST_F(Watch, KeepsADumpThatChangedAfterItWasArchived) {
  simulate(0, 8);
  encode(dumps_, archive_, {.gop = 3});
  hdf5::File::open_for_writing(dumps_ / name(4)).write({"Info", "Note"}, std::string("added later"));
  Watcher(dumps_, archive_, options_, notes_).poll(true);
  EXPECT_THAT(remaining(), ElementsAre(4));
  EXPECT_THAT(notes_.text, HasSubstr("kept"));
}

TEST_F(Watch, KeepsAFinalDumpThatRepeatsTheLastTimeAndStillRestarts) {
  simulate(0, 8);
  const fs::path final_dump = dumps_ / "torus.out0.final.phdf";
  fs::copy_file(dumps_ / name(8), final_dump);
  hdf5::File::open_for_writing(final_dump).write({"Info", "WallTime"}, 1.0);
  Watcher(dumps_, archive_, options_, notes_).poll(true);
  Watcher(dumps_, archive_, options_, notes_).poll(true);
  EXPECT_EQ(archived(), 9);
  EXPECT_THAT(snapshot(dumps_), ElementsAre(testing::Key("torus.out0.final.phdf")));
}

TEST_F(Watch, KeepsADumpWithAFieldThatWasLeftOut) {
  fs::copy_file(test_data("formats/mks_2d_electrons.phdf"), dumps_ / name(0));
  options_.encode.datasets = {"prims.rho"};
  Watcher(dumps_, archive_, options_, notes_).poll(true);
  EXPECT_EQ(archived(), 1);
  EXPECT_THAT(remaining(), ElementsAre(0));
}

TEST_F(Watch, LosesNothingWhenKilledOrOutOfSpaceAtAnyFileOperation) {
  const auto undisturbed = snapshot(encode(work_ / "source", work_ / "batch.ddc", {.gop = 3}).folder());
  Device device(Backend::kCpu, 1);
  for (const std::string fault : {"kill", "full"}) {
    int operation = 1;
    for (;; ++operation) {
      SCOPED_TRACE(fault + " at operation " + std::to_string(operation));
      fs::remove_all(archive_);
      simulate(0, 8);
      const Outcome outcome = run_watcher(
          {"LD_PRELOAD=" SLOWLIGHT_FAULT_INJECTOR, "FAULT=" + fault, fmt::format("FAULT_AT={}", operation)});
      if (outcome.messages.find("fault injected") == std::string::npos) {
        ASSERT_EQ(outcome.status, 0) << outcome.messages;
        break;
      }
      ASSERT_THAT(outcome.status, fault == "kill" ? testing::AnyOf(137, 137) : testing::AnyOf(0, 2))
          << outcome.messages;
      const std::size_t states = archived();
      for (int number = static_cast<int>(states); number < 9; ++number) {
        ASSERT_EQ(contents(dumps_ / name(number)), contents(work_ / "source" / name(number)));
      }
      if (states > 0) {
        const std::vector<DumpEntry> originals = find_dumps(work_ / "source", notes_).dumps;
        for (const DumpCheck& check :
             check_against(Archive(archive_), std::span(originals).first(states), device, notes_)) {
          ASSERT_EQ(check.fault, "");
        }
      }
      const Outcome restart = run_watcher({});
      ASSERT_EQ(restart.status, 0) << restart.messages;
      ASSERT_EQ(snapshot(archive_), undisturbed);
      ASSERT_THAT(remaining(), ElementsAre());
    }
    EXPECT_GT(operation, 60);
  }
}

}  // namespace
}  // namespace slowlight
