#pragma once

// How the members of a team share an output folder. Each renders some frames. Then one of them goes on alone, as a
// run that resumes would, and finds nothing left but the products.

#include <functional>

#include "base/files.hpp"
#include "base/team.hpp"
#include "grrt/products/folder/model_set.hpp"
#include "grrt/products/folder/run_record.hpp"

namespace slowlight {

/// This member's part of the frames that are missing.
std::vector<int> frames_to_render(Team& team, int frame_count, const std::function<bool(int)>& is_missing);

/// Runs `action` in each member, one at a time, and waits for the ranks.
void take_turns(Team& team, const std::filesystem::path& folder, const std::function<void()>& action);

/// Has the members agree on one record, and has the first rank remove what is to be replaced.
void write_record(Team& team, const std::filesystem::path& folder, RunRecord& record);
void write_models(Team& team, ModelSet& models);

/// Runs `finish` in the first rank once all are done, or in a shard that finds the job `is_complete`.
void finish_alone(Team& team, const std::filesystem::path& folder, const std::function<bool()>& is_complete,
                  const std::function<void()>& finish);

/// Throws for shards, one of which would remove the frames of another, unless they know their launch.
void require_safe_overwrite(const Team& team, bool overwrite);

}  // namespace slowlight
