#include "actors/devfile/flatten/variables.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "actors/common/validation.hpp"
#include "actors/devfile/flatten/flaw.hpp"
#include "actors/devfile/flatten/schema.hpp"
#include "events/text.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::size_t none = std::string_view::npos;

// Packed values hold their texts as they are.
bool may_have_references(const Json& value) { return value.bytes().find("{{") != none; }

class Substituter {
 public:
  explicit Substituter(const Json& variables) : values_(variables.to_members()) {}

  Json in_value(const Json& value, const Json& shape) {
    if (!may_have_references(value)) return value;
    if (shape.is_array() && value.is_array()) {
      Items items;
      for (const Json& item : value.items()) items.push_back(in_value(item, shape.at(0)));
      return items;
    }
    if (shape.is_object() && value.is_object()) {
      const bool names_vary = shape["*"].str() == "varied";
      Members members;
      for (const auto& [name, member] : value.members())
        members[names_vary ? in_text(name) : std::string(name)] = in_value(member, member_shape(shape, name));
      return members;
    }
    return shape.str() == "varied" && value.is_string() ? Json(in_text(value.str())) : value;
  }

  std::set<std::string> take_undefined() { return std::exchange(undefined_, {}); }

 private:
  std::string in_text(std::string_view rest) {
    std::string result;
    while (true) {
      const std::size_t open = rest.find("{{");
      const std::size_t close = open == none ? none : rest.find("}}", open + 2);
      if (close == none) return result.append(rest);
      const std::string_view name = text::trimmed(rest.substr(open + 2, close - open - 2));
      // No name spans lines, so a reference can begin no sooner than at the end of the last line but one.
      if (const std::size_t line_end = name.rfind('\n'); line_end != none) {
        const auto name_start = static_cast<std::size_t>(name.begin() - rest.begin());
        const std::size_t skipped = std::max(open + 1, name_start + text::trimmed(name.substr(0, line_end)).size() - 2);
        result += rest.substr(0, skipped);
        rest.remove_prefix(skipped);
        continue;
      }
      result += rest.substr(0, open);
      result += value_of(name, rest.substr(open, close + 2 - open));
      rest.remove_prefix(close + 2);
    }
  }

  std::string_view value_of(std::string_view name, std::string_view reference) {
    const auto found = values_.find(name);
    if (found == values_.end()) {
      undefined_.emplace(name);
      return reference;
    }
    bytes_ += found->second.str().size();
    if (bytes_ > max_substituted_bytes)
      throw DevfileFlaw(fmt::format("Variables add over {} KiB to the devfile", max_substituted_bytes / 1024));
    return found->second.str();
  }

  Members values_;
  std::set<std::string> undefined_;
  std::size_t bytes_ = 0;
};

}  // namespace

Substitution substitute_variables(const Json& devfile) {
  Substitution result{devfile};
  if (!may_have_references(devfile)) return result;
  Substituter substituter(devfile["variables"]);
  for (const Section& section : sections) {
    Items elements = devfile[section.list].to_items();
    for (Json& element : elements) {
      element = substituter.in_value(element, devfile_shape()[section.list].at(0));
      for (const std::string& name : substituter.take_undefined())
        result.undefined.push_back(fmt::format("{} in {}", cite(name), cite(element[section.key].str())));
    }
    if (!elements.empty()) result.devfile = result.devfile.with(section.list, elements);
  }
  return result;
}

}  // namespace reckon::devworkspace
