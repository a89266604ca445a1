#include "adapters/sim/sweep.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>

#include "adapters/kube/files.hpp"
#include "store/files.hpp"

namespace reckon::sim {
namespace {

// A failed assertion ends the process, and the seed must not go with it.
thread_local std::array<char, 64> last_words{};

void say_last_words(int signal) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, last_words.data(), std::strlen(last_words.data()));
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

Report play_on_disk(const Scenario& scenario) {
  std::string folder = temporary_directory() + "/reckon-seed-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    throw std::runtime_error(fmt::format("cannot make {}: {}", folder, std::strerror(errno)));
  Report report = play(scenario, folder);
  remove_tree(folder);
  return report;
}

class Sweeper {
 public:
  explicit Sweeper(const SweepOptions& options) : options_(options) {}

  void work() {
    try {
      while (const std::optional<std::uint64_t> seed = take()) {
        last_words = {};
        fmt::format("reckon: that was seed {}\n", *seed).copy(last_words.data(), last_words.size() - 1);
        const Scenario scenario = scenario_for(*seed, options_.systems);
        const Report report = *seed % rocksdb_interval == 0 ? play_on_disk(scenario) : play(scenario);
        const std::scoped_lock lock(mutex_);
        result_.add(scenario, report);
        if (options_.progress) options_.progress(result_.seeds);
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      error_ = std::current_exception();
    }
  }

  Sweep finish() && {
    if (error_) std::rethrow_exception(error_);
    return std::move(result_);
  }

 private:
  std::optional<std::uint64_t> take() {
    const std::scoped_lock lock(mutex_);
    if (error_ || taken_ > options_.last - options_.first || result_.failures.size() >= options_.most_failures)
      return std::nullopt;
    return options_.first + taken_++;
  }

  const SweepOptions& options_;
  std::mutex mutex_;
  std::uint64_t taken_ = 0;
  Sweep result_;
  std::exception_ptr error_;
};

}  // namespace

void Sweep::add(const Scenario& scenario, const Report& report) {
  ++seeds;
  for (const WorkloadKind* kind : scenario.workloads) ++seeds_by_system[kind->system];
  if (report.failure) failures.emplace(scenario.seed, *report.failure);
  total.faults.add(report.faults);
  total.records += report.records;
  total.decisions += report.decisions;
  total.writes += report.writes;
  total.converged_in = std::max(total.converged_in, report.converged_in);
  total.digest += report.digest;
}

Sweep sweep(const SweepOptions& options) {
  const auto before = std::signal(SIGABRT, say_last_words);
  Sweeper sweeper(options);
  {
    std::vector<std::jthread> others;
    for (unsigned i = 1; i < options.threads; ++i) others.emplace_back([&] { sweeper.work(); });
    sweeper.work();
  }
  std::signal(SIGABRT, before);
  return std::move(sweeper).finish();
}

Report shrunk(const Scenario& scenario, const Failure& failure) {
  return play(shrink(scenario, [&](const Scenario& smaller) {
    const Report report = play(smaller);
    return report.failure && report.failure->rule == failure.rule;
  }));
}

}  // namespace reckon::sim
