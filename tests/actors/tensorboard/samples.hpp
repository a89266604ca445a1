#pragma once

#include "events/json.hpp"
#include "events/key.hpp"

namespace reckon::tensorboard::samples {

inline const Key board("Tensorboard/team/board");
inline const Key deployment("Deployment/team/board");
inline const Key service("Service/team/board");
inline const Key route("VirtualService/team/board");
inline const Key claim("PersistentVolumeClaim/team/logs");

inline Json with_logs(std::string_view logspath) { return Json().with_path("spec.logspath", logspath); }

// What Kubernetes adds to a Deployment that has this many ready pods.
inline Json with_ready(int pods) {
  return Json::object({{"status", Json::object({{"observedGeneration", 1}, {"readyReplicas", pods}})}});
}

inline Json last_state(const Json& tensorboard) {
  const Json conditions = tensorboard.get("status.conditions");
  return conditions.at(conditions.size() - 1)["deploymentState"];
}

}  // namespace reckon::tensorboard::samples
