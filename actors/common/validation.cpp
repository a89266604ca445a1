#include "actors/common/validation.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "actors/common/template/unicode.hpp"
#include "events/label_syntax.hpp"
#include "events/selector.hpp"

namespace reckon {
namespace {

constexpr std::size_t max_annotation_bytes = std::size_t{256} << 10;
constexpr std::size_t max_field_errors = 1000;
constexpr std::size_t max_key_bytes = 512;
constexpr std::string_view word_rule = "up to 63 letters and digits, with '-', '_' and '.' only between them";

void refuse_key(std::string_view key, const std::string& path, Verdict& verdict) {
  refuse(verdict, path,
         fmt::format("{} cannot be a key: use {}, after an optional DNS name and '/'", cite(key), word_rule));
}

void check_value(std::string_view value, const std::string& path, Verdict& verdict) {
  if (is_label_value(value)) return;
  refuse(verdict, path, fmt::format("{} cannot be a label's value: use {}", cite(value), word_rule));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& character : lower) {
    if (character >= 'A' && character <= 'Z') character = static_cast<char>(character - 'A' + 'a');
  }
  return lower;
}

void check_expression(const Json& expression, const std::string& path, Verdict& verdict) {
  const std::string_view operation = expression["operator"].str();
  const Json values = expression["values"];
  const std::optional<bool> takes_values = operator_takes_values(operation);
  if (!takes_values) {
    refuse(verdict, path + ".operator", cite(operation) + " is none of In, NotIn, Exists and DoesNotExist");
  } else if (*takes_values && values.empty()) {
    refuse(verdict, path + ".values", fmt::format("{} needs at least one value", operation), required_reason);
  } else if (!*takes_values && !values.empty()) {
    refuse(verdict, path + ".values", fmt::format("{} takes no values", operation), "FieldValueForbidden");
  }
  if (!is_label_key(expression["key"].str())) refuse_key(expression["key"].str(), path + ".key", verdict);
  std::size_t index = 0;
  for (const Json& value : values.items()) check_value(value.str(), subscript(path + ".values", index++), verdict);
}

}  // namespace

void refuse(Verdict& verdict, std::string field, std::string message, std::string_view reason) {
  if (verdict.errors.size() == max_field_errors) return;
  verdict.errors.push_back({std::move(field), std::string(reason), std::move(message)});
}

// A key is repeated in the path of every fault below it.
std::string subscript(std::string_view path, std::string_view key) {
  return fmt::format("{}[{}]", path, abridged(key, max_key_bytes));
}

std::string subscript(std::string_view path, std::size_t index) { return subscript(path, std::to_string(index)); }

std::string cite(std::string_view text) { return tmpl::excerpt(text); }

void check_labels(const Json& labels, const std::string& path, Verdict& verdict) {
  for (const auto& [key, value] : labels.members()) {
    if (!is_label_key(key)) refuse_key(key, path, verdict);
    check_value(value.str(), path, verdict);
  }
}

void check_annotations(const Json& annotations, const std::string& path, Verdict& verdict) {
  std::size_t bytes = 0;
  for (const auto& [key, value] : annotations.members()) {
    if (!is_label_key(lower_case(key))) refuse_key(key, path, verdict);
    bytes += key.size() + value.str().size();
  }
  if (bytes <= max_annotation_bytes) return;
  refuse(verdict, path, fmt::format("the annotations take {} bytes, and the limit is {}", bytes, max_annotation_bytes),
         "FieldValueTooLong");
}

void check_metadata(const Json& metadata, const std::string& path, Verdict& verdict) {
  check_labels(metadata["labels"], path + ".labels", verdict);
  check_annotations(metadata["annotations"], path + ".annotations", verdict);
}

void check_label_selector(const Json& selector, const std::string& path, Verdict& verdict) {
  check_labels(selector["matchLabels"], path + ".matchLabels", verdict);
  std::size_t index = 0;
  for (const Json& expression : selector["matchExpressions"].items()) {
    check_expression(expression, subscript(path + ".matchExpressions", index++), verdict);
  }
}

}  // namespace reckon
