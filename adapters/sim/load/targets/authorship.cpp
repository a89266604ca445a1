#include "adapters/sim/load/targets/authorship.hpp"

#include <algorithm>

#include "events/object.hpp"

namespace reckon::load {
namespace {

bool is_known(const Json& entry) {
  const std::string_view manager = entry["manager"].str();
  return manager == driver_manager || manager == "kubelet" || manager.starts_with("kube-");
}

// Whether any of those who may have written last, other than to a status, is neither the driver nor Kubernetes.
bool may_be_strangers(const Json& writer) {
  Items candidates = writer["others"].to_items();
  candidates.push_back(writer);
  std::erase_if(candidates, [](const Json& entry) { return !entry || entry["subresource"]; });
  return !std::all_of(candidates.begin(), candidates.end(), is_known);
}

bool may_be_drivers(const Json& writer) {
  return writer["manager"].str() == driver_manager || writer["others"].find("manager", driver_manager);
}

}  // namespace

bool is_controllers(const SeenChange& change) {
  const auto differs = [&](std::string_view path) { return change.before.get(path) != change.after.get(path); };
  const std::string_view kind = change.type.key_kind();
  const bool is_custom = change.type.has(sim::ResourceType::custom);
  if (kind == "Pod" || kind == "ReplicaSet" || kind == "Event" || kind == "Namespace") return false;
  if (!change.before) return !change.made_by_driver && may_be_strangers(change.writer);
  if (!change.after) return is_custom && is_terminating(change.before);  // It has lost its last finalizer.
  if (differs("metadata.deletionTimestamp")) return false;
  if (differs("status") || differs("metadata.finalizers")) return is_custom;
  // Kubernetes numbers a Deployment's revisions in an annotation.
  if (kind == "Deployment" && !differs("spec") && !differs("metadata.labels")) return false;
  return change.before != change.after && may_be_strangers(change.writer) && !may_be_drivers(change.writer);
}

}  // namespace reckon::load
