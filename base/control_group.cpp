#include "base/control_group.hpp"

#include <algorithm>
#include <fstream>
#include <string>

namespace slowlight {
namespace {

namespace fs = std::filesystem;

/// Where there is no limit, the files say "max" or -1.
void apply_limits(const fs::path& group, ControlGroupLimits& limits) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (std::size_t bytes = 0; std::ifstream(group / name) >> bytes) {
      limits.bytes = std::min(limits.bytes, bytes);
    }
  }
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) {
    limits.cores = std::min(limits.cores, quota / period);
  }
}

}  // namespace

ControlGroupLimits control_group_limits(const fs::path& root) {
  ControlGroupLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  // Lines are "4:cpu,cpuacct:/path" in version 1, which has a folder for each controller, and "0::/path" in version 2.
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    for (const char* folder : {"", "cpu", "memory", "cpu,cpuacct"}) {
      if (("," + controllers + ",").find(std::string(",") + folder + ",") == std::string::npos) {
        continue;
      }
      // A container has its own group mounted at the top, so the walk goes on through folders that are absent.
      fs::path group = root / "sys/fs/cgroup" / folder;
      apply_limits(group, limits);
      for (const fs::path& name : fs::path(path).relative_path()) {
        apply_limits(group /= name, limits);
      }
    }
  }
  return limits;
}

}  // namespace slowlight
