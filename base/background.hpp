#pragma once

#include <future>

namespace slowlight {

/// OMP_PROC_BIND pins the main thread to one core, and a new thread inherits that. This gives it all of OpenMP's cores.
void unpin_thread();

/// Runs `task` on a new thread. The future's destructor waits for it.
template <class Task>
auto in_background(Task task) {
  return std::async(std::launch::async, [own = std::move(task)]() mutable {
    unpin_thread();
    return own();
  });
}

}  // namespace slowlight
