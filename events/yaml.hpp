// YAML or JSON text, read as kubectl reads it.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "events/json.hpp"

namespace reckon {

// Its text is one line for the user: "origin:line: cause".
struct YamlError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr std::size_t max_yaml_mib = 16;  // For the text, and again for all that its aliases repeat.
inline constexpr std::size_t max_yaml_depth = 100;

// The documents that are not empty. Unquoted scalars are typed by YAML 1.1, so `no` is false and `0644` is 420; dates
// stay strings. Of repeated keys the last counts. Throws YamlError.
std::vector<Json> parse_yaml_documents(std::string_view text, std::string_view origin);

struct LocatedDocument {
  Json value;
  std::map<std::string, int, std::less<>> lines;  // By path, as "items[0].spec"; the document's own is "".

  int line_of(std::string_view path) const;  // Or of the nearest part around it whose line is known.
};

// The same, with the line of each key and item.
std::vector<LocatedDocument> parse_located_yaml(std::string_view text, std::string_view origin);

}  // namespace reckon
