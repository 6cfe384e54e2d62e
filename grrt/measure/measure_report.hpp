#pragma once

// The forms in which measures are handed over. Each takes the completed summaries of a run's frequencies.

#include "base/files.hpp"
#include "grrt/measure/movie_measures.hpp"

namespace slowlight {

using Summaries = std::span<const MovieSummary>;

std::vector<std::string> light_curve_heading();
std::vector<Table::Cell> light_curve_row(const MovieSummary& summary, int frame);
std::string light_curve_csv(Summaries summaries);
std::string spectrum_csv(Summaries summaries);

/// All numbers but those of the maps. What is undefined is null.
std::string measures_json(Summaries summaries, const MeasureSettings& settings);
/// A row for each quantity, with its mean and spread at each frequency.
Table measures_table(Summaries summaries);

struct MeasureMap {
  std::string name;  ///< such as "230GHz/spectral_index"
  std::size_t rows;
  std::vector<double> values = {};  ///< luminosities pass the range of a float
};

using MeanImage = std::function<StoredImage(const MovieSummary&)>;
using MapSink = std::function<void(MeasureMap&&)>;

/// Those of the pattern's motion, and of the mean images.
void make_maps(Summaries summaries, const MeasureSettings& settings, const MeanImage& mean_image, const MapSink& sink);
/// As an HDF5 file.
void write_maps(const std::filesystem::path& path, Summaries summaries, const MeasureSettings& settings,
                const MeanImage& mean_image);

}  // namespace slowlight
