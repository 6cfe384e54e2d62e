#pragma once

// Work that a GPU does while the host and its main stream go on. The CPU does all work at once, so there these are
// idle.

#include "kernels/platform/device.hpp"

namespace slowlight {

/// A mark in a stream. Its destructor waits for it.
class Event {
 public:
  /// Waking takes long enough to leave a GPU idle, so the thread that feeds it spins.
  enum class Waiter : std::uint8_t { kSpins, kSleeps };

  Event(const Device& device, Waiter waiter);
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event();

  void record(StreamHandle stream = nullptr);
  /// From any thread, for the work before the last mark.
  void wait() const;
  /// Has the main stream wait for that work.
  void precede_main_stream() const;

 private:
  void* handle_ = nullptr;
};

/// A queue beside the main one. Its destructor waits for it.
class Stream {
 public:
  explicit Stream(const Device& device);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  StreamHandle handle() const { return handle_; }
  /// What the main stream is given from now on comes after all that this one has.
  void join_main_stream();

 private:
  StreamHandle handle_ = nullptr;
  Event joined_;
};

}  // namespace slowlight
