#include "grrt/output/run_record.hpp"

#include <fmt/format.h>

#include <regex>
#include <utility>

#include "codec/io/files.hpp"
#include "kernels/platform/errors.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRunHeading =
    "# Written by slowlight: every setting of this run. Rendering this file repeats it.\n";

std::vector<fs::path> products_in(const fs::path& folder) {
  static const std::regex product(
      R"((frame_\d+|average|movie)_[-+.e\d]+GHz\.(h5|png|fits|mp4|gif)(\.partial)?|spectrum\.csv|capture\.h5)");
  std::vector<fs::path> paths;
  for (const char* subfolder : {"", "frames", "pictures", "fits"}) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / subfolder, absent)) {
      if (std::regex_match(entry.path().filename().string(), product)) {
        paths.push_back(entry.path());
      }
    }
  }
  return paths;
}

}  // namespace

void remove_products(const fs::path& folder) {
  for (const fs::path& path : products_in(folder)) {
    fs::remove(path);
  }
  fs::remove(folder / "lightcurve.csv");
  fs::remove(folder / "report.json");
}

/// What is done with the images afterwards, such as a blur, is not part of it.
std::string RunRecord::identity(const RenderConfig& config) const {
  RenderConfig plain = config;
  plain.plasma.flux.reset();
  plain.compare = {"", config.compare.cadences_tg, config.compare.archives, config.compare.profiles,
                   config.compare.fast_light};
  const ConfigText text = to_yaml(plain);
  return text.images + (kind_ == Kind::kComparison ? text.comparison : "");
}

bool RunRecord::adopt(const std::string& record) {
  RenderConfig earlier;
  try {
    Reporter silent;
    earlier = read_render_config(config_.output / "run.yaml", {}, silent);
  } catch (const InputError&) {
    return false;
  }
  RenderConfig resumed = config_;
  if (config_.plasma.flux) {
    resumed.plasma.mass_unit_g = earlier.plasma.mass_unit_g;
    const std::string text = to_yaml(resumed).images;
    const std::size_t line = text.find("  mass_unit:");
    if (record.find(text.substr(line, text.find('\n', line) + 1 - line)) == std::string::npos) {
      return false;  // its comment names another flux
    }
  }
  if (identity(resumed) != identity(earlier)) {
    return false;
  }
  config_ = resumed;
  return true;
}

RunRecord::RunRecord(RenderConfig& config, Kind kind, bool overwrite) : config_(config), kind_(kind) {
  const fs::path& folder = config.output;
  std::error_code absent;
  if (fs::exists(folder) && (!fs::is_directory(folder) || fs::equivalent(folder, config.input, absent))) {
    throw InputError(fmt::format("cannot write to '{}': it is {}. Set `output` to another folder.", folder.string(),
                                 fs::is_directory(folder) ? "the input" : "a file"));
  }
  const bool has_record = fs::exists(folder / "run.yaml");
  const std::string record = has_record ? read_text(folder / "run.yaml", std::size_t{1} << 30) : "";
  const bool is_ours = record.starts_with(kRunHeading);
  // A replay has only some pixels, so it must not take the place of a render.
  if (!overwrite && is_ours && kind != Kind::kReplay && adopt(record)) {
    return;
  }
  const bool foreign_files = !is_ours && (has_record || fs::exists(folder / "lightcurve.csv"));
  replaces_results_ = foreign_files || !products_in(folder).empty() || !products_in(folder / "reference").empty();
  if (replaces_results_ && !overwrite) {
    throw InputError(fmt::format(
        "'{}' holds {}. Set `output` to another folder, or pass --overwrite to replace them.", folder.string(),
        kind == Kind::kReplay ? "earlier results" : "results that were made with other settings"));
  }
}

void RunRecord::catch_up() {
  if (fs::exists(config_.output / "run.yaml")) {
    adopt(read_text(config_.output / "run.yaml", std::size_t{1} << 30));
  }
}

void RunRecord::write() {
  make_folder(config_.output);
  if (std::exchange(replaces_results_, false)) {
    remove_products(config_.output);
  }
  const ConfigText text = to_yaml(config_);
  publish_text(config_.output / "run.yaml",
               std::string(kRunHeading) + text.images + (kind_ == Kind::kComparison ? text.comparison : "") +
                   text.capture + text.execution,
               Durability::kAtomic);
}

}  // namespace slowlight
