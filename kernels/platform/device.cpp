#include "kernels/platform/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/errors.hpp"
#include "base/host_memory.hpp"
#include "kernels/platform/machine_share.hpp"
#include "kernels/platform/simd_lanes.hpp"

namespace slowlight {

namespace {

/// By default GCC's idle threads spin for milliseconds, which makes short jobs ten times slower as soon as another
/// program shares a core. The runtime reads this as it starts; it is linked statically, so that this runs first.
__attribute__((constructor(101))) void shorten_spinning() {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread yet
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) {
    setenv("GOMP_SPINCOUNT", "3000", 0);
  }
  // NOLINTEND(concurrency-mt-unsafe)
}

/// Measured once, since later the free memory lacks what the other processes have taken of their own shares.
std::size_t gpu_share_bytes() {
  if constexpr (kBuiltWithCuda) {
    if (const int processes = machine_share().processes_on_gpu; processes > 1) {
      static const std::size_t bytes = cuda::free_bytes() / processes;
      return bytes;
    }
  }
  return SIZE_MAX;
}

}  // namespace

int widest_cpu_lanes() {
#ifdef SLOWLIGHT_HAS_AVX512_TWINS
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    return 16;
  }
#endif
  return kLanes<WidestSimd<float>>;
}

Device::Device(Backend backend, int threads)
    : backend_(backend), threads_(threads > 0 ? threads : default_thread_count()) {
  if (is_cuda()) {
    gpu_share_bytes();
  }
}

std::optional<std::string> Device::cuda_obstacle() {
  if constexpr (kBuiltWithCuda) {
    return cuda::obstacle();
  }
  return "this build has no CUDA support, because nvcc was not found or was turned off";
}

Backend choose_backend(DeviceChoice choice) {
  if (choice == DeviceChoice::kCpu) {
    return Backend::kCpu;
  }
  const std::optional<std::string> obstacle = Device::cuda_obstacle();
  if (obstacle && choice == DeviceChoice::kCuda) {
    throw InputError(fmt::format("cannot use the device `cuda`: {}. Choose `cpu` or `auto`.", *obstacle));
  }
  return obstacle ? Backend::kCpu : Backend::kCuda;
}

std::string Device::description() const {
  if constexpr (kBuiltWithCuda) {
    if (is_cuda()) {
      return cuda::device_name();
    }
  }
  return fmt::format("CPU, {} {} of {} {}", threads_, threads_ == 1 ? "thread" : "threads",
                     backend_ == Backend::kCpu ? widest_cpu_lanes() : 1, backend_ == Backend::kCpu ? "lanes" : "lane");
}

std::size_t Device::free_bytes() const {
  if constexpr (kBuiltWithCuda) {
    if (is_cuda()) {
      const std::size_t share = gpu_share_bytes();
      return std::min(cuda::free_bytes(), share - std::min(share, allocated_bytes_ + stack_bytes_));
    }
  }
  return available_host_bytes();
}

void* Device::allocate(std::size_t bytes) {
  void* memory = nullptr;
  if constexpr (kBuiltWithCuda) {
    if (is_cuda()) {
      memory = cuda::allocate(bytes);
    }
  }
  if (!is_cuda()) {
    memory = map_pages(bytes);
  }
  allocated_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, allocated_bytes_ + stack_bytes_);
  return memory;
}

void Device::release(void* memory, std::size_t bytes) noexcept {
  allocated_bytes_ -= bytes;
  if constexpr (kBuiltWithCuda) {
    if (is_cuda()) {
      cuda::release(memory);
      return;
    }
  }
  unmap_pages(memory, bytes);
}

void Device::upload(void* target, const void* source, std::size_t bytes, StreamHandle stream) const {
  if constexpr (kBuiltWithCuda) {
    if (is_cuda() && bytes > 0) {
      cuda::queue_copy(target, source, bytes, stream);
      return;
    }
  }
  download(target, source, bytes);
}

void Device::download(void* target, const void* source, std::size_t bytes) const {
  if (bytes == 0) {
    return;
  }
  if constexpr (kBuiltWithCuda) {
    if (is_cuda()) {
      cuda::copy(target, source, bytes);
      return;
    }
  }
  std::memcpy(target, source, bytes);
}

void Device::wait() const {
  if constexpr (kBuiltWithCuda) {
    if (is_cuda()) {
      cuda::wait();
    }
  }
}

void Device::fill(void* target, std::uint8_t byte, std::size_t bytes, StreamHandle stream) const {
  if (bytes == 0) {
    return;
  }
  if constexpr (kBuiltWithCuda) {
    if (is_cuda()) {
      cuda::fill(target, byte, bytes, stream);
      return;
    }
  }
  std::memset(target, byte, bytes);
}

}  // namespace slowlight
