#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/table.hpp"
#include "base/text.hpp"
#include "grrt/pipeline/compare/compare_run.hpp"
#include "grrt/products/differences.hpp"
#include "grrt/products/ipole_image.hpp"
#include "grrt/products/polarimetry.hpp"

namespace slowlight {
namespace {

struct ImageEntry {
  double time_tg;
  std::filesystem::path path;
  bool is_polarized;

  auto operator<=>(const ImageEntry&) const = default;
};

/// By frequency, to six digits, and then by time and name.
using ImageSeries = std::map<double, std::vector<ImageEntry>>;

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
    series[std::stod(fmt::format("{:.6g}", image.frequency_hz))].push_back({image.time_tg, file, image.is_polarized});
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

bool are_close(double extent, double other) { return std::abs(extent / other - 1) <= 1e-3; }

bool are_one_angle(double angle_deg, double other_deg) {
  return std::abs(std::remainder(angle_deg - other_deg, 360)) <= 1e-2;
}

/// The tolerances let through ipole's older solar mass, and the hundredth of a pixel by which it shifts its rays.
bool have_same_field(const StoredImage& a, const StoredImage& b) {
  return a.width == b.width && a.height == b.height && are_close(a.fov_uas, b.fov_uas) &&
         are_close(a.pointing.height_uas, b.pointing.height_uas) &&
         std::hypot(a.pointing.offset_x - b.pointing.offset_x, a.pointing.offset_y - b.pointing.offset_y) <= 0.02 &&
         are_one_angle(a.pointing.position_angle_deg, b.pointing.position_angle_deg);
}

bool have_same_viewpoint(const Pointing& a, const Pointing& b) {
  return are_one_angle(a.inclination_deg, b.inclination_deg) && are_one_angle(a.azimuth_deg, b.azimuth_deg);
}

std::string describe_field(const std::filesystem::path& path, const StoredImage& image) {
  const Pointing& pointing = image.pointing;
  return fmt::format(
      "'{}' has {} x {} pixels across {:.5g} x {:.5g} uas, offset by [{:g}, {:g}], at a position angle of {:g} deg",
      path.string(), image.width, image.height, image.fov_uas, pointing.height_uas, pointing.offset_x,
      pointing.offset_y, pointing.position_angle_deg);
}

/// Returns whether the two were seen from the same direction.
bool add_pair(const std::filesystem::path& path, const std::filesystem::path& reference_path, bool is_polarized,
              double blur_uas, Differences& differences) {
  const auto read = is_polarized ? read_image : read_unpolarized_image;
  StoredImage image = read(path);
  StoredImage reference = read(reference_path);
  if (!have_same_field(image, reference)) {
    throw InputError(fmt::format(
        "cannot compare images of different fields: {}, and {}. Render both with the same pixels, field of view, "
        "offset and position angle.",
        describe_field(path, image), describe_field(reference_path, reference)));
  }
  if (blur_uas > 0 && !are_close(image.fov_uas / image.width, image.pointing.height_uas / image.height)) {
    throw InputError(
        fmt::format("cannot blur pixels that are not square: {}. Leave out --blur.", describe_field(path, image)));
  }
  const bool is_same_view = have_same_viewpoint(image.pointing, reference.pointing);
  differences.add(blurred(std::move(image), blur_uas).polarized, blurred(std::move(reference), blur_uas).polarized);
  return is_same_view;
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
  bool views_differ = false;
  for (const auto& [frequency, series] : ours) {
    const std::vector<ImageEntry>& counterparts = theirs.at(frequency);
    const bool is_polarized = std::ranges::all_of(series, &ImageEntry::is_polarized) &&
                              std::ranges::all_of(counterparts, &ImageEntry::is_polarized);
    if (!is_polarized) {
      reporter.note(
          fmt::format("At {}, an image is unpolarized, so only `unpol` is compared.", format_frequency(frequency)));
    }
    Differences differences;
    for (std::size_t index = 0; index < series.size(); ++index) {
      times_differ |= std::abs(counterparts[index].time_tg - series[index].time_tg) > 1e-3;
      views_differ |= !add_pair(series[index].path, counterparts[index].path, is_polarized, blur_uas, differences);
    }
    const auto known = [&](StokesErrors errors) {
      std::fill(errors.begin() + (is_polarized ? 4 : 1), errors.end(), std::nan(""));
      return errors;
    };
    const auto add_row = [&](const char* norm, const StokesErrors& errors, std::initializer_list<Table::Cell> rest) {
      auto& row = table.rows.emplace_back(
          std::vector<Table::Cell>{{frequency / 1e9, 6}, {static_cast<double>(series.size()), 9}, std::string(norm)});
      std::ranges::for_each(errors, [&](double error) { row.emplace_back(error, 3); });
      row.insert(row.end(), rest);
    };
    add_row("own", known(differences.pooled()), {{differences.integrated(), 3}, {differences.worst_image(), 3}});
    add_row("of I", known(differences.shares_of_intensity()), {std::string(), std::string()});
    json.push_back({{"frequency_Hz", frequency},
                    {"images", series.size()},
                    {"pooled", known(differences.pooled())},
                    {"shares_of_intensity", known(differences.shares_of_intensity())},
                    {"integrated", differences.integrated()},
                    {"worst_image", differences.worst_image()}});
  }
  if (times_differ) {
    reporter.warn("the images' times differ. They were paired in the order of time.");
  }
  if (views_differ) {
    reporter.warn("the cameras' inclinations or azimuths differ, so the images show the source from different sides.");
  }
  results << (as_json ? json.dump(2) + "\n" : table.plain());
}

}  // namespace slowlight
