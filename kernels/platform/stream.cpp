#include "kernels/platform/stream.hpp"

namespace slowlight {

Event::Event(const Device& device, Waiter waiter) {
  if constexpr (kBuiltWithCuda) {
    handle_ = device.is_cuda() ? cuda::create_event(waiter == Waiter::kSleeps) : nullptr;
  }
}

Event::~Event() {
  if constexpr (kBuiltWithCuda) {
    if (handle_ != nullptr) {
      cuda::destroy_event(handle_);
    }
  }
}

void Event::record(StreamHandle stream) {
  if constexpr (kBuiltWithCuda) {
    if (handle_ != nullptr) {
      cuda::record_event(handle_, stream);
    }
  }
}

void Event::wait() const {
  if constexpr (kBuiltWithCuda) {
    if (handle_ != nullptr) {
      cuda::wait_for_event(handle_);
    }
  }
}

void Event::precede_main_stream() const {
  if constexpr (kBuiltWithCuda) {
    if (handle_ != nullptr) {
      cuda::queue_after_event(handle_, nullptr);
    }
  }
}

Stream::Stream(const Device& device) : joined_(device, Event::Waiter::kSpins) {
  if constexpr (kBuiltWithCuda) {
    handle_ = device.is_cuda() ? cuda::create_stream() : nullptr;
  }
}

Stream::~Stream() {
  if constexpr (kBuiltWithCuda) {
    if (handle_ != nullptr) {
      cuda::destroy_stream(handle_);
    }
  }
}

void Stream::join_main_stream() {
  joined_.record(handle_);
  joined_.precede_main_stream();
}

}  // namespace slowlight
