#include "base/host_memory.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <new>
#include <string>

#include "base/control_group.hpp"

namespace slowlight {
namespace {

/// The value of a line such as "VmRSS:  1234 kB".
std::size_t bytes_in_table(const char* path, const std::string& key) {
  std::ifstream table(path);
  for (std::string line; std::getline(table, line);) {
    if (line.starts_with(key)) {
      return std::stoull(line.substr(key.size())) * 1024;
    }
  }
  return 0;
}

std::size_t share_bytes = std::numeric_limits<std::size_t>::max();

}  // namespace

void* map_pages(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    throw std::bad_alloc();
  }
  madvise(memory, bytes, MADV_HUGEPAGE);  // rays read the window at random; failure only costs time
  return memory;
}

void unmap_pages(void* memory, std::size_t bytes) noexcept { munmap(memory, bytes); }

void share_host_memory(int processes) {
  if (processes > 1) {
    share_bytes = std::min(bytes_in_table("/proc/meminfo", "MemAvailable:") / processes + resident_host_bytes(),
                           control_group_limits().bytes / processes);
  }
}

std::size_t available_host_bytes() {
  const auto left = [](std::size_t limit, std::size_t used) { return limit - std::min(limit, used); };
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  constexpr std::size_t kLaterThreadBytes = 256 * kMiB;  // their stacks and heaps take addresses, but little memory
  return std::min({bytes_in_table("/proc/meminfo", "MemAvailable:"),
                   left(std::min(control_group_limits().bytes, share_bytes), resident_host_bytes()),
                   left(address_space.rlim_cur, bytes_in_table("/proc/self/status", "VmSize:") + kLaterThreadBytes)});
}

void release_free_host_memory() { malloc_trim(0); }

std::size_t resident_host_bytes() { return bytes_in_table("/proc/self/status", "VmRSS:"); }

std::size_t peak_resident_host_bytes() { return bytes_in_table("/proc/self/status", "VmHWM:"); }

}  // namespace slowlight
