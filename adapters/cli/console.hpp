// Where a command's output goes, and how it looks there.
#pragma once

#include <chrono>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

#include "events/json.hpp"
#include "events/time.hpp"

namespace reckon {

enum class Style : std::uint8_t { plain, strong, faint, good, bad, notice };

class Console {
 public:
  // No colour and no progress, as for a pipe.
  Console(std::ostream& out, std::ostream& errors);
  // Standard output and error. Each is dressed only if it is a terminal; NO_COLOR and TERM=dumb are obeyed.
  static Console standard();

  // Makes any text printable, and colours it if colour is on. All of the cluster's text must pass through here.
  std::string paint(std::string_view text, Style style = Style::plain) const;

  void line(std::string_view painted = {});
  void json(const Json& value);      // On one line.
  void warn(std::string_view text);  // "reckon: TEXT" on standard error.
  bool is_open() const;              // False once a write has failed, as when the reader of a pipe has gone.

  // Shows how far long work has come, on a terminal's standard error, once it has taken half a second. Cheap enough
  // to call for each record. `total` may be 0 for unknown. Any other output clears it.
  void progress(std::string_view label, std::uint64_t done, std::uint64_t total);
  void end_progress();

  std::ostream& out() const { return out_; }

  bool colour = false;
  bool shows_progress = false;
  Instant now;  // What ages count back from.

 private:
  std::ostream& out_;
  std::ostream& errors_;
  std::chrono::steady_clock::time_point progress_due_;
  bool progress_shown_ = false;
};

}  // namespace reckon
