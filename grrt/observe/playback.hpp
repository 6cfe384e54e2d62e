#pragma once

// A movie as it runs during an observation.

#include "grrt/observe/visibilities.hpp"
#include "grrt/products/image_series.hpp"

namespace slowlight {

/// Between two of these, the image is interpolated linearly.
struct ShownFrame {
  double hours;
  const ImageEntry* image;
};

/// The frames that span those hours, with the movie's time `start_tg` at the first. One frame is shown throughout. A
/// movie that `loops` goes on with its first frame, one step after its last. Throws if it is too short.
std::vector<ShownFrame> schedule_frames(std::span<const ImageEntry> movie, double start_tg, double first_hours,
                                        double last_hours, bool loops);

/// Each point sees the movie at its own time.
std::vector<Visibility> observe_playing(std::span<const ShownFrame> frames, std::span<const UvPoint> points,
                                        PixelShape shape, int threads);

/// For ehtim's `movie.load_hdf5`.
void write_ehtim_movie(const std::filesystem::path& path, std::span<const ShownFrame> frames, const Target& target);
bool is_our_ehtim_movie(const std::filesystem::path& path);

}  // namespace slowlight
