#pragma once

// Copies that the host does not wait for.

#include <bit>
#include <memory>

#include "kernels/platform/device_array.hpp"
#include "kernels/platform/stream.hpp"

namespace slowlight {

/// Host memory, with the last copy that was queued to or from it. For a GPU it is pinned, up to kMostPinnedBytes.
class StagingMemory {
 public:
  static constexpr std::size_t kMostPinnedBytes = std::size_t{64} << 20;

  StagingMemory(const Device& device, Event::Waiter waiter)
      : is_for_gpu_(device.is_cuda()), copied_(std::make_unique<Event>(device, waiter)) {}
  StagingMemory(const StagingMemory&) = delete;
  StagingMemory& operator=(const StagingMemory&) = delete;
  ~StagingMemory();

  /// Waits for that copy. The contents are lost if the memory has to grow.
  std::uint8_t* reserve(std::size_t bytes);
  std::uint8_t* data() const { return data_; }
  void queue_upload(void* target, std::size_t bytes, StreamHandle stream);
  void queue_download(const void* source, std::size_t bytes);

 private:
  void queue_copy(void* target, const void* source, std::size_t bytes, StreamHandle stream);
  bool is_pinned(std::size_t bytes) const { return is_for_gpu_ && bytes <= kMostPinnedBytes; }
  void release() noexcept;

  bool is_for_gpu_;
  std::unique_ptr<Event> copied_;  ///< ends before the memory does
  std::uint8_t* data_ = nullptr;
  std::size_t capacity_ = 0;
};

/// Arrays that any one thread packs, and that reach a GPU in one copy. The CPU's kernels read them where they are.
class Parcel {
 public:
  explicit Parcel(const Device& device) : is_copied_(device.is_cuda()), memory_(device, Event::Waiter::kSleeps) {}

  /// The room that an array takes.
  template <class T>
  static std::size_t bytes_for(std::size_t count) {
    constexpr std::size_t kAlignment = 64;
    return (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
  }

  /// What it takes on the host. Pinning stalls the GPU, so pinned memory grows in a few large steps.
  static std::size_t host_bytes(bool is_pinned, std::size_t most_bytes) {
    return is_pinned ? std::bit_ceil(std::max(most_bytes, std::size_t{8} << 20)) : most_bytes;
  }

  /// Empties it, once the last copy is done.
  void begin(std::size_t most_bytes) {
    memory_.reserve(host_bytes(is_copied_, most_bytes));
    most_bytes_ = most_bytes;
    bytes_ = 0;
  }

  template <class T>
  std::span<T> add(std::size_t count) {
    T* first = reinterpret_cast<T*>(memory_.data() + bytes_);
    bytes_ += bytes_for<T>(count);
    ensure(bytes_ <= most_bytes_, "a parcel outgrew its room");
    return {first, count};
  }

  /// `values` must outlast the kernels that read them, and take no room on the CPU.
  template <class T>
  const T* attach(std::span<const T> values) {
    if (!is_copied_) {
      return values.data();
    }
    const std::span<T> copy = add<T>(values.size());
    std::ranges::copy(values, copy.begin());
    return copy.data();
  }

  /// Queues the copy into `landing`, which no queued work may be using.
  void send(DeviceArray<std::uint8_t>& landing, StreamHandle stream) {
    if (is_copied_) {
      landing.resize(bytes_);
      memory_.queue_upload(landing.data(), bytes_, stream);
      landed_ = landing.data();
    }
  }

  /// Where kernels find something that was sent.
  template <class T>
  const T* on_device(const T* packed) const {
    return is_copied_ && packed != nullptr
               ? reinterpret_cast<const T*>(landed_ + (reinterpret_cast<const std::uint8_t*>(packed) - memory_.data()))
               : packed;
  }

 private:
  bool is_copied_;
  StagingMemory memory_;
  std::size_t most_bytes_ = 0, bytes_ = 0;
  const std::uint8_t* landed_ = nullptr;
};

/// Part of a device's array, as the main stream has left it when it comes to `request`.
template <class T>
class Readback {
 public:
  explicit Readback(const Device& device) : memory_(device, Event::Waiter::kSpins) {}

  void request(const DeviceArray<T>& array, std::size_t first, std::size_t count) {
    ensure(first + count <= array.size(), "download past the end of a device array");
    count_ = count;
    memory_.queue_download(array.data() + first, count * sizeof(T));
  }
  void request(const DeviceArray<T>& array) { request(array, 0, array.size()); }

  /// Waits for them.
  std::span<const T> values() { return {reinterpret_cast<const T*>(memory_.reserve(0)), count_}; }

 private:
  StagingMemory memory_;
  std::size_t count_ = 0;
};

}  // namespace slowlight
