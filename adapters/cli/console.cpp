#include "adapters/cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "adapters/cli/terminal.hpp"

namespace reckon {
namespace {

constexpr Duration first_progress = 500ms;
constexpr Duration between_progress = 100ms;
constexpr std::string_view clear_line = "\r\x1b[K";
constexpr std::array<std::string_view, 6> style_codes{"", "1", "2", "32", "31", "33"};

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_terminal(int descriptor) { return ::isatty(descriptor) == 1 && variable("TERM") != "dumb"; }

}  // namespace

Console::Console(std::ostream& out, std::ostream& errors)
    : now(std::chrono::floor<Duration>(std::chrono::system_clock::now())),
      out_(out),
      errors_(errors),
      progress_due_(std::chrono::steady_clock::now() + first_progress) {}

Console Console::standard() {
  Console console(std::cout, std::cerr);
  console.colour = is_terminal(STDOUT_FILENO) && variable("NO_COLOR").empty();
  console.shows_progress = is_terminal(STDERR_FILENO);
  return console;
}

std::string Console::paint(std::string_view text, Style style) const {
  if (!colour || style == Style::plain || text.empty()) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", style_codes.at(static_cast<std::size_t>(style)), printable(text));
}

void Console::line(std::string_view painted) {
  end_progress();
  out_ << painted << '\n';
}

void Console::json(const Json& value) { line(printable(value.dump())); }

void Console::warn(std::string_view text) {
  end_progress();
  out_.flush();
  errors_ << "reckon: " << printable(text) << '\n';
}

bool Console::is_open() const { return out_.good(); }

void Console::progress(std::string_view label, std::uint64_t done, std::uint64_t total) {
  if (!shows_progress) return;
  const auto time = std::chrono::steady_clock::now();
  if (time < progress_due_) return;
  progress_due_ = time + between_progress;
  progress_shown_ = true;
  const std::string amount = total != 0 ? fmt::format("{}%", done * 100 / total) : std::to_string(done);
  errors_ << fmt::format("{}{}: {}", clear_line, printable(label), amount) << std::flush;
}

void Console::end_progress() {
  if (std::exchange(progress_shown_, false)) errors_ << clear_line << std::flush;
}

}  // namespace reckon
