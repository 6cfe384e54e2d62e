#pragma once

#include <memory>
#include <string>

#include "codec/io/team.hpp"

namespace slowlight {

/// The ranks of mpirun or srun, if one of them started this process; else the shard "i/n"; else this process alone.
/// Ranks stay joined until `leave_cluster`.
std::unique_ptr<Team> join_team(const std::string& shard);

/// Whether this is a rank other than the first, whose reports would only repeat that one's.
bool is_follower();

/// A rank that has failed ends the others, which might wait for it.
void leave_cluster(int exit_status);

}  // namespace slowlight
