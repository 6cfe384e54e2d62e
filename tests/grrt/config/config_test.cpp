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
  EXPECT_EQ(to_yaml(read(text)).images, to_yaml(read(kLeast)).images);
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

TEST_F(Config, ExplainsBrokenYaml) {
  for (const char* line : {"quality = draft\n", "quality:draft\n", "frames:\n\tcount: 3\n", "quality:\n"}) {
    EXPECT_THAT(refused(kLeast + line), AllOf(HasSubstr("m87.yaml:"), HasSubstr("`key: value`"))) << line;
  }
}

TEST_F(Config, ReadsBackWhatItWrites) {
  const ConfigText first = to_yaml(read(kLeast, {"frames={start: 0.1, step: 3 h, count: 7}", "output=\"odd: 'é' #1\"",
                                                 "memory=low", "frequencies=[86.3 GHz, 1e14]"}));
  const ConfigText second = to_yaml(read(first.images + first.execution));
  EXPECT_EQ(first.images + first.execution, second.images + second.execution);
}

}  // namespace
}  // namespace slowlight
