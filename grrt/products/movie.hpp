#pragma once

#include <filesystem>

#include "base/reporter.hpp"

namespace slowlight {

/// Throws unless ffmpeg can be run.
void require_ffmpeg();

/// Joins numbered pictures into an MP4 or a GIF, as `movie` is named. `pattern` is a name in `pictures`, with a
/// printf field for the number. An MP4 is H.264 if any of ffmpeg's encoders for that works.
void make_movie(const std::filesystem::path& pictures, const std::string& pattern, int frames, double frames_per_second,
                const std::filesystem::path& movie, Reporter& reporter);

}  // namespace slowlight
