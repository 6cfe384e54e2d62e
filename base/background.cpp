#include "base/background.hpp"

#include <omp.h>
#include <sched.h>

#include <vector>

namespace slowlight {

void unpin_thread() {
  cpu_set_t all{};
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) {
      CPU_SET(core, &all);
    }
  }
  if (CPU_COUNT(&all) > 0) {
    sched_setaffinity(0, sizeof(all), &all);  // failure only costs time
  }
}

}  // namespace slowlight
