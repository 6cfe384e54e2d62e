#pragma once

#include <atomic>
#include <cstddef>
#include <exception>

namespace slowlight {

/// Runs `body(index)` on host threads, and rethrows an exception from it.
template <class Body>
void parallel_for(std::size_t count, int threads, const Body& body) {
  std::exception_ptr failure;
  std::atomic<bool> failed = false;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (std::size_t index = 0; index < count; ++index) {
    try {
      if (!failed) {
        body(index);
      }
    } catch (...) {
      if (!failed.exchange(true)) {
        failure = std::current_exception();
      }
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace slowlight
