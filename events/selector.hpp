// Kubernetes' label selectors.
#pragma once

#include <optional>
#include <string_view>

#include "events/json.hpp"

namespace reckon {

// Whether `labels` satisfy a LabelSelector ({matchLabels, matchExpressions}); nullopt if the selector is invalid.
// As in Kubernetes, an empty selector matches everything and a null one nothing.
std::optional<bool> selector_matches(const Json& label_selector, const Json& labels);

// Whether an expression's operator needs values or forbids them; nullopt if there is no such operator.
std::optional<bool> operator_takes_values(std::string_view name);

}  // namespace reckon
