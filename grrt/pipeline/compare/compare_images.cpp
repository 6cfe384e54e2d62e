#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/table.hpp"
#include "grrt/pipeline/compare/compare_run.hpp"
#include "grrt/products/differences.hpp"
#include "grrt/products/image_series.hpp"
#include "grrt/products/ipole_image.hpp"
#include "grrt/products/sky_plane.hpp"

namespace slowlight {
namespace {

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
  if (blur_uas > 0 && !has_square_pixels(image)) {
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
  const ImageSeries ours = find_images({&images, 1});
  const ImageSeries theirs = find_images({&references, 1});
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
    const auto has_stokes = [](const ImageEntry& each) { return each.header.is_polarized; };
    const bool is_polarized = std::ranges::all_of(series, has_stokes) && std::ranges::all_of(counterparts, has_stokes);
    if (!is_polarized) {
      reporter.note(
          fmt::format("At {}, an image is unpolarized, so only `unpol` is compared.", format_frequency(frequency)));
    }
    Differences differences;
    for (std::size_t index = 0; index < series.size(); ++index) {
      times_differ |= std::abs(counterparts[index].header.time_tg - series[index].header.time_tg) > 1e-3;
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
