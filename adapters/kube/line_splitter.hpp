#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace reckon {

// Finds the lines of a stream that arrives split anywhere. Only a line that spans chunks is copied.
class LineSplitter {
 public:
  // The server stores objects of up to 3 MiB, and JSON's escapes can make one several times as long.
  static constexpr std::size_t default_max_line_bytes = std::size_t{24} << 20;

  explicit LineSplitter(std::size_t max_line_bytes = default_max_line_bytes) : max_line_bytes_(max_line_bytes) {}

  // Calls `visit` with each line that `chunk` completes and that is not empty. If `visit` returns false, the rest is
  // dropped. Returns false if a line is over the limit; the stream is then of no more use.
  bool feed(std::string_view chunk, const std::function<bool(std::string_view line)>& visit);
  void reset() { std::string().swap(tail_); }  // Forgets an unfinished line.

 private:
  std::size_t max_line_bytes_;
  std::string tail_;
};

}  // namespace reckon
