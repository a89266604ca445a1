// A subcommand, described without CLI11, which is slow to compile. main.cpp does the parsing.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace reckon {

// A flag or variable with a wrong value. Its text names both. The process exits with 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Flag {
  using Setter = std::function<void(const std::string& value)>;

  std::string names;  // "--json" or "-o,--output". With no dash, such as "SOURCE", it is a positional argument.
  // A switch; the last value given, with the string's first content as the default; every value; or a call for each.
  std::variant<bool*, std::string*, std::vector<std::string>*, Setter> target;
  std::string value_name;  // "FILE". A setter with none is a switch, and is given "true" or "false".
  std::string help;        // A flag with none is accepted, but not shown.
  bool required = false;
  bool commas = false;  // Whether "a,b" is two values.
  std::string group = "Options";
  std::string shown_default;  // For a setter.
};

struct Command {
  std::string name;
  std::string help;
  std::vector<Flag> flags;
  // Runs once the flags are filled in, and keeps their targets alive until then. Returns the exit status.
  // An exception's text is printed as one line, and the status is 1, or 2 for a UsageError.
  std::function<int()> run;
  std::string footer;
};

// Adds the flags to a command, under a heading of their own in its help.
inline void add_group(Command& command, const std::string& heading, std::vector<Flag> flags) {
  for (Flag& flag : flags) {
    flag.group = heading;
    command.flags.push_back(std::move(flag));
  }
}

std::vector<Command> all_commands();
const std::string& build_version();

}  // namespace reckon
