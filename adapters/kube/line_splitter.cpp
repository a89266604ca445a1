#include "adapters/kube/line_splitter.hpp"

namespace reckon {

bool LineSplitter::feed(std::string_view chunk, const std::function<bool(std::string_view)>& visit) {
  while (!chunk.empty()) {
    const std::size_t end = chunk.find('\n');
    std::string_view line = chunk.substr(0, end);
    if (tail_.size() + line.size() > max_line_bytes_) {
      reset();
      return false;
    }
    if (end == std::string_view::npos) {
      tail_ += line;
      break;
    }
    chunk.remove_prefix(end + 1);
    std::string joined;  // Takes the buffer with it, so that one large event is not paid for ever after.
    if (!tail_.empty()) {
      joined.swap(tail_);
      line = joined += line;
    }
    if (!line.empty() && !visit(line)) break;
  }
  return true;
}

}  // namespace reckon
