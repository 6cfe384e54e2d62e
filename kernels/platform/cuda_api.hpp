#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace slowlight {

inline constexpr bool kBuiltWithCuda = SLOWLIGHT_WITH_CUDA;

/// A cudaStream_t. Null is the main stream, which takes all work that names no other.
using StreamHandle = void*;

/// The CUDA runtime, for files that nvcc does not compile. Defined only if kBuiltWithCuda.
namespace cuda {

std::optional<std::string> obstacle();
/// Zero without a driver.
int device_count();
void use_device(int index);
std::string device_name();
/// The same in every process that uses this GPU, under whichever index.
std::uint64_t device_identity();
std::size_t free_bytes();
/// For as many threads of this `__global__` function as the GPU can hold, beyond what every context has.
std::size_t stack_bytes(const void* kernel);
void* allocate(std::size_t bytes);
void release(void* memory) noexcept;
/// From any thread.
void* allocate_pinned(std::size_t bytes);
void release_pinned(void* memory) noexcept;
/// Waits for the main stream, and for the copy.
void copy(void* target, const void* source, std::size_t bytes);
/// A source that is not pinned has been read when this returns.
void queue_copy(void* target, const void* source, std::size_t bytes, StreamHandle stream);
void wait();
void fill(void* target, std::uint8_t byte, std::size_t bytes, StreamHandle stream);

/// Its blocks start before those of the main stream, and neither waits for the other.
StreamHandle create_stream();
void destroy_stream(StreamHandle stream) noexcept;
/// A thread that waits for it sleeps if `sleeps`, and otherwise spins.
void* create_event(bool sleeps);
void destroy_event(void* event) noexcept;
void record_event(void* event, StreamHandle stream);
void wait_for_event(void* event);
void queue_after_event(void* event, StreamHandle stream);

/// A launch lies between these two, which make it an NVTX range and check it.
void begin_launch(const char* kernel_name);
void end_launch(const char* kernel_name);

}  // namespace cuda
}  // namespace slowlight
