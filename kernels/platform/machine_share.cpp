#include "kernels/platform/machine_share.hpp"

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/control_group.hpp"
#include "base/host_memory.hpp"
#include "kernels/platform/cuda_api.hpp"

namespace slowlight {
namespace {

MachineShare own_share;

}  // namespace

int choose_gpu([[maybe_unused]] int index_on_machine) {
  if constexpr (kBuiltWithCuda) {
    const int gpus = cuda::device_count();
    if (gpus > 1) {
      cuda::use_device(index_on_machine % gpus);
    }
    return gpus;
  }
  return 0;
}

Seat own_seat() {
  Seat seat;
  std::array<cpu_set_t, sizeof(seat.cores) / sizeof(cpu_set_t)> mask{};
  // OMP_PROC_BIND has OpenMP pin this thread to one core as it starts, and then only OpenMP knows the others.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data());
    std::ranges::for_each(cores, [&](int core) { seat.cores.set(core % seat.cores.size()); });
  }
  const bool is_known = sched_getaffinity(0, sizeof(mask), mask.data()) == 0;
  for (std::size_t core = 0; core < seat.cores.size(); ++core) {
    if (!is_known || CPU_ISSET_S(core, sizeof(mask), mask.data())) {
      seat.cores.set(core);
    }
  }
  if constexpr (kBuiltWithCuda) {
    seat.gpu = cuda::device_count() > 0 ? cuda::device_identity() : 0;
  }
  return seat;
}

MachineShare share_of_seat(const Seat& own, std::span<const Seat> all) {
  MachineShare share{.processes = static_cast<int>(all.size()),
                     .processes_on_gpu = static_cast<int>(std::ranges::count(all, own.gpu, &Seat::gpu)),
                     .cores = 0};
  for (std::size_t core = 0; core < own.cores.size(); ++core) {
    if (own.cores[core]) {
      share.cores +=
          1 / static_cast<double>(std::ranges::count_if(all, [&](const Seat& seat) { return seat.cores[core]; }));
    }
  }
  return share;
}

void set_machine_share(const MachineShare& share) {
  own_share = share;
  share_host_memory(share.processes);
}

const MachineShare& machine_share() { return own_share; }

int default_thread_count() {
  constexpr double kRounding = 1e-6;  // of a sum of thirds, say
  // A quota is of time, so a part of a core is worth a thread. A part of a shared core would stall the others.
  const double cores =
      std::min(std::floor(own_share.cores + kRounding), std::ceil(control_group_limits().cores / own_share.processes));
  return std::clamp(static_cast<int>(cores), 1, std::min(omp_get_max_threads(), omp_get_num_procs()));
}

}  // namespace slowlight
