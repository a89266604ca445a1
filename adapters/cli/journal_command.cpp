#include "adapters/cli/journal_command.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <optional>
#include <ostream>
#include <system_error>

#include "replay/naming.hpp"

namespace reckon {
namespace {

constexpr int failed = 2;

}  // namespace

std::vector<Flag> source_flags(SourceOptions& options) {
  return {{"SOURCE", &options.source, "", "A data directory, also of an operator that is running, or a capture", true},
          {"-n,--namespace", &options.ns, "NAME", "The namespace"},
          {"--json", &options.json, "", "Print JSON"},
          {"--include-sensitive", &options.include_sensitive, "", "Also show records that may hold a Secret's values"}};
}

Flag object_argument(std::vector<std::string>& words) {
  return {"OBJECT", &words, "", "As for kubectl: workspace/ada, ws ada -n team, or Workspace/team/ada", true};
}

Command reading_command(std::string name, std::string help, SourceOptions& options, std::vector<Flag> flags,
                        std::function<int(Console&)> run) {
  const std::vector<Flag> shared = source_flags(options);
  flags.insert(flags.begin(), shared.front());
  flags.insert(flags.end(), shared.begin() + 1, shared.end());
  const auto run_on_console = [run = std::move(run)] {
    Console console = Console::standard();
    return run(console);
  };
  return {std::move(name), std::move(help), std::move(flags), run_on_console, moment_help};
}

std::size_t parse_count(const std::string& flag, const std::string& text) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || *end != 0)
    throw std::invalid_argument(fmt::format(R"({} must be a whole number, not "{}")", flag, text));
  return count;
}

Key Reading::object(const std::vector<std::string>& words) const {
  return find_object(history.reader(), words, options.ns);
}

Moment Reading::moment(const std::string& flag, const std::string& text) const {
  try {
    return find_moment(history.reader(), text, console.now);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", flag, error.what()));
  }
}

Seq Reading::position(const std::string& flag, const std::string& text) const {
  const JournalReader& reader = history.reader();
  if (text.empty()) return reader.last();
  const Moment found = moment(flag, text);
  if (found.is_position && found.since > reader.last())
    throw std::invalid_argument(fmt::format("{} {}: the last record is #{}", flag, text, number(reader.last())));
  if (found.until >= reader.first()) return found.until;
  const Fact first = reader.get(reader.first());
  if (!first) throw std::invalid_argument(fmt::format("{} has no records", options.source));
  throw std::invalid_argument(fmt::format("{} {} is before the oldest record that is kept, #{} of {}", flag, text,
                                          number(first->seq), format_time(first->time)));
}

int run_reporting(Console& console, const std::function<int()>& work) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    const int status = work();
    console.end_progress();
    if (!console.out().flush() && errno != EPIPE)
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return status;
  } catch (const std::exception& error) {
    console.warn(error.what());
    return failed;
  }
}

int run_on_source(const SourceOptions& options, Console& console, const std::function<int(const Reading&)>& work) {
  std::optional<JournalReader> reader;  // Closed only after the output is checked, since that may change errno.
  return run_reporting(console, [&] {
    const auto on_progress = [&](std::uint64_t done, std::uint64_t total) { console.progress("Reading", done, total); };
    const History history(reader.emplace(JournalReader::open(options.source, on_progress)), options.include_sensitive);
    if (const std::string& cut = history.reader().cut_short(); !cut.empty()) console.warn("warning: " + cut);
    return work({options, history, console});
  });
}

}  // namespace reckon
