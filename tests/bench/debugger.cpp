// Times the debugger's commands on a journal of ten thousand records and on one of a million.
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <vector>

#include "store/files.hpp"
#include "tests/bench/journals.hpp"

namespace reckon::bench {
namespace {

constexpr int rounds = 21;

// Of each run, in milliseconds.
struct Timing {
  std::vector<double> wall;
  std::vector<double> cpu;
};

// A shared machine has fast moments as well as slow ones, so the least would favour whichever run met one.
double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times.at(times.size() / 2);
}

double milliseconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_usec) / 1e3;
}

void run(std::vector<std::string> words, Timing& timing) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const auto began = std::chrono::steady_clock::now();
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  rusage usage{};
  if (error != 0 || ::wait4(child, &status, 0, &usage) != child || status != 0)
    throw std::runtime_error(fmt::format("{} {} {} failed", words[0], words[1], words[2]));
  const std::chrono::duration<double, std::milli> wall = std::chrono::steady_clock::now() - began;
  timing.wall.push_back(wall.count());
  timing.cpu.push_back(milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime));
}

void measure(const std::string& program, const std::string& folder) {
  const std::string small = folder + "/journal-10k";
  const std::string large = folder + "/journal-million";
  if (!path_exists(small)) write_journal(small, 10'000);
  if (!path_exists(large)) write_journal(large, 1'000'000);
  fmt::print("{:<8}{:>10}{:>10}{:>8}{:>12}{:>12}{:>8}\n", "ms", "10k", "million", "ratio", "10k CPU", "million CPU",
             "ratio");
  for (const std::string command : {"why", "show", "replay"}) {
    const std::string object = std::string(command == "replay" ? "--object=" : "") + queried_object;
    Timing few;
    Timing many;
    for (int round = 0; round < rounds; ++round) {
      run({program, command, small, object}, few);
      run({program, command, large, object}, many);
    }
    fmt::print("{:<8}{:>10.1f}{:>10.1f}{:>8.2f}{:>12.1f}{:>12.1f}{:>8.2f}\n", command, median(few.wall),
               median(many.wall), median(many.wall) / median(few.wall), median(few.cpu), median(many.cpu),
               median(many.cpu) / median(few.cpu));
  }
}

}  // namespace
}  // namespace reckon::bench

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::invalid_argument("usage: bench_debugger RECKON FOLDER; the journals stay in FOLDER");
    reckon::bench::measure(argv[1], argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
