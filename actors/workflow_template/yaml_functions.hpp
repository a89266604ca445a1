// The template functions `toYaml` and `fromYaml`. As in Kubernetes, both go by way of JSON. They throw tmpl::Failure.
#pragma once

#include <string>

#include "actors/common/template/value.hpp"

namespace reckon::workflow_template {

std::string to_yaml(const tmpl::Value& value);  // In block style, with sorted keys and no line end after the last line.
tmpl::Value from_yaml(const std::string& text);  // Every number is a float.

}  // namespace reckon::workflow_template
