#include "grrt/measure/measure_run.hpp"

#include <fmt/format.h>

#include "base/parallel_for.hpp"
#include "grrt/products/image_series.hpp"
#include "grrt/products/ipole_image.hpp"

namespace slowlight {

double blur_for(const std::filesystem::path& path) {
  const std::filesystem::path record = path / "run.yaml";
  if (std::error_code absent; !std::filesystem::is_regular_file(record, absent)) {
    return kUsualBlurUas;
  }
  Reporter silent;
  return read_survey({record}, {}, silent)[0].blur_uas;
}

std::vector<MovieSummary> measure_images(std::size_t count, const std::function<StoredImage(std::size_t)>& image_at,
                                         const MeasureSettings& settings, bool keeps_pixels, int threads,
                                         Reporter& reporter) {
  std::vector<MovieSummary> summaries;
  for (std::size_t first = 0; first < count;) {
    std::vector<std::optional<std::pair<StoredImage, MeasuredImage>>> batch(
        std::min<std::size_t>(2 * threads, count - first));
    parallel_for(batch.size(), threads, [&](std::size_t index) {
      StoredImage image = image_at(first + index);
      MeasuredImage measured(image, settings);
      batch[index].emplace(std::move(image), std::move(measured));
    });
    for (const auto& each : batch) {
      const auto& [image, measured] = each.value();  // NOLINT(bugprone-unchecked-optional-access): all have been made
      const double hertz = image.frequency_hz;
      const auto own = std::ranges::find_if(summaries, [&](const MovieSummary& summary) {
        return std::abs(summary.header().frequency_hz / hertz - 1) < 1e-5 &&
               rounded_frequency(summary.header().frequency_hz) == rounded_frequency(hertz);
      });
      (own != summaries.end() ? *own : summaries.emplace_back(keeps_pixels)).add(image, measured);
    }
    first += batch.size();
    reporter.progress("Measuring", static_cast<double>(first) / static_cast<double>(count),
                      fmt::format("{} of {} images", first, count));
  }
  complete_summaries(summaries);
  return summaries;
}

std::vector<MovieSummary> measure_files(std::span<const std::filesystem::path> paths, const MeasureSettings& settings,
                                        bool keeps_pixels, int threads, Reporter& reporter) {
  std::vector<std::filesystem::path> files;
  for (const auto& [frequency, images] : find_images(paths)) {
    require_one_movie(images);
    std::ranges::transform(images, std::back_inserter(files), &ImageEntry::path);
  }
  const auto image_at = [&](std::size_t index) {
    StoredImage image = read_image(files[index]);
    if (const auto [i, q, u, v] = image.flux_jy(); !std::isfinite(i + q + u + v)) {
      throw InputError(
          fmt::format("'{}' has pixels that are not finite. Make it again, or leave it out.", files[index].string()));
    }
    return image;
  };
  return measure_images(files.size(), image_at, settings, keeps_pixels, threads, reporter);
}

}  // namespace slowlight
