#include "events/audience.hpp"

#include "events/text.hpp"

namespace reckon {
namespace {

bool matches(std::string_view pattern, std::string_view name) {
  const bool any_start = pattern.starts_with('*');
  if (any_start) pattern.remove_prefix(1);
  const bool any_end = pattern.ends_with('*');
  if (any_end) pattern.remove_suffix(1);
  if (any_start) return any_end ? name.find(pattern) != std::string_view::npos : name.ends_with(pattern);
  return any_end ? name.starts_with(pattern) : name == pattern;
}

bool is_listed(std::string_view patterns, std::string_view name) {
  const std::vector<std::string> all = text::split(patterns, ',');
  return std::any_of(all.begin(), all.end(), [&](const std::string& pattern) { return matches(pattern, name); });
}

}  // namespace

bool is_meant_for(const Json& object, std::string_view name) {
  const Json audience = object["audience"];
  const std::string_view include = text::trimmed(audience["include"].str());
  return (include.empty() || is_listed(include, name)) && !is_listed(audience["exclude"].str(), name);
}

bool change_concerns(const Json& before, const Json& after, std::string_view name) {
  const auto seen = [&](const Json& object) {
    return object && is_meant_for(object, name) ? object.with("data", {}).with("audience", {}) : Json();
  };
  return seen(before) != seen(after);
}

}  // namespace reckon
