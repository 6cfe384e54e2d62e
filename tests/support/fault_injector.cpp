// Preloaded into the program, this counts the file operations that change the disk. At number FAULT_AT it kills the
// process (FAULT=kill), or from there on reports a full disk (FAULT=full). It says so on standard error.

#undef _FORTIFY_SOURCE  // it would define `open` inline

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

template <class Function>
Function* original(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// Whether the operation must fail for want of space.
bool strikes(bool needs_space) {
  static const long fault_at = std::atol(std::getenv("FAULT_AT"));             // NOLINT(concurrency-mt-unsafe)
  static const bool kills = std::string_view(std::getenv("FAULT")) == "kill";  // NOLINT(concurrency-mt-unsafe)
  static long operations = 0;
  if (++operations == fault_at) {
    std::fputs("fault injected\n", stderr);
    if (kills) {
      std::raise(SIGKILL);
    }
  }
  errno = ENOSPC;
  return needs_space && operations >= fault_at;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const bool creates = (flags & O_CREAT) != 0;
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return creates && strikes(true) ? -1 : original(open, "open")(path, flags, mode);
}

/// Writes go through in halves, so that faults also strike in the middle of a file.
ssize_t write(int file, const void* bytes, size_t count) {
  if (file <= STDERR_FILENO) {
    return original(write, "write")(file, bytes, count);
  }
  static bool is_second_half = true;
  is_second_half = !is_second_half || count < 2;
  return strikes(true) ? -1 : original(write, "write")(file, bytes, is_second_half ? count : count / 2);
}

int fsync(int file) { return strikes(true) ? -1 : original(fsync, "fsync")(file); }
int mkdir(const char* path, mode_t mode) noexcept { return strikes(true) ? -1 : original(mkdir, "mkdir")(path, mode); }
int rename(const char* from, const char* to) noexcept {
  return strikes(true) ? -1 : original(rename, "rename")(from, to);
}
int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) noexcept {
  return strikes(false) ? -1 : original(renameat2, "renameat2")(from_folder, from, to_folder, to, flags);
}
int remove(const char* path) noexcept { return strikes(false) ? -1 : original(remove, "remove")(path); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
