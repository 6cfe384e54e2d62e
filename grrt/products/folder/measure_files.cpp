#include "grrt/products/folder/measure_files.hpp"

#include <fmt/format.h>

#include "grrt/products/folder/folder_contents.hpp"
#include "grrt/products/folder/folder_lock.hpp"

namespace slowlight {

void publish_measures(const std::filesystem::path& folder, OwnFiles& files, Summaries summaries,
                      const MeasureSettings& settings, const MeanImage& mean_image) {
  files.publish(folder / "measures.json", bytes_of(measures_json(summaries, settings)));
  if (summaries.size() > 1) {
    files.publish(folder / "spectrum.csv", bytes_of(spectrum_csv(summaries)));
  }
  const std::filesystem::path maps = folder / "measures.h5";
  files.require_replaceable(maps);
  files.enter_growing(maps);
  write_maps(maps, summaries, settings, mean_image);
  files.enter(maps);
}

void write_measure_folder(const std::filesystem::path& folder, bool overwrite, Summaries summaries,
                          const MeasureSettings& settings) {
  if (!overwrite && std::filesystem::exists(folder / kRecordName)) {
    throw InputError(fmt::format(
        "'{}' holds a run, with measures of its own. Name another folder, or pass --overwrite.", folder.string()));
  }
  const FolderLock lock(folder, Team(), 0);
  OwnFiles files(folder, overwrite);
  if (!files.has_list()) {
    FolderContents(files, false).start_list();
  }
  for (const char* name : {"lightcurve.csv", "measures.json", "measures.h5"}) {
    files.require_replaceable(folder / name);
  }
  if (files.is_ours(folder / "spectrum.csv")) {
    std::filesystem::remove(folder / "spectrum.csv");  // it may be of other images
  }
  files.publish(folder / "lightcurve.csv", bytes_of(light_curve_csv(summaries)));
  publish_measures(folder, files, summaries, settings, &MovieSummary::mean_image);
}

}  // namespace slowlight
