#include "base/text.hpp"
#include "tests/support/support.hpp"

namespace slowlight {
namespace {

using testing::ElementsAre;

const std::string kLeast =
    "input: dumps\n"
    "black_hole: {mass: 6.5e9 Msun, distance: 16.9 Mpc}\n"
    "plasma: {mass_unit: 1.2e26 g, r_high: 40}\n"
    "camera: {inclination: 163 deg, fov: 160 uas}\n"
    "frequencies: [230 GHz]\n";

class Config : public testing::Test {
 protected:
  RenderConfig read(const std::string& text, const std::vector<std::string>& overrides = {}) {
    publish_text(work_ / "m87.yaml", text, Durability::kAtomic);
    return read_render_config(work_ / "m87.yaml", overrides, notes_);
  }
  std::string refused(const std::string& text, const std::vector<std::string>& overrides = {}) {
    return refusal([&] { read(text, overrides); });
  }

  TempFolder work_;
  Notes notes_;
};

TEST_F(Config, FillsInDefaultsAndResolvesPathsAgainstItsFile) {
  const RenderConfig config = read(kLeast);
  EXPECT_EQ(config.input, fs::weakly_canonical(work_ / "dumps"));
  EXPECT_EQ(config.output, work_ / "m87");
  EXPECT_EQ(config.camera.width, 512);
  EXPECT_EQ(config.plasma.r_max_rg, std::nullopt);
  EXPECT_NEAR(config.camera.fov_rg, 160 / 3.79637, 1e-3);  // GM / (c^2 D) in microarcseconds
  EXPECT_EQ(read(kLeast, {"output=a b#c"}).output, fs::current_path() / "a b#c");
}

TEST_F(Config, TakesAnySpellingOfAValue) {
  for (const std::string frequency :
       {"230e9", "2.3e+11", "\"230e9\"", "230GHz", "0.23 THz", "[230000 MHz]", "+230 ghz"}) {
    EXPECT_THAT(read(kLeast, {"frequencies=" + frequency}).frequencies_hz, ElementsAre(testing::DoubleEq(230e9)))
        << frequency;
  }
  EXPECT_NEAR(read(kLeast, {"camera.inclination=1.5707963 rad"}).camera.inclination_deg, 90, 1e-5);
  EXPECT_NEAR(read(kLeast, {"frames.step=1 d"}).frames.step_tg.value_or(0), 86400 / (6.5e9 * 4.925491e-6), 1e-5);
  EXPECT_EQ(read(kLeast, {"memory=1.5 GiB"}).memory.bytes, 1610612736);
  EXPECT_EQ(read(kLeast, {"camera.pixels=[30, 20]"}).camera.height, 20);
}

TEST_F(Config, TakesWindowsLineEndsAndAByteOrderMark) {
  std::string text = "\xEF\xBB\xBF";
  for (const char letter : kLeast) {
    text += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  }
  EXPECT_EQ(to_yaml(read(text), kImages), to_yaml(read(kLeast), kImages));
}

TEST_F(Config, NamesTheLineOfAnUnknownKeyAndTheNearestKnownOne) {
  EXPECT_THAT(refused(kLeast + "qualty: draft\n"), AllOf(HasSubstr("m87.yaml:6"), HasSubstr("`quality`")));
  EXPECT_THAT(refused(kLeast + "thetacam: 17\n"), HasSubstr("`camera.inclination`"));
  EXPECT_THAT(refused(kLeast + "pixels: 64\n"), HasSubstr("`camera.pixels`"));
  EXPECT_THAT(refused(kLeast, {"camera.pixls=64"}), AllOf(HasSubstr("--set"), HasSubstr("`camera.pixels`")));
}

TEST_F(Config, RefusesARepeatedKeyWithBothLines) {
  EXPECT_THAT(refused(kLeast + "plasma: {r_high: 10}\n"), AllOf(HasSubstr("m87.yaml:6"), HasSubstr("line 3")));
}

TEST_F(Config, ReportsAllBadValuesTogether) {
  EXPECT_THAT(refused(kLeast, {"camera.pixels=128.5", "camera.fov=160 GHz", "black_hole.mass=6,5e9 Msun",
                               "plasma.r_high=.nan", "frequencies=230", "camera.azimuth=1.57"}),
              AllOf(HasSubstr("6 problems"), HasSubstr("whole number"), HasSubstr("`GHz` is not one of its units"),
                    HasSubstr("decimal point"), HasSubstr("finite"), HasSubstr("outside the range"),
                    HasSubstr("without its unit")));
}

TEST_F(Config, ABadFluxHidesNoOtherFault) {
  EXPECT_THAT(
      refused(kLeast, {"plasma.mass_unit=null", "plasma.flux=x", "plasma.flux_frequency=86 GHz", "plasma.kappa=4"}),
      AllOf(HasSubstr("2 problems"), HasSubstr("`plasma.kappa` has no effect")));
}

TEST_F(Config, SuggestsOnlyTheKeysOfTheChosenSource) {
  EXPECT_THAT(refused(kLeast, {"input=null", "plasma=null", "source={model: thin_disc, sise: 3}"}),
              HasSubstr("Did you mean `source.spin`"));
}

TEST_F(Config, ExplainsBrokenYaml) {
  for (const char* line : {"quality = draft\n", "quality:draft\n", "frames:\n\tcount: 3\n", "quality:\n"}) {
    EXPECT_THAT(refused(kLeast + line), AllOf(HasSubstr("m87.yaml:"), HasSubstr("`key: value`"))) << line;
  }
}

TEST_F(Config, ReadsBackWhatItWrites) {
  const RenderConfig first =
      read(kLeast, {"frames={start: 0.1, step: 3 h, count: 7}", "output=\"odd: 'é' #1\"", "memory=low",
                    "frequencies=[86.3 GHz, 1e14]", "capture.pixels=[[1, 2], [3, 4]]", "compare.name=\"null\""});
  const RenderConfig second = read(to_yaml(first, ~0U));
  EXPECT_EQ(second.output.filename(), "odd: 'é' #1");
  EXPECT_EQ(second.frames.step_tg, first.frames.step_tg);
  EXPECT_THAT(second.frequencies_hz, ElementsAre(86.3e9, 1e14));
  EXPECT_THAT(second.capture.pixels, ElementsAre(std::array{1, 2}, std::array{3, 4}));
  EXPECT_EQ(second.compare.name, "null");
  EXPECT_EQ(first_difference(first, second, ~0U), nullptr);
}

/// The words in backticks within a page's tables.
std::set<std::string> tabulated_words(const std::string& page, std::size_t most_columns) {
  std::set<std::string> words;
  const std::string text = contents(project_file("docs/" + page));
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> cells = split(line, '|');
    for (std::size_t cell = 1; line.starts_with('|') && cell < std::min(cells.size(), 1 + most_columns); ++cell) {
      const std::vector<std::string_view> parts = split(cells[cell], '`');
      for (std::size_t part = 1; part < parts.size(); part += 2) {
        words.emplace(parts[part]);
      }
    }
  }
  return words;
}

TEST(ConfigKeys, AreAllInTheManual) {
  const std::map<std::string, std::string> pages{{"plasma", "plasma.md"},
                                                 {"source", "sources.md"},
                                                 {"compare", "compare.md"},
                                                 {"capture", "capture.md"},
                                                 {"picture", "output.md"}};
  const std::set<std::string> main_table = tabulated_words("config.md", 1);
  for (const Key& key : config_keys()) {
    const auto page = pages.find(key.name.substr(0, key.name.find('.')));
    const std::set<std::string> words =
        page != pages.end() ? tabulated_words(page->second, 2) : std::set<std::string>();
    EXPECT_TRUE(main_table.contains(key.name) || words.contains(key.name) || words.contains(std::string(key.leaf())))
        << key.name;
  }
}

TEST(ConfigKeys, IncludeAllThatTheManualLists) {
  const std::set<std::string> others{"preset", "picture", "compare", "capture", "M87*", "Sgr A*"};
  for (const std::string& word : tabulated_words("config.md", 1)) {
    EXPECT_TRUE(others.contains(word) || std::ranges::count(config_keys(), word, &Key::name) > 0) << word;
  }
}

TEST_F(Config, TellsWhichModelsCanShareRaysAndFrames) {
  const auto differs = [&](const std::string& change, unsigned affects) {
    return first_difference(read(kLeast), read(kLeast, {change}), affects) != nullptr;
  };
  for (const char* change :
       {"camera.azimuth=10", "camera.pixels=8", "plasma.sigma_cut=2", "plasma.polar_cut=0", "quality=draft"}) {
    EXPECT_TRUE(differs(change, kRays)) << change;
  }
  for (const char* change :
       {"plasma.r_high=10", "plasma.reverse_field=true", "plasma.mass_unit=1e25", "frequencies=86 GHz"}) {
    EXPECT_TRUE(differs(change, kPixels) && !differs(change, kRays)) << change;
  }
  for (const char* change : {"frames.count=3", "black_hole.position=[1, 2]", "threads=1", "memory=low", "movie=gif"}) {
    EXPECT_TRUE(differs(change, ~0U) && !differs(change, kPixels)) << change;
  }
}

TEST_F(Config, NamesTheSettingsThatAFrontDoesNotUse) {
  const auto warnings = [&](Front front, const std::vector<std::string>& overrides) {
    Notes notes;
    warn_of_unused_keys(read(kLeast, overrides), front, notes);
    return notes.text;
  };
  EXPECT_THAT(warnings(Front::kPython, {"maps=true", "fits=true"}),
              HasSubstr("`fits`, `maps` have no effect in Python"));
  EXPECT_THAT(warnings(Front::kPython, {"compare.cadences=[1]"}), HasSubstr("`compare` has no effect in Python"));
  EXPECT_EQ(warnings(Front::kRender, {"compare.cadences=[1]"}), "");
  EXPECT_THAT(warnings(Front::kCompare, {"pictures=true"}), HasSubstr("`pictures`"));
  EXPECT_EQ(warnings(Front::kCompare, {"pictures=false", "movie=none", "blur=20 uas"}), "");
}

}  // namespace
}  // namespace slowlight
