#pragma once

// A kernel is a struct of plain values and device pointers, with
//   kName       for profilers and messages,
//   Scalar      float or double, the type of one lane,
//   kVectorized false if the CPU too should run it one item at a time,
//   kWidest     only if it may have more than eight lanes,
//   size()      the number of items; a multiple of kLaneAlignment if vectorized,
//   run<Real>(first), which does items first to first + kLanes<Real> - 1.
// A file that includes backend.hpp and names the kernel in SLOWLIGHT_COMPILE_KERNEL is compiled once per back end.

#include "base/errors.hpp"
#include "kernels/platform/cuda_api.hpp"
#include "kernels/platform/device.hpp"

namespace slowlight {

template <class Kernel>
void run_on_cpu(const Device& device, const Kernel& kernel);

template <class Kernel>
void run_on_cuda(const Kernel& kernel, StreamHandle stream);

/// What the driver sets aside for the stacks of this kernel's threads.
template <class Kernel>
std::size_t stack_bytes_on_cuda();

template <class Kernel>
std::size_t stack_bytes(const Device& device) {
  if constexpr (kBuiltWithCuda) {
    return device.is_cuda() ? stack_bytes_on_cuda<Kernel>() : 0;
  }
  return 0;
}

template <class Kernel>
void launch(const Device& device, const Kernel& kernel, StreamHandle stream = nullptr) {
  if (kernel.size() == 0) {
    return;
  }
  if (!device.is_cuda()) {
    run_on_cpu(device, kernel);
  } else if constexpr (kBuiltWithCuda) {
    run_on_cuda(kernel, stream);
  }
  if (device.is_cancelled()) {
    throw Cancelled();
  }
}

}  // namespace slowlight
