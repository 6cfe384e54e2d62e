#include "app/cluster.hpp"

#include <fmt/format.h>

#include <charconv>
#include <thread>

#include "kernels/platform/device.hpp"
#include "kernels/platform/errors.hpp"

#if SLOWLIGHT_WITH_MPI
#include <mpi.h>
#endif

namespace slowlight {
namespace {

bool is_later_rank = false;

/// By the variables of Open MPI, MPICH and PMIx.
bool was_launched_as_ranks() {
  // NOLINTBEGIN(concurrency-mt-unsafe): nothing sets the environment by now
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name)) {
      return std::string_view(size) != "1";
    }
  }
  return SLOWLIGHT_WITH_MPI && std::getenv("PMIX_RANK") != nullptr;
  // NOLINTEND(concurrency-mt-unsafe)
}

std::unique_ptr<Team> shard_named(const std::string& text) {
  int number = 0;
  int count = 0;
  const char* end = text.data() + text.size();
  const char* slash = std::from_chars(text.data(), end, number).ptr;
  if (slash == end || *slash != '/' || std::from_chars(slash + 1, end, count).ptr != end || number < 1 ||
      number > count) {
    throw InputError(fmt::format("cannot read `--shard {}`. Give i/n, with i from 1 to n, as in --shard 3/8.", text));
  }
  return std::make_unique<Team>(number - 1, count);
}

#if SLOWLIGHT_WITH_MPI
class Ranks : public Team {
 public:
  Ranks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &index);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    is_later_rank = index > 0;
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    int local_index = 0;
    int local_count = 0;
    MPI_Comm_rank(machine, &local_index);
    MPI_Comm_size(machine, &local_count);
    MPI_Comm_free(&machine);
    Device::share_machine(local_index, local_count);
  }

  bool is_connected() const override { return true; }

  void sum(std::span<double> values) override {
    wait();
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }

  /// MPI's own wait would spin on a core that another rank could use.
  void wait() override {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
};
#endif

}  // namespace

std::unique_ptr<Team> join_team(const std::string& shard) {
  if (!was_launched_as_ranks()) {
    return shard.empty() ? std::make_unique<Team>() : shard_named(shard);
  }
  if (!shard.empty()) {
    throw InputError(
        "--shard cannot be combined with MPI ranks, which divide the work themselves. Use one or the other.");
  }
#if SLOWLIGHT_WITH_MPI
  return std::make_unique<Ranks>();
#else
  throw InputError(
      "this build has no MPI, so each rank would do the whole job. Build with -DSLOWLIGHT_MPI=ON, or use --shard.");
#endif
}

bool is_follower() { return is_later_rank; }

void leave_cluster([[maybe_unused]] int exit_status) {
#if SLOWLIGHT_WITH_MPI
  if (int is_joined = 0; MPI_Initialized(&is_joined) == MPI_SUCCESS && is_joined != 0) {
    exit_status == 0 ? MPI_Finalize() : MPI_Abort(MPI_COMM_WORLD, exit_status);
  }
#endif
}

}  // namespace slowlight
