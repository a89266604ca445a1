// What the chosen objects add to a pod together.
#pragma once

#include <map>
#include <string>

#include "actors/automount/choice.hpp"

namespace reckon::devworkspace {

struct Additions {
  // The git configuration, ConfigMaps, Secrets and claims, each by name. If some share a path, and so a projected
  // volume, the ConfigMaps and Secrets go by path.
  Items volumes;
  Items mounts;
  Items env_from;
  std::map<std::string, std::string, std::less<>> origins;  // Of each volume, for messages.
  std::string problem;                                      // Names the objects that cannot be mounted so.
};

Additions additions_for(const Choice& choice);

// Upstream mounts claims and an object's keys in a random order. If a pod has all these volumes, or all these mounts,
// they take its order, since that alone is no reason for a restart.
void keep_order_of(const Json& pod_spec, Additions& additions);

}  // namespace reckon::devworkspace
