#include "grrt/products/image_series.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "grrt/products/ipole_image.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

bool are_close(double extent, double other) { return std::abs(extent / other - 1) <= 1e-3; }

bool are_one_angle(double angle_deg, double other_deg) {
  return std::abs(std::remainder(angle_deg - other_deg, 360)) <= 1e-2;
}

std::vector<fs::path> image_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(fs::is_directory(folder / "frames") ? folder / "frames" : folder)) {
    const fs::path extension = entry.path().extension();
    if ((extension == ".h5" || extension == ".hdf5") && !entry.path().filename().string().starts_with('.')) {
      files.push_back(entry.path());
    }
  }
  if (files.empty()) {
    throw InputError(
        fmt::format("'{}' holds no HDF5 images. Name {}, or a folder of ipole's images.", folder.string(),
                    fs::exists(folder / "survey.csv") ? "the folder of one of its models" : "an output folder"));
  }
  return files;
}

}  // namespace

ImageSeries find_images(std::span<const fs::path> paths) {
  ImageSeries series;
  for (const fs::path& path : paths) {
    for (const fs::path& file : fs::is_directory(path) ? image_files_in(path) : std::vector{path}) {
      StoredImage header = read_image_header(file);
      if (!(header.pixel_uas() > 0 && header.frequency_hz > 0) ||
          !std::isfinite(header.pixel_uas() + header.frequency_hz + header.time_tg + header.flux_scale)) {
        throw InputError(fmt::format(
            "'{}' has no pixels, or its field of view, frequency, time or scale is not a usable number. Make it again.",
            file.string()));
      }
      std::vector<ImageEntry>& images = series[rounded_frequency(header.frequency_hz)];
      images.push_back({file, std::move(header)});
    }
  }
  for (auto& [frequency, images] : series) {
    std::ranges::sort(images, {}, [](const ImageEntry& each) { return std::tie(each.header.time_tg, each.path); });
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

bool has_square_pixels(const StoredImage& image) {
  return are_close(image.pixel_uas(), image.pointing.height_uas / image.height);
}

void require_one_movie(std::span<const ImageEntry> images) {
  const auto& [first_path, first] = images.front();
  if (!has_square_pixels(first)) {
    throw InputError(fmt::format("the pixels must be square, but {}. Render it with square ones.",
                                 describe_field(first_path, first)));
  }
  for (std::size_t index = 1; index < images.size(); ++index) {
    const auto& [path, image] = images[index];
    if (!have_same_field(first, image)) {
      throw InputError(fmt::format("the images are not of one movie: {}, and {}. Name those of one run.",
                                   describe_field(first_path, first), describe_field(path, image)));
    }
    if (!have_same_viewpoint(first.pointing, image.pointing) ||
        std::abs(image.scale.mass_unit_g / first.scale.mass_unit_g - 1) > 1e-3) {
      throw InputError(
          fmt::format("the images are not of one movie: '{}' and '{}' differ in their viewpoint or their mass unit. "
                      "Name those of one model.",
                      first_path.string(), path.string()));
    }
    if (image.time_tg == images[index - 1].header.time_tg) {
      throw InputError(fmt::format(
          "the images are not of one movie: '{}' and '{}' have one time and frequency. Name those of one model.",
          images[index - 1].path.string(), path.string()));
    }
  }
}

}  // namespace slowlight
