#include <cuda_runtime.h>

#include <algorithm>

#include "base/errors.hpp"
#include "kernels/platform/cuda_api.hpp"

namespace slowlight::cuda {
namespace {

void check(cudaError_t status, const std::string& action) {
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // or the next launch would report it again
    throw InputError("the GPU ran out of memory in " + action +
                     "; another program may be using it. Set a smaller `memory`, or `device: cpu`.");
  }
  if (status != cudaSuccess) {
    throw std::runtime_error("CUDA failed in " + action + ": " + cudaGetErrorString(status));
  }
}

/// Asking takes milliseconds, and a process keeps to one GPU.
const cudaDeviceProp& properties() {
  static const cudaDeviceProp known = [] {
    int device = 0;
    check(cudaGetDevice(&device), "finding the GPU");
    cudaDeviceProp found{};
    check(cudaGetDeviceProperties(&found, device), "finding the GPU");
    return found;
  }();
  return known;
}

__global__ void probe() {}

}  // namespace

std::optional<std::string> obstacle() {
  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess) {
    return std::string("no usable GPU and driver were found (") + cudaGetErrorString(status) + ")";
  }
  cudaFuncAttributes attributes{};
  if (const cudaError_t status = cudaFuncGetAttributes(&attributes, probe); status != cudaSuccess) {
    return std::string("this build cannot run on the GPU (") + cudaGetErrorString(status) +
           "); check CMAKE_CUDA_ARCHITECTURES";
  }
  return std::nullopt;
}

int device_count() {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess ? devices : 0;
}

void use_device(int index) { check(cudaSetDevice(index), "choosing a GPU"); }

std::string device_name() { return properties().name; }

std::uint64_t device_identity() {
  return std::hash<std::string>()({properties().uuid.bytes, sizeof(cudaUUID_t::bytes)});
}

std::size_t stack_bytes(const void* kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "finding a kernel's stack");
  constexpr std::size_t kBytesInContext = 1024;  // the default of cudaLimitStackSize
  return (std::max(attributes.localSizeBytes, kBytesInContext) - kBytesInContext) *
         properties().maxThreadsPerMultiProcessor * properties().multiProcessorCount;
}

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measuring free memory");
  return free;
}

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocating " + std::to_string(bytes) + " bytes");
  return memory;
}

void release(void* memory) noexcept { cudaFree(memory); }

void copy(void* target, const void* source, std::size_t bytes) {
  check(cudaMemcpy(target, source, bytes, cudaMemcpyDefault), "a copy, or a kernel before it");
}

void wait() { check(cudaDeviceSynchronize(), "a kernel"); }

void fill(void* target, std::uint8_t byte, std::size_t bytes) { check(cudaMemset(target, byte, bytes), "a fill"); }

void check_launch(const char* kernel_name) { check(cudaGetLastError(), kernel_name); }

}  // namespace slowlight::cuda
