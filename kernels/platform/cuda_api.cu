#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <atomic>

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

/// CUDA's own choice holds only for the thread that made it.
std::atomic<int> chosen_device = 0;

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

void use_device(int index) {
  check(cudaSetDevice(index), "choosing a GPU");
  chosen_device = index;
}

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

void* allocate_pinned(std::size_t bytes) {
  use_device(chosen_device);
  void* memory = nullptr;
  const cudaError_t status = cudaHostAlloc(&memory, bytes, cudaHostAllocDefault);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw std::bad_alloc();  // of the host
  }
  check(status, "pinning memory");
  return memory;
}

void release_pinned(void* memory) noexcept { cudaFreeHost(memory); }

void copy(void* target, const void* source, std::size_t bytes) {
  check(cudaMemcpy(target, source, bytes, cudaMemcpyDefault), "a copy, or a kernel before it");
}

void queue_copy(void* target, const void* source, std::size_t bytes, StreamHandle stream) {
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, static_cast<cudaStream_t>(stream)),
        "a copy, or a kernel before it");
}

void wait() { check(cudaDeviceSynchronize(), "a kernel"); }

void fill(void* target, std::uint8_t byte, std::size_t bytes, StreamHandle stream) {
  check(cudaMemsetAsync(target, byte, bytes, static_cast<cudaStream_t>(stream)), "a fill");
}

StreamHandle create_stream() {
  int least = 0;
  int greatest = 0;
  check(cudaDeviceGetStreamPriorityRange(&least, &greatest), "making a stream");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest), "making a stream");
  return stream;
}

void destroy_stream(StreamHandle stream) noexcept {
  cudaStreamSynchronize(static_cast<cudaStream_t>(stream));
  cudaStreamDestroy(static_cast<cudaStream_t>(stream));
}

void* create_event(bool sleeps) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming | (sleeps ? cudaEventBlockingSync : 0)),
        "making an event");
  return event;
}

void destroy_event(void* event) noexcept {
  cudaEventSynchronize(static_cast<cudaEvent_t>(event));
  cudaEventDestroy(static_cast<cudaEvent_t>(event));
}

void record_event(void* event, StreamHandle stream) {
  check(cudaEventRecord(static_cast<cudaEvent_t>(event), static_cast<cudaStream_t>(stream)), "a kernel");
}

void wait_for_event(void* event) { check(cudaEventSynchronize(static_cast<cudaEvent_t>(event)), "a kernel"); }

void queue_after_event(void* event, StreamHandle stream) {
  check(cudaStreamWaitEvent(static_cast<cudaStream_t>(stream), static_cast<cudaEvent_t>(event)), "a kernel");
}

void begin_launch(const char* kernel_name) { nvtxRangePushA(kernel_name); }

void end_launch(const char* kernel_name) {
  nvtxRangePop();
  check(cudaGetLastError(), kernel_name);
}

}  // namespace slowlight::cuda
