#pragma once

#include <memory>
#include <string>

#include "base/team.hpp"

namespace slowlight {

/// The shard "i/n", if one is named; else the processes that mpirun or srun started with this one; else this one alone.
/// They are MPI ranks where the build and the launcher allow, and otherwise shards. Ranks stay joined until
/// `leave_cluster`.
std::unique_ptr<Team> join_team(const std::string& shard);

/// Whether this is a rank other than the first, whose reports would only repeat that one's.
bool is_follower();

/// A rank that has failed ends the others, which might wait for it.
void leave_cluster(int exit_status);

}  // namespace slowlight
