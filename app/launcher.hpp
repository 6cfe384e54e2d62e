#pragma once

// What mpirun and srun tell a process through its environment.

#include <cstdint>
#include <optional>
#include <string>

namespace slowlight {

struct Launch {
  int index = 0, count = 1;
  int index_on_machine = 0, count_on_machine = 1;
  double cores = 1;  ///< that are meant for this process
  bool has_own_gpu = false;
  std::string slurm_step = {};  ///< its name, if srun started the processes
};

/// A plain command, be it in a batch script or in a shell on a compute node, has none or a launch of one process.
std::optional<Launch> find_launch();

enum class Protocol : std::uint8_t { kOpenMpi, kPmi, kPmix };

/// Whether the launcher offers this way for an MPI library to reach the other ranks.
bool launcher_speaks(Protocol protocol);

}  // namespace slowlight
