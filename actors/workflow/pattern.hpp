// Quamina's patterns, for events whose leaves are all strings.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "events/json.hpp"

namespace reckon::workflow {

enum class Match : std::uint8_t { no, maybe, yes };

// Knows exact values, `prefix`, `exists`, `anything-but`, `wildcard`, `shellstyle`, `equals-ignore-case` and `regexp`.
class Pattern {
 public:
  // In an event, a leaf that is there but whose text is unknown. Only such a leaf can make a match `maybe`.
  static constexpr bool any_text = true;

  explicit Pattern(const Json& pattern);  // Throws std::invalid_argument.
  Match match(const Json& event) const;

 private:
  struct Field {
    std::vector<std::string> path;
    Items choices;
  };
  void add_fields(const Json& node, const std::vector<std::string>& path);

  std::vector<Field> fields_;
};

}  // namespace reckon::workflow
