#pragma once

// What this process may take of a machine on which others work at the same job.

#include <bitset>
#include <cstdint>
#include <span>

namespace slowlight {

struct MachineShare {
  int processes = 1;  ///< on the machine; they divide its memory and the control group's quota
  int processes_on_gpu = 1;
  double cores = 1e9;
};

/// What one process can run on.
struct Seat {
  std::bitset<4096> cores;  ///< its affinity mask
  std::uint64_t gpu = 0;    ///< equal for processes that have the same one
};

/// Takes the GPU that is this process's by turn, out of those that it sees, and returns their number.
int choose_gpu(int index_on_machine);
Seat own_seat();
/// Each core is divided among the processes that may run on it. `all` includes `own`.
MachineShare share_of_seat(const Seat& own, std::span<const Seat> all);

/// Call it before any Device is made.
void set_machine_share(const MachineShare& share);
const MachineShare& machine_share();

/// As many as the affinity mask, the control group's quota, OMP_NUM_THREADS and the share leave room for.
int default_thread_count();

}  // namespace slowlight
