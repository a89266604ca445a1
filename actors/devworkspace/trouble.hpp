// The states of pods and Deployments, and the Events, that waiting will not cure.
#pragma once

#include <string>
#include <vector>

#include "actors/common/view.hpp"

namespace reckon::devworkspace {

// For the sources, which keep nothing else, so that an ordinary start wakes nobody with these.
Json stuck_containers(const Json& pod);         // [{name, init, reason, message}], or null.
Json fatal_conditions(const Json& deployment);  // Those of its conditions, or null.
Json reduce_warning(const Json& event);         // Null unless it is fatal: by its reason, and how often it came.

// The pods of the workspace that are not terminating: its Deployment's, or its cleanup Job's.
std::vector<Json> pods_of_deployment(const View& view, std::string_view id);
std::vector<Json> pods_of_job(const View& view, std::string_view job);

// Each gives a sentence that names the cause, or nothing. `ignored` lists reasons that do not count.
std::string pod_trouble(const View& view, const std::vector<Json>& pods, const Json& ignored);
std::string deployment_trouble(const Json& deployment);
std::string webhook_outage(const Json& deployment);  // The one failure to create a pod that may pass.

}  // namespace reckon::devworkspace
