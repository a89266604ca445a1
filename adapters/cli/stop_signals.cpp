#include "adapters/cli/stop_signals.hpp"

#include <pthread.h>

#include <csignal>
#include <cstdlib>

namespace reckon {
namespace {

sigset_t stop_set() {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGTERM);
  sigaddset(&set, SIGINT);
  struct sigaction on_hangup {};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) sigaddset(&set, SIGHUP);  // As `nohup` has it.
  return set;
}

}  // namespace

void StopSignals::block() {
  const sigset_t set = stop_set();
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

StopSignals::StopSignals(std::function<void()> on_stop)
    : thread_([this, on_stop = std::move(on_stop)] {
        const sigset_t set = stop_set();
        int signal = 0;
        sigwait(&set, &signal);
        if (ending_) return;
        on_stop();
        sigwait(&set, &signal);
        if (!ending_) std::_Exit(EXIT_FAILURE);
      }) {}

StopSignals::~StopSignals() {
  ending_ = true;
  pthread_kill(thread_.native_handle(), SIGINT);  // Blocked everywhere, so it only ends the thread's wait.
  thread_.join();
}

}  // namespace reckon
