#include "grrt/output/movie.hpp"

#include <fmt/format.h>

#include "codec/io/files.hpp"
#include "codec/io/process.hpp"
#include "codec/io/text.hpp"
#include "kernels/platform/errors.hpp"

namespace slowlight {

void require_ffmpeg() {
  if (!run_process({"ffmpeg", "-version"}, "/", "/dev/null")) {
    throw InputError("cannot make the movie: ffmpeg is not on the PATH. Install it, or set `movie: none`.");
  }
}

void make_movie(const std::filesystem::path& pictures, const std::string& pattern, int frames,
                const std::filesystem::path& movie) {
  // ffmpeg reads meaning into '%' and ':', so it runs among the pictures and sees no name that the user chose.
  const ScratchFolder scratch(pictures, "movie-");
  const std::filesystem::path draft = scratch.path().filename() / ("movie" + movie.extension().string());
  const char* rate = frames > 200 ? "25" : "10";
  std::vector<std::string> words{"ffmpeg", "-v",    "error",     "-framerate",          rate,
                                 "-i",     pattern, "-frames:v", std::to_string(frames)};
  if (movie.extension() == ".gif") {
    // A palette for each frame needs no second pass, which would hold every frame in memory.
    words.insert(words.end(), {"-vf", "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"});
  } else {
    words.insert(words.end(), {"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p", "-crf", "16"});
  }
  words.push_back(draft);
  if (!run_process(words, pictures, scratch.path() / "log")) {
    throw InputError(fmt::format(
        "ffmpeg could not make '{}': {:.500}. The frames and pictures are complete; try the other `movie` format.",
        movie.string(), trimmed(read_text(scratch.path() / "log", std::size_t{1} << 24))));
  }
  std::filesystem::rename(pictures / draft, movie);
}

}  // namespace slowlight
