#pragma once

#include <cstddef>

namespace slowlight {

inline constexpr std::size_t kMiB = std::size_t{1} << 20;

/// Pages straight from the system, so that releasing them lowers the resident size at once.
void* map_pages(std::size_t bytes);
void unmap_pages(void* memory, std::size_t bytes) noexcept;

/// Keeps this process to an equal part of what is free now, whatever the others go on to take.
void share_host_memory(int processes);
/// What the process could still use: free memory, within its share, its own limit and that of its control group.
std::size_t available_host_bytes();
/// Gives the system what the allocator has kept, so that it no longer counts as resident.
void release_free_host_memory();
std::size_t resident_host_bytes();
std::size_t peak_resident_host_bytes();

}  // namespace slowlight
