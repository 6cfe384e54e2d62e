#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "kernels/platform/cuda_api.hpp"

namespace slowlight {

enum class Backend : std::uint8_t {
  kCpu,         ///< SIMD lanes on all threads
  kCpuOneLane,  ///< the code that a CUDA thread runs, on the CPU: for tests and benchmarks
  kCuda,
};

enum class DeviceChoice : std::uint8_t { kAuto, kCpu, kCuda };

/// Throws if the choice is CUDA and it cannot be used.
Backend choose_backend(DeviceChoice choice);

/// Where kernels run and their memory lives. It counts that memory.
class Device {
 public:
  /// `threads` = 0 takes every core that the process may use.
  explicit Device(Backend backend = Backend::kCpu, int threads = 0);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  /// Why CUDA cannot be used here, if it cannot.
  static std::optional<std::string> cuda_obstacle();

  Backend backend() const { return backend_; }
  bool is_cuda() const { return backend_ == Backend::kCuda; }
  int threads() const { return threads_; }
  std::string description() const;
  /// What could still be allocated.
  std::size_t free_bytes() const;
  std::size_t allocated_bytes() const { return allocated_bytes_; }
  std::size_t peak_bytes() const { return peak_bytes_; }
  /// A GPU's driver sets aside a stack for every thread that could run, at the largest size that a kernel has needed.
  void count_stacks(std::size_t bytes) { stack_bytes_ = std::max(stack_bytes_, bytes); }
  std::size_t stack_bytes() const { return stack_bytes_; }

  /// From any thread: the kernel that runs is cut short, and launches throw Cancelled.
  void cancel() { is_cancelled_ = true; }
  bool is_cancelled() const { return is_cancelled_.load(std::memory_order_relaxed); }

  void* allocate(std::size_t bytes);
  void release(void* memory, std::size_t bytes) noexcept;
  /// Queued like a kernel. The source is free again at once, unless it is pinned.
  void upload(void* target, const void* source, std::size_t bytes, StreamHandle stream = nullptr) const;
  /// Waits for the main stream.
  void download(void* target, const void* source, std::size_t bytes) const;
  /// For the kernels launched so far.
  void wait() const;
  void fill(void* target, std::uint8_t byte, std::size_t bytes, StreamHandle stream = nullptr) const;

 private:
  Backend backend_;
  int threads_;
  std::size_t allocated_bytes_ = 0;
  std::size_t stack_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
  std::atomic<bool> is_cancelled_ = false;
};

}  // namespace slowlight
