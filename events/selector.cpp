#include "events/selector.hpp"

#include "events/label_syntax.hpp"

namespace reckon {
namespace {

std::optional<bool> expression_matches(const Json& expression, const Json& labels) {
  const std::string_view key = expression["key"].str();
  const std::string_view operation = expression["operator"].str();
  const Json values = expression["values"];
  if (!is_label_key(key) || operator_takes_values(operation) != !values.empty()) return std::nullopt;
  for (const Json& value : values.items()) {
    if (!is_label_value(value.str())) return std::nullopt;
  }
  const Json label = labels[key];
  const bool found = label && (values.empty() || values.contains(label));
  return found == (operation == "In" || operation == "Exists");
}

}  // namespace

std::optional<bool> selector_matches(const Json& label_selector, const Json& labels) {
  // A mismatch does not end the search, since a later part may be invalid.
  bool matches = !label_selector.is_null();
  for (const auto& [key, value] : label_selector["matchLabels"].members()) {
    if (!is_label_key(key) || !is_label_value(value.str())) return std::nullopt;
    matches = matches && labels[key] == value;
  }
  for (const Json& expression : label_selector["matchExpressions"].items()) {
    const std::optional<bool> result = expression_matches(expression, labels);
    if (!result) return std::nullopt;
    matches = matches && *result;
  }
  return matches;
}

std::optional<bool> operator_takes_values(std::string_view name) {
  if (name == "In" || name == "NotIn") return true;
  if (name == "Exists" || name == "DoesNotExist") return false;
  return std::nullopt;
}

}  // namespace reckon
