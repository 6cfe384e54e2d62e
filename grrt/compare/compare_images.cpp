#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "codec/io/text.hpp"
#include "grrt/compare/compare_run.hpp"
#include "grrt/compare/differences.hpp"
#include "grrt/output/ipole_image.hpp"
#include "grrt/output/polarimetry.hpp"
#include "grrt/output/table.hpp"

namespace slowlight {
namespace {

/// By frequency, to six digits, and then by time and name.
using ImageSeries = std::map<double, std::vector<std::pair<double, std::filesystem::path>>>;

ImageSeries find_images(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files{path};
  if (std::filesystem::is_directory(path)) {
    files.clear();
    for (const auto& entry :
         std::filesystem::directory_iterator(std::filesystem::is_directory(path / "frames") ? path / "frames" : path)) {
      const std::filesystem::path extension = entry.path().extension();
      if ((extension == ".h5" || extension == ".hdf5") && !entry.path().filename().string().starts_with('.')) {
        files.push_back(entry.path());
      }
    }
  }
  if (files.empty()) {
    throw InputError(
        fmt::format("'{}' holds no HDF5 images. Name an output folder, or a folder of ipole's images.", path.string()));
  }
  ImageSeries series;
  for (const std::filesystem::path& file : files) {
    const StoredImage image = read_image(file);
    series[std::stod(fmt::format("{:.6g}", image.frequency_hz))].emplace_back(image.time_tg, file);
  }
  for (auto& [frequency, images] : series) {
    std::ranges::sort(images);
  }
  return series;
}

std::string describe_series(const ImageSeries& series) {
  std::string text;
  for (const auto& [frequency, images] : series) {
    text += fmt::format("{}{} at {}", text.empty() ? "" : ", ", counted(images.size(), "image"),
                        format_frequency(frequency));
  }
  return text;
}

void add_pair(const std::filesystem::path& path, const std::filesystem::path& reference_path, double blur_uas,
              Differences& differences) {
  const StoredImage image = blurred(read_image(path), blur_uas);
  const StoredImage reference = blurred(read_image(reference_path), blur_uas);
  if (image.width != reference.width || image.height != reference.height ||
      std::abs(image.fov_uas / reference.fov_uas - 1) > 1e-3) {
    throw InputError(
        fmt::format("cannot compare '{}', of {} x {} pixels across {:.5g} uas, with '{}', of {} x {} across {:.5g} "
                    "uas. Render both with the same pixels and field of view.",
                    path.string(), image.width, image.height, image.fov_uas, reference_path.string(), reference.width,
                    reference.height, reference.fov_uas));
  }
  differences.add(image.polarized, reference.polarized);
}

}  // namespace

void compare_images(const std::filesystem::path& images, const std::filesystem::path& references, double blur_uas,
                    bool as_json, Reporter& reporter, std::ostream& results) {
  const ImageSeries ours = find_images(images);
  const ImageSeries theirs = find_images(references);
  if (describe_series(ours) != describe_series(theirs)) {
    throw InputError(fmt::format(
        "cannot pair the images: '{}' has {}, and '{}' has {}. Name two files, or folders with the same frames.",
        images.string(), describe_series(ours), references.string(), describe_series(theirs)));
  }
  Table table{{"GHz", "Images", "Norm", "I", "Q", "U", "V", "I_int", "Worst"}};
  nlohmann::ordered_json json;
  bool times_differ = false;
  for (const auto& [frequency, series] : ours) {
    Differences differences;
    for (std::size_t index = 0; index < series.size(); ++index) {
      const auto& [time_tg, reference] = theirs.at(frequency)[index];
      times_differ = times_differ || std::abs(time_tg - series[index].first) > 1e-3;
      add_pair(series[index].second, reference, blur_uas, differences);
    }
    const auto add_row = [&](const char* norm, const StokesErrors& errors, std::initializer_list<Table::Cell> rest) {
      auto& row = table.rows.emplace_back(
          std::vector<Table::Cell>{{frequency / 1e9, 6}, {static_cast<double>(series.size()), 9}, std::string(norm)});
      std::ranges::for_each(errors, [&](double error) { row.emplace_back(error, 3); });
      row.insert(row.end(), rest);
    };
    add_row("own", differences.pooled(), {{differences.integrated(), 3}, {differences.worst_image(), 3}});
    add_row("of I", differences.shares_of_intensity(), {std::string(), std::string()});
    json.push_back({{"frequency_Hz", frequency},
                    {"images", series.size()},
                    {"pooled", differences.pooled()},
                    {"shares_of_intensity", differences.shares_of_intensity()},
                    {"integrated", differences.integrated()},
                    {"worst_image", differences.worst_image()}});
  }
  if (times_differ) {
    reporter.warn("the images' times differ. They were paired in the order of time.");
  }
  results << (as_json ? json.dump(2) + "\n" : table.plain());
}

}  // namespace slowlight
