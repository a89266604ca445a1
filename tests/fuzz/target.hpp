// What a fuzz target is. docs/development.md says how to run one and how to add one.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reckon::fuzz {

// Gives a parser any bytes, and throws if it breaks a promise.
using Check = void (*)(std::string_view input);

// A libFuzzer program holds one target, and the test of the seeds holds them all.
const std::map<std::string, Check>& targets();

// A constant of this type adds its file's target, under the name of that file.
struct Target {
  Target(const char* name, Check check);
};

// Throws std::logic_error with the promise, unless it is kept.
void require(bool kept, const char* promise);

// What `read` returns; nothing if it refuses with an `Error`. Any other exception is a finding.
template <class Error, class Read>
auto unless_refused(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error& error) {
    require(*error.what() != '\0', "a refusal names its cause");
    return std::nullopt;
  }
}

bool has_control_character(std::string_view text);  // One below the space.

// `bytes` in pieces of 1 to `longest`, cut where their own hash says, so that an input always does the same.
std::vector<std::string_view> pieces_of(std::string_view bytes, std::size_t longest);

}  // namespace reckon::fuzz
