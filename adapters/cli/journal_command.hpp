// What the commands that read a journal or a capture share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "adapters/cli/command.hpp"
#include "adapters/cli/console.hpp"
#include "replay/history.hpp"
#include "replay/moment.hpp"

namespace reckon {

struct SourceOptions {
  std::string source;  // A data directory or a capture.
  std::string ns;
  bool json = false;
  bool include_sensitive = false;
};

// SOURCE, -n, --json and --include-sensitive, in that order.
std::vector<Flag> source_flags(SourceOptions& options);

inline constexpr const char* moment_help =
    "A MOMENT is a record's number, a time in RFC 3339, a time of day in UTC such as 14:02:11, or an age such as 10m.";

Flag object_argument(std::vector<std::string>& words);  // OBJECT, which is one word or two.

// A command with those flags, then `flags`, that runs on the standard console. `run` keeps the options alive.
Command reading_command(std::string name, std::string help, SourceOptions& options, std::vector<Flag> flags,
                        std::function<int(Console&)> run);

std::size_t parse_count(const std::string& flag, const std::string& text);  // Throws std::invalid_argument.

// An open source.
struct Reading {
  const SourceOptions& options;
  const History& history;  // Censors, unless --include-sensitive. Its `reader()` does not.
  Console& console;

  // These throw std::invalid_argument, with a message for the user. See replay/naming.hpp and replay/moment.hpp.
  Key object(const std::vector<std::string>& words) const;
  Moment moment(const std::string& flag, const std::string& text) const;
  // The last position at a moment, or the newest if `text` is empty. A moment before the first record is refused.
  Seq position(const std::string& flag, const std::string& text) const;
};

// Does the work, which returns the exit status. Any failure is one line on the console and the status 2. A closed pipe
// is no failure.
int run_reporting(Console& console, const std::function<int()>& work);
// The same, with the source open. Warns if that is a capture which was cut short.
int run_on_source(const SourceOptions& options, Console& console, const std::function<int(const Reading&)>& work);

}  // namespace reckon
