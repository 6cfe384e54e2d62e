#pragma once

#include "base/reporter.hpp"
#include "grrt/measure/measure_report.hpp"

namespace slowlight {

/// That of the EHT's images.
inline constexpr double kUsualBlurUas = 20;

/// The blur of the run whose output folder that is, or else the usual one.
double blur_for(const std::filesystem::path& path);

/// Each path is an image in ipole's layout, a folder of them, or an output folder. The summaries are complete, and keep
/// their pixels if asked.
std::vector<MovieSummary> measure_files(std::span<const std::filesystem::path> paths, const MeasureSettings& settings,
                                        bool keeps_pixels, int threads, Reporter& reporter);

/// For `count` images, in the order of time within each frequency. `image_at` is called from several threads.
std::vector<MovieSummary> measure_images(std::size_t count, const std::function<StoredImage(std::size_t)>& image_at,
                                         const MeasureSettings& settings, bool keeps_pixels, int threads,
                                         Reporter& reporter);

}  // namespace slowlight
