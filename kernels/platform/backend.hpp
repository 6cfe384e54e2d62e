#pragma once

// Defines the launcher of whichever compiler reads this file.

#include "kernels/platform/launch.hpp"

#ifdef __CUDACC__

namespace slowlight {

inline constexpr unsigned kThreadsPerBlock = 128;

/// As a grid constant, the kernel's arrays are indexed where they lie, and not in a copy on each thread's stack.
template <class Kernel>
__global__ void __launch_bounds__(kThreadsPerBlock) run_items(const __grid_constant__ Kernel kernel, std::size_t size) {
  const std::size_t item = std::size_t{blockIdx.x} * kThreadsPerBlock + threadIdx.x;
  if (item < size) {
    kernel.template run<typename Kernel::Scalar>(item);
  }
}

template <class Kernel>
void run_on_cuda(const Kernel& kernel, StreamHandle stream) {
  const auto blocks = static_cast<unsigned>((kernel.size() + kThreadsPerBlock - 1) / kThreadsPerBlock);
  cuda::begin_launch(Kernel::kName);
  run_items<<<blocks, kThreadsPerBlock, 0, static_cast<cudaStream_t>(stream)>>>(kernel, kernel.size());
  cuda::end_launch(Kernel::kName);
}

template <class Kernel>
std::size_t stack_bytes_on_cuda() {
  return cuda::stack_bytes(reinterpret_cast<const void*>(run_items<Kernel>));
}

}  // namespace slowlight

#define SLOWLIGHT_COMPILE_KERNEL(...)                      \
  template std::size_t stack_bytes_on_cuda<__VA_ARGS__>(); \
  template void run_on_cuda(const __VA_ARGS__&, StreamHandle)

#else

#include <algorithm>

#include "kernels/platform/simd_lanes.hpp"

namespace slowlight {

/// Flushes subnormal numbers to zero while it lives. They are a hundred times slower on some processors.
class FlushSubnormals {
 public:
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
#ifdef __SSE2__
  explicit FlushSubnormals(bool flush) : saved_(_mm_getcsr()) { _mm_setcsr(saved_ | (flush ? 0x8040U : 0U)); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_;
#else
  explicit FlushSubnormals(bool /*flush*/) {}
#endif
};

/// Flattened, so that no lambda is left as a call that passes vectors through memory.
template <class Real, class Kernel>
__attribute__((flatten)) void run_group(const Kernel& kernel, std::size_t first) {
  kernel.template run<Real>(first);
}

template <class Real, class Kernel>
void run_items(const Kernel& kernel, const Device& device) {
  const int threads = device.threads();
  const std::size_t groups = kernel.size() / kLanes<Real>;
  const std::size_t chunk = std::max<std::size_t>(1, groups / (64 * static_cast<std::size_t>(threads)));
#pragma omp parallel num_threads(threads)
  {
    const FlushSubnormals mode(SLOWLIGHT_FAST_MATH);
#pragma omp for schedule(dynamic, chunk)
    for (std::size_t group = 0; group < groups; ++group) {
      if (!device.is_cancelled()) {
        run_group<Real>(kernel, group * kLanes<Real>);
      }
    }
  }
}

template <class Kernel>
concept FollowsRays = requires { requires Kernel::kWidest; };

/// From a second compilation of the kernel's file, in a build that has one.
template <class Kernel>
void run_with_avx512(const Device& device, const Kernel& kernel);

#ifdef SLOWLIGHT_AVX512_TWIN

template <class Kernel>
void run_with_avx512(const Device& device, const Kernel& kernel) {
  if constexpr (FollowsRays<Kernel>) {
    run_items<WidestSimd<typename Kernel::Scalar>>(kernel, device);
  }
}

#define SLOWLIGHT_COMPILE_KERNEL(...) template void run_with_avx512(const Device&, const __VA_ARGS__&)

#else

template <class Kernel>
void run_on_cpu(const Device& device, const Kernel& kernel) {
  using Scalar = typename Kernel::Scalar;
#ifdef SLOWLIGHT_HAS_AVX512_TWINS
  if constexpr (FollowsRays<Kernel>) {
    if (device.backend() == Backend::kCpu && widest_cpu_lanes() > kLanes<WidestSimd<float>>) {
      return run_with_avx512(device, kernel);
    }
  }
#endif
  if constexpr (Kernel::kVectorized) {
    if (device.backend() == Backend::kCpu) {
      return run_items<std::conditional_t<FollowsRays<Kernel>, WidestSimd<Scalar>, Simd<Scalar>>>(kernel, device);
    }
  }
  run_items<Scalar>(kernel, device);
}

#define SLOWLIGHT_COMPILE_KERNEL(...) template void run_on_cpu(const Device&, const __VA_ARGS__&)

#endif

}  // namespace slowlight

#endif
