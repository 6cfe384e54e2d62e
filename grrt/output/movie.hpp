#pragma once

#include <filesystem>

namespace slowlight {

/// Throws unless ffmpeg can be run.
void require_ffmpeg();

/// Joins numbered pictures into an MP4 or a GIF, as `movie` is named. `pattern` is a name in `pictures`, with a
/// printf field for the number.
void make_movie(const std::filesystem::path& pictures, const std::string& pattern, int frames,
                const std::filesystem::path& movie);

}  // namespace slowlight
