#include "adapters/sim/cluster/workloads.hpp"

#include <optional>

#include "adapters/sim/cluster/controllers.hpp"
#include "adapters/sim/cluster/metadata.hpp"
#include "adapters/sim/cluster/reporting.hpp"
#include "events/object.hpp"
#include "events/selector.hpp"

namespace reckon::sim {
namespace {

constexpr std::string_view owners_path = "metadata.ownerReferences";

std::optional<Duty> duty_for(std::string_view kind) {
  if (kind == "StatefulSet") return Duty::stateful_set;
  if (kind == "Deployment") return Duty::deployment;
  if (kind == "ReplicaSet") return Duty::replica_set;
  return kind == "Job" ? std::optional(Duty::job) : std::nullopt;
}

bool selects(const Json& owner, const Json& child) {
  return selector_matches(owner.get("spec.selector"), child.get("metadata.labels")).value_or(false);
}

Json controlled_by(const Json& child, const Json& owner) {
  Items owners = child.get(owners_path).to_items();
  owners.push_back(Json::object({{"apiVersion", owner["apiVersion"]},
                                 {"kind", owner["kind"]},
                                 {"name", object_name(owner)},
                                 {"uid", object_uid(owner)},
                                 {"controller", true},
                                 {"blockOwnerDeletion", true}}));
  return child.with_path(owners_path, owners);
}

Json released(const Json& child) {
  Items owners = child.get(owners_path).to_items();
  std::erase(owners, controller_of(child));
  return child.with_path(owners_path, owners);
}

std::vector<Key> keys_from(const std::set<Key>& keys, const Key& prefix) {
  std::vector<Key> found;
  for (auto key = keys.lower_bound(prefix); key != keys.end() && key->text().starts_with(prefix.text()); ++key) {
    found.push_back(*key);
  }
  return found;
}

void offer_for_adoption(Site& site, const Key& key, const Json& stray) {
  for (const std::string_view kind : {"StatefulSet", "ReplicaSet", "Deployment"}) {
    if ((kind == "Deployment") == (key.kind() == "Pod")) continue;
    for (const Json& owner : site.server.list(kind, key.ns())) {
      if (selects(owner, stray)) site.enqueue(*duty_for(kind), key_of(owner));
    }
  }
}

void notice_child(Site& site, const Change& change) {
  for (const Json& controller : {controller_of(change.before), controller_of(change.after)}) {
    const std::string_view kind = controller["kind"].str();
    if (const auto duty = duty_for(kind)) site.enqueue(*duty, {kind, change.key.ns(), controller["name"].str()});
  }
  const Json labels = change.after.get("metadata.labels");
  if (!labels || is_terminating(change.after) || controller_of(change.after)) {
    site.strays.erase(change.key);
  } else if (site.strays.insert(change.key).second || labels != change.before.get("metadata.labels")) {
    offer_for_adoption(site, change.key, change.after);
  }
}

}  // namespace

void notice_workload(Site& site, const Change& change) {
  const std::string_view kind = change.key.kind();
  if (kind == "Pod" || kind == "ReplicaSet") notice_child(site, change);
  const std::optional<Duty> duty = duty_for(kind);
  if (!duty || !change.after) return;
  const bool is_own_report =
      change.manager == controller_manager && object_generation(change.before) == object_generation(change.after);
  if (!is_own_report) site.enqueue(*duty, change.key);
}

Items claim_children(Site& site, const Json& owner, std::string_view kind, std::string_view prefix) {
  const std::string_view ns = object_namespace(owner);
  const bool is_active = !is_terminating(owner);
  for (const Key& key : keys_from(site.strays, {kind, ns, prefix})) {
    const Json stray = site.server.get(key);
    if (is_active && selects(owner, stray)) site.server.update(controlled_by(stray, owner), controller_manager);
  }
  Items children;
  for (const Key& key : keys_from(site.server.store().dependents(object_uid(owner)), {kind, ns, ""})) {
    Json child = site.server.get(key);
    if (!is_controlled_by(child, owner)) continue;
    if (selects(owner, child)) {
      children.push_back(std::move(child));
    } else if (is_active) {
      site.server.update(released(child), controller_manager);
    }
  }
  return children;
}

std::string create_child(Site& site, const Json& owner, const Json& child) {
  const std::string_view ns = object_namespace(owner);
  const Json placed = controlled_by(child, owner).with_path("metadata.namespace", ns);
  const Answer answer = site.server.create(placed, controller_manager);
  if (answer.reason == "AlreadyExists") site.await(key_of(placed));
  if (answer.ok() || answer.reason == "AlreadyExists" || answer.code == 404) return {};
  if (answer.details["causes"].find("reason", "NamespaceTerminating")) return {};
  site.await({"ServiceAccount", ns, child.get("spec.serviceAccountName").str()});
  // The server's message may hold a generated name, which would differ at each try.
  std::string why = "the " + child["kind"].string() + answer.message.substr(answer.message.find("\" ") + 1);
  warn(site.server, owner, "FailedCreate", why, controller_manager);
  return why;
}

Json pod_from_template(const Json& owner) {
  const Json pattern = owner.get("spec.template");
  const Json metadata = pattern["metadata"].with("generateName", std::string(object_name(owner)) + "-");
  return Json::object({{"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", metadata}, {"spec", pattern["spec"]}});
}

std::string template_hash(const Json& owner) { return made_up_suffix(owner.get("spec.template"), 10); }

bool has_ended(const Json& pod) {
  const std::string_view phase = pod.get("status.phase").str();
  return phase == "Succeeded" || phase == "Failed";
}

}  // namespace reckon::sim
