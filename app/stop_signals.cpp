#include "app/stop_signals.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/files.hpp"

namespace slowlight {

void handle_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM}) {
    if (struct sigaction action{}; sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) {
      sigaddset(&signals, number);
    }
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int number = 0;
    sigwait(&signals, &number);
    abandon_unfinished_files();
    fmt::print(stderr, "{}Stopped by {}. No file is left half-written; run the same command to go on.\n",
               isatty(STDERR_FILENO) != 0 ? "\r\x1b[K" : "", number == SIGINT ? "Ctrl-C" : "SIGTERM");
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(number);
    _exit(128 + number);  // the first process of a container is not ended by its own signal
  }).detach();
}

}  // namespace slowlight
