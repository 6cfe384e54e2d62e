#include "kernels/platform/machine_share.hpp"

#include <fstream>

#include "base/control_group.hpp"
#include "tests/support/basics.hpp"

namespace slowlight {
namespace {

ControlGroupLimits limits_with(const std::map<std::string, std::string>& files) {
  const TempFolder root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  return control_group_limits(root.path());
}

TEST(ControlGroup, Version2GivesTheTightestLimitOfTheGroupAndItsParents) {
  const ControlGroupLimits limits = limits_with({{"proc/self/cgroup", "0::/job:1/step/task"},
                                                 {"sys/fs/cgroup/job:1/cpu.max", "250000 100000"},
                                                 {"sys/fs/cgroup/job:1/memory.max", "max"},
                                                 {"sys/fs/cgroup/job:1/step/cpu.max", "400000 100000"},
                                                 {"sys/fs/cgroup/job:1/step/memory.max", "4096"},
                                                 {"sys/fs/cgroup/job:1/step/task/cpu.max", "max 100000"}});
  EXPECT_EQ(limits.cores, 2.5);
  EXPECT_EQ(limits.bytes, 4096);
}

TEST(ControlGroup, Version1IsFoundAtTheTopInAContainer) {
  const ControlGroupLimits limits =
      limits_with({{"proc/self/cgroup", "5:cpuset:/small\n4:cpu,cpuacct:/docker/1\n3:memory:/docker/1\n0::/"},
                   {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000"},
                   {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000"},
                   {"sys/fs/cgroup/cpu/small/cpu.cfs_quota_us", "1"},
                   {"sys/fs/cgroup/cpu/small/cpu.cfs_period_us", "1"},
                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "8192"}});
  EXPECT_EQ(limits.cores, 3);
  EXPECT_EQ(limits.bytes, 8192);
}

TEST(ControlGroup, WithoutAQuotaSetsNoLimit) {
  EXPECT_TRUE(std::isinf(limits_with({}).cores));
  EXPECT_TRUE(std::isinf(limits_with({{"proc/self/cgroup", "1:cpu:/"},
                                      {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                                      {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}})
                             .cores));
}

TEST(MachineShare, RanksDivideOnlyTheCoresAndTheGpuThatTheyHaveInCommon) {
  const std::array<Seat, 3> seats{{{0x00FF, 7}, {0x00FF, 7}, {0xFF00, 9}}};
  const MachineShare crowded = share_of_seat(seats[0], seats);
  EXPECT_EQ(crowded.processes, 3);
  EXPECT_EQ(crowded.processes_on_gpu, 2);
  EXPECT_EQ(crowded.cores, 4);
  const MachineShare apart = share_of_seat(seats[2], seats);
  EXPECT_EQ(apart.processes_on_gpu, 1);
  EXPECT_EQ(apart.cores, 8);
}

TEST(MachineShare, RanksOnOneGpuEachPlanForTheirPartOfIt) {
  if (const auto obstacle = Device::cuda_obstacle()) {
    GTEST_SKIP() << "no GPU: " << *obstacle;
  }
  const std::size_t whole = Device(Backend::kCuda).free_bytes();
  set_machine_share({.processes_on_gpu = 4});
  const std::size_t part = Device(Backend::kCuda).free_bytes();
  set_machine_share({});
  EXPECT_NEAR(static_cast<double>(part) / static_cast<double>(whole), 0.25, 0.02);
}

}  // namespace
}  // namespace slowlight
