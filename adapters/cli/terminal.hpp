#pragma once

#include <string>
#include <string_view>

namespace reckon {

// Text that cannot act on a terminal: one line of valid UTF-8, in which control characters and those that reorder text
// are written as \uXXXX. JSON text stays JSON, with the same value.
std::string printable(std::string_view text);

}  // namespace reckon
