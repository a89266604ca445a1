// The fields of Kubernetes' pods and containers, for the parts of a pod that users and configs write freely.
#pragma once

#include <string>

#include "events/json.hpp"
#include "events/strategic_merge.hpp"

namespace reckon::devworkspace {

struct Checked {
  Json value;
  std::string problem;
};

// The value as the API server would store it: without unknown fields, and without the zeros that mean "not set". So
// a pod that has such fields still equals its live self. A problem names the first field whose type is wrong.
// Affinities and the rarer sources of volumes are passed on as they are, for the server to judge.
Checked as_container(const Json& value);
Checked as_pod_template(const Json& value);

const MergeKeys& container_merge_keys();
const MergeKeys& pod_template_merge_keys();  // But for the lists of containers.

}  // namespace reckon::devworkspace
