#include "grrt/products/folder/frame_renumbering.hpp"

#include <algorithm>

#include "grrt/config/resolve.hpp"

namespace slowlight {
namespace {

/// -1 if the time is not among them.
int number_of(double time_tg, std::span<const double> times_tg) {
  constexpr double kSameTimeTg = 1e-7;  // another start or step rounds otherwise
  const auto found = std::ranges::lower_bound(times_tg, time_tg - kSameTimeTg);
  return found != times_tg.end() && *found <= time_tg + kSameTimeTg ? static_cast<int>(found - times_tg.begin()) : -1;
}

}  // namespace

void follow_restored_times(FolderContents& contents, const RenderConfig& config, const FluidCatalog& catalog) {
  const std::vector<double> times_tg = frame_times_tg(config.frames);
  const auto is_at_state = [&](double time_tg) {
    return number_of(time_tg - clock_offset_tg(config), catalog.times_tg) >= 0;
  };
  for (auto& [file, time_tg, digest] : contents.frames) {
    if (file.frame < std::ssize(times_tg) && std::abs(times_tg[file.frame] - time_tg) <= catalog.time_doubt_tg &&
        is_at_state(times_tg[file.frame]) && !is_at_state(time_tg)) {
      time_tg = times_tg[file.frame];
    }
  }
}

const FolderContents::StoredFrame* find_stray_frame(const FolderContents& contents, std::span<const double> times_tg) {
  const auto stray = std::ranges::find_if(contents.frames, [&](const FolderContents::StoredFrame& frame) {
    return number_of(frame.time_tg, times_tg) < frame.file.frame;
  });
  return stray != contents.frames.end() ? &*stray : nullptr;
}

void renumber_frames(const FolderContents& contents, std::span<const double> times_tg) {
  std::vector<FolderContents::StoredFrame> frames = contents.frames;
  // The last come first, so that each finds its new name free.
  std::ranges::sort(frames, std::greater(), &FolderContents::StoredFrame::time_tg);
  for (const auto& [file, time_tg, digest] : frames) {
    const std::filesystem::path folder = file.path.parent_path().parent_path();
    const int number = number_of(time_tg, times_tg);
    if (number != file.frame && std::filesystem::exists(floor_sample_path(folder, file.frame))) {
      std::filesystem::rename(floor_sample_path(folder, file.frame), floor_sample_path(folder, number));
    }
    if (const auto path = frame_path(folder, number, static_cast<int>(times_tg.size()), file.frequency);
        path != file.path) {
      std::filesystem::rename(file.path, path);
    }
  }
}

}  // namespace slowlight
