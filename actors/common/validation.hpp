// Kubernetes' rules for labels, annotations and selectors. Each check adds what it finds to a verdict, under the
// field paths and reasons that the API server would give. events/label_syntax.hpp has the syntax itself.
#pragma once

#include <string>
#include <string_view>

#include "actors/common/admission.hpp"

namespace reckon {

inline constexpr std::string_view invalid_reason = "FieldValueInvalid";
inline constexpr std::string_view required_reason = "FieldValueRequired";

void refuse(Verdict& verdict, std::string field, std::string message, std::string_view reason = invalid_reason);

// "path[key]" and "path[3]".
std::string subscript(std::string_view path, std::string_view key);
std::string subscript(std::string_view path, std::size_t index);

// A user's text for a message: quoted, escaped and cut short.
std::string cite(std::string_view text);

void check_labels(const Json& labels, const std::string& path, Verdict& verdict);
void check_annotations(const Json& annotations, const std::string& path, Verdict& verdict);
void check_metadata(const Json& metadata, const std::string& path, Verdict& verdict);  // {labels, annotations}
void check_label_selector(const Json& selector, const std::string& path, Verdict& verdict);

}  // namespace reckon
