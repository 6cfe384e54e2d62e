#include "grrt/pipeline/teamwork.hpp"

#include <numeric>

#include "base/errors.hpp"

namespace slowlight {

std::vector<int> frames_to_render(Team& team, int frame_count, const std::function<bool(int)>& is_missing) {
  std::vector<int> frames(frame_count);
  std::iota(frames.begin(), frames.end(), 0);
  // Ranks all see the same folder before they begin. Shards start at any time, so their parts are fixed.
  const auto keep_missing = [&] { std::erase_if(frames, std::not_fn(is_missing)); };
  if (team.is_connected()) {
    keep_missing();
  }
  const auto [first, end] = team.part_of(frames.size());
  frames.resize(end);
  frames.erase(frames.begin(), frames.begin() + static_cast<std::ptrdiff_t>(first));
  keep_missing();
  team.wait();
  return frames;
}

void take_turns(Team& team, const std::filesystem::path& folder, const std::function<void()>& action) {
  {
    std::optional<FolderTurn> turn;
    if (team.count > 1) {
      turn.emplace(folder);
    }
    action();
  }
  team.wait();
}

void write_record(Team& team, const std::filesystem::path& folder, RunRecord& record) {
  take_turns(team, folder, [&] {
    if (team.count > 1 && !team.is_connected()) {
      record.catch_up();
    }
    if (team.is_connected() && team.index > 0) {
      record.mark_as_written();
    } else {
      record.write();
    }
  });
}

void write_models(Team& team, ModelSet& models) {
  take_turns(team, models.folder(), [&] {
    if (!team.is_connected() || team.index == 0) {
      models.write();
    }
  });
}

void finish_alone(Team& team, const std::filesystem::path& folder, const std::function<bool()>& is_complete,
                  const std::function<void()>& finish) {
  team.wait();
  if (team.is_connected() && team.index > 0) {
    return;
  }
  const FolderTurn turn(folder);
  if (team.is_connected() || is_complete()) {
    finish();
  }
}

void require_safe_overwrite(const Team& team, bool overwrite) {
  if (overwrite && team.count > 1 && !team.is_connected() && team.launch.empty()) {
    throw InputError(
        "--overwrite cannot be combined with --shard, or with mpirun in a build without its MPI, since one shard would "
        "remove another's frames. Name a new `output`, or overwrite with a single process.");
  }
}

}  // namespace slowlight
