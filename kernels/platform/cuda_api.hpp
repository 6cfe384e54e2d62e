#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace slowlight {

inline constexpr bool kBuiltWithCuda = SLOWLIGHT_WITH_CUDA;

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
void copy(void* target, const void* source, std::size_t bytes);
void wait();
void fill(void* target, std::uint8_t byte, std::size_t bytes);
void check_launch(const char* kernel_name);

}  // namespace cuda
}  // namespace slowlight
