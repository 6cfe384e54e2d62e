#pragma once

#include <stdexcept>

namespace slowlight {

/// Something that the user can mend. The message gives the problem, the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("the work was cancelled") {}
};

/// Checks for our own mistakes, never the user's.
inline void ensure(bool condition, const char* what) {
  if (!condition) {
    throw std::logic_error(what);
  }
}

}  // namespace slowlight
