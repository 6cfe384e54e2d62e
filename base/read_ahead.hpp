#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <vector>

#include "base/background.hpp"
#include "base/errors.hpp"

namespace slowlight {

/// Reads on other threads what its owner is about to need. Each read fills one of a few buffers, which bound the
/// memory. `Read::covers(other)` says whether a read makes the other needless.
template <class Read, class Buffer>
class ReadAhead {
 public:
  using Reader = std::function<void(const Read&, Buffer&)>;

  /// The owner holds one buffer, so with only one it does each read itself, when it takes it.
  template <class... Arguments>
  ReadAhead(int buffer_count, Reader reader, const Arguments&... buffer_arguments) : reader_(std::move(reader)) {
    for (int count = 0; count < buffer_count; ++count) {
      free_.push_back(&buffers_.emplace_back(buffer_arguments...));
    }
    held_ = free_.back();
    free_.pop_back();
  }

  int buffer_count() const { return static_cast<int>(buffers_.size()); }

  /// Replaces the list of those to come. Reads that have begun are kept as far as they agree with it.
  void expect(std::deque<Read> reads) {
    std::size_t kept = 0;
    for (; kept < begun_.size() && !reads.empty() && begun_[kept].read.covers(reads.front()); ++kept) {
      reads.pop_front();
    }
    while (begun_.size() > kept) {
      free_.push_back(begun_.back().buffer);
      begun_.pop_back();  // waits for it
    }
    waiting_ = std::move(reads);
    begin_more();
  }

  /// Waits for the next read, and throws what it threw. The buffer is the owner's until it takes another.
  Buffer& take() {
    ensure(!begun_.empty() || !waiting_.empty(), "a read is taken that was not expected");
    free_.push_back(held_);
    begin_more();
    Begun next = std::move(begun_.front());
    begun_.pop_front();
    held_ = next.buffer;
    next.done.get();
    return *held_;
  }

 private:
  struct Begun {
    Read read;
    Buffer* buffer;
    std::future<void> done;
  };

  void begin_more() {
    for (; !free_.empty() && !waiting_.empty(); waiting_.pop_front(), free_.pop_back()) {
      const auto task = [this, read = waiting_.front(), buffer = free_.back()] { reader_(read, *buffer); };
      begun_.push_back({waiting_.front(), free_.back(),
                        buffers_.size() > 1 ? in_background(task) : std::async(std::launch::deferred, task)});
    }
  }

  Reader reader_;
  std::deque<Buffer> buffers_;
  std::vector<Buffer*> free_;
  Buffer* held_ = nullptr;
  std::deque<Read> waiting_;
  std::deque<Begun> begun_;  ///< last, so that its threads end before the buffers do
};

}  // namespace slowlight
