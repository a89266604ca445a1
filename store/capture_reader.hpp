#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "store/archive.hpp"
#include "store/capture_format.hpp"

namespace reckon {

// Gives the next bytes, which last until the next call; none at the end.
using ByteSource = std::function<std::string_view()>;

// Reads and checks a whole capture, plain or zstd. One that was cut short gives its whole records. Any other fault is a
// StoreError with `name`, the line and the cause.
std::unique_ptr<Archive> read_capture(const std::string& name, const ByteSource& bytes,
                                      const capture::Limits& limits = {});
// The same for a file or a pipe; "-" is standard input.
std::unique_ptr<Archive> read_capture_file(const std::string& path, const JournalReader::OnProgress& progress);

}  // namespace reckon
