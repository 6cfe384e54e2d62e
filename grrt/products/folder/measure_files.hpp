#pragma once

#include "grrt/measure/measure_report.hpp"
#include "grrt/products/folder/own_files.hpp"

namespace slowlight {

/// Writes measures.json, measures.h5, and for several frequencies spectrum.csv.
void publish_measures(const std::filesystem::path& folder, OwnFiles& files, Summaries summaries,
                      const MeasureSettings& settings, const MeanImage& mean_image);

/// Those and the light curve, of summaries that have kept their pixels.
void write_measure_folder(const std::filesystem::path& folder, bool overwrite, Summaries summaries,
                          const MeasureSettings& settings);

}  // namespace slowlight
