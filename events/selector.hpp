// Kubernetes' label selectors, and the syntax of the labels that they select by.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "events/json.hpp"

namespace reckon {

// Whether `labels` satisfy a LabelSelector ({matchLabels, matchExpressions}); nullopt if the selector is invalid.
// As in Kubernetes, an empty selector matches everything and a null one nothing.
std::optional<bool> selector_matches(const Json& label_selector, const Json& labels);

}  // namespace reckon
