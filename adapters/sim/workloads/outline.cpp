#include "adapters/sim/workloads/outline.hpp"

#include "events/intake.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

Json content_of(const Json& child) {
  const Json annotations = child.get("metadata.annotations")
                               .with(stamp_annotation, {})
                               .with("reckon/downloads", {})
                               .with("deployment.kubernetes.io/revision", {});
  const Json metadata = Json::object({{"labels", child.get("metadata.labels")},
                                      {"annotations", annotations.unless_empty()},
                                      {"terminating", is_terminating(child)}});
  const Json spec = child["spec"].with("clusterIP", {}).with("clusterIPs", {});
  return child.with("metadata", metadata).with("spec", spec).with("status", {});
}

void add_children(const ApiServer& server, const Json& owner, Members& outline) {
  for (const Key& key : server.store().dependents(object_uid(owner))) {
    const Json child = server.get(key);
    if (key.kind() == "Pod") {
      Items pods = outline["pods"].to_items();
      pods.push_back(Json::array({child.get("status.phase"), child.get("spec.containers").at(0)["image"]}));
      outline["pods"] = pods;
    } else if (key.kind() != "ReplicaSet" && key.kind() != "ControllerRevision" &&
               key.kind() != "PersistentVolumeClaim") {
      outline[key.text()] = content_of(child);
    }
    add_children(server, child, outline);
  }
}

}  // namespace

Json outline_of_children(const ApiServer& server, const Json& owner) {
  Members outline;
  add_children(server, owner, outline);
  return outline;
}

Json with_alias(const Json& value, std::string_view text, std::string_view alias) {
  std::string dumped = value.dump();
  std::size_t at = text.empty() ? std::string::npos : dumped.find(text);
  if (at == std::string::npos) return value;
  for (; at != std::string::npos; at = dumped.find(text, at + alias.size())) dumped.replace(at, text.size(), alias);
  return parse_json(dumped);
}

}  // namespace reckon::sim
