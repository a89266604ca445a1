// Which objects of a resource a list or a watch asks for.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "events/json.hpp"

namespace reckon::sim {

class Filter {
 public:
  // Selectors are terms joined by commas: "a=b", "a==b", "a!=b", and for labels also "a" and "!a". Anything else
  // gives nullopt. An empty namespace stands for all.
  static std::optional<Filter> parse(std::string_view ns, std::string_view labels, std::string_view fields);

  const std::string& ns() const { return ns_; }
  bool matches(const Json& object) const;  // Never for null.

 private:
  struct Term {
    std::string name;
    std::optional<std::string> value;
    bool negated = false;
  };
  static bool parse_terms(std::string_view text, std::vector<Term>& terms);

  std::string ns_;
  std::vector<Term> labels_;
  std::vector<Term> fields_;
};

}  // namespace reckon::sim
