#pragma once

// The names under which a run's results lie in its folder.

#include "grrt/config/render_config.hpp"

namespace slowlight {

inline constexpr std::string_view kRecordName = "run.yaml";
inline constexpr std::string_view kRecordHeading =
    "# Written by slowlight: every setting of this run. Rendering this file repeats it.\n";
inline constexpr std::string_view kSecondsName = "seconds_per_frame.txt";

/// A file that has one of those names, whoever wrote it.
struct Product {
  enum class Kind : std::uint8_t {
    kFrame,
    kPicture,
    kFits,
    kAverage,
    kMovie,
    kTable,
    kMeasures,
    kLibrary,  ///< the table of verdicts
    kRecord,
    kCapture,
    kComparisonNote,  ///< a variant's timing, or the sample behind a frame's floor
  };

  std::filesystem::path path;
  Kind kind;
  int frame = 0;
  std::string frequency = {};  ///< as in `frequency_label`
  bool is_partial = false;     ///< its name ends in kPartialSuffix
};

std::vector<Product> products_in(const std::filesystem::path& folder);
/// Whether a render of so many frames writes that image or movie.
bool is_made_by(const Product& product, const RenderConfig& config, int frame_count);
/// Whether the file begins as slowlight's of that name do.
bool begins_like_ours(const std::filesystem::path& path);

int frame_digits(int frame_count);
std::filesystem::path frame_path(const std::filesystem::path& folder, int frame, int frame_count,
                                 std::string_view frequency);
std::filesystem::path floor_sample_path(const std::filesystem::path& folder, int frame);
/// The archive that a comparison encodes for a profile, and the note on its dumps.
std::filesystem::path encoded_archive_path(const std::filesystem::path& folder, const std::string& profile);
std::filesystem::path dump_digests_path(const std::filesystem::path& encoded_archive);

}  // namespace slowlight
