#include "grrt/products/movie.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace slowlight {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t kMostLogBytes = std::size_t{1} << 24;
constexpr std::string_view kEvenSides = "pad=ceil(iw/2)*2:ceil(ih/2)*2";

/// Those in software come first. Hardware's are listed whether or not the machine has that hardware.
Words h264_encoders(const std::filesystem::path& log) {
  run_process({"ffmpeg", "-hide_banner", "-encoders"}, "/", log);
  const std::string listing = read_text(log, kMostLogBytes);
  Words names;
  for (const std::string_view line : split(listing, '\n')) {
    std::string flags;
    std::string name;
    std::istringstream(std::string(line)) >> flags >> name;
    if (flags.starts_with('V') && (name.find("264") != std::string::npos || trimmed(line).ends_with("(codec h264)"))) {
      names.push_back(name);
    }
  }
  // Few players take the RGB of libx264rgb.
  std::ranges::stable_sort(names, {}, [](const std::string& name) {
    return name == "libx264" ? 0 : name == "libx264rgb" ? 3 : name.starts_with("lib") ? 1 : 2;
  });
  return names;
}

Words mp4_options(const std::string& encoder) {
  Words words{"-c:v", encoder};
  const std::string hardware = encoder.substr(encoder.find('_') + 1);
  if (hardware == "vaapi" || hardware == "vulkan") {  // these take only pictures that are on the device
    words.insert(words.end(), {"-init_hw_device", hardware + "=gpu", "-filter_hw_device", "gpu", "-vf",
                               fmt::format("{},format=nv12,hwupload", kEvenSides)});
  } else {
    words.insert(words.end(), {"-vf", std::string(kEvenSides), "-pix_fmt", hardware == "qsv" ? "nv12" : "yuv420p"});
  }
  // Only x264 has -crf, and the others' default rates would blur the ticks.
  const bool has_crf = encoder.starts_with("libx264");
  words.insert(words.end(), {has_crf ? "-crf" : "-b:v", has_crf ? "16" : "20M"});
  return words;
}

}  // namespace

void require_ffmpeg() {
  if (!run_process({"ffmpeg", "-version"}, "/", "/dev/null")) {
    throw InputError("cannot make the movie: ffmpeg is not on the PATH. Install it, or set `movie: none`.");
  }
}

void make_movie(const std::filesystem::path& pictures, const std::string& pattern, int frames, double frames_per_second,
                const std::filesystem::path& movie, Reporter& reporter) {
  // ffmpeg reads meaning into '%' and ':', so it runs among the pictures and sees no name that the user chose.
  const ScratchFolder scratch(pictures, "movie-");
  const std::filesystem::path draft = scratch.path().filename() / ("movie" + movie.extension().string());
  const std::filesystem::path log = scratch.path() / "log";
  const auto encode = [&](const Words& options) {
    const std::string rate = fmt::format("{}", frames_per_second);
    Words words{"ffmpeg", "-v", "error", "-y", "-framerate", rate, "-i", pattern, "-frames:v", std::to_string(frames)};
    words.insert(words.end(), options.begin(), options.end());
    words.push_back(draft);
    return run_process(words, pictures, log);
  };
  const auto require = [&](bool has_succeeded) {
    if (!has_succeeded) {
      throw InputError(fmt::format(
          "ffmpeg could not make '{}': {:.500}. The frames and pictures are complete; try the other `movie` format.",
          movie.string(), trimmed(read_text(log, kMostLogBytes))));
    }
  };
  if (movie.extension() == ".gif") {
    // A palette for each frame needs no second pass, which would hold every frame in memory.
    require(encode({"-vf", "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"}));
  } else if (std::ranges::none_of(h264_encoders(log), encode, mp4_options)) {
    require(encode(mp4_options("mpeg4")));
    reporter.warn(fmt::format(
        "'{}' is MPEG-4 Part 2, which browsers do not play, since no H.264 encoder of this ffmpeg works. Install one "
        "with libx264 or libopenh264, and run the command again.",
        movie.string()));
  }
  std::filesystem::rename(pictures / draft, movie);
}

}  // namespace slowlight
