// Where a ReadWriteOnce claim is mounted. The claim's actor sees the pods, and tells those who ask only the nodes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/common/system.hpp"

namespace reckon {

Setting rwo_scheduling_setting();
bool follows_mounts(const Json& settings);

// Every running pod that mounts a claim, whoever owns it: only its node, its claims and the name of its Deployment.
const Source& mounting_pod_source();

// For the claim's actor.
std::string mounting_pods_topic(const Key& claim);
void tell_mounts(const View& view, Plan& plan);

// For a user, which must ask the claim's actor and want this topic.
std::string claim_mounts_topic(const Key& claim);

struct Mounts {
  std::vector<std::string> own_nodes;         // Of the pods of the user's Deployment. Both are sorted.
  std::vector<std::string> neighbours_nodes;  // Of all other pods.
};
// Empty unless the setting is on and the claim is ReadWriteOnce. The Deployment's pods must have its name as `app`.
Mounts claim_mounts(const View& view, const Key& claim, std::string_view deployment);

}  // namespace reckon
