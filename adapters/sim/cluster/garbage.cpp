// The garbage collector, and the controller that empties a deleted namespace.
#include <algorithm>

#include "adapters/sim/cluster/controllers.hpp"
#include "adapters/sim/cluster/metadata.hpp"
#include "adapters/sim/cluster/site.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

constexpr std::string_view owners_path = "metadata.ownerReferences";

// An owner that cannot be looked up counts as solid. One that is waiting is being deleted in the foreground.
enum class Standing : std::uint8_t { solid, gone, waiting };

bool is_held_by(const Json& object, std::string_view finalizer) {
  return is_terminating(object) && has_finalizer(object, finalizer);
}

Key owner_key(const Site& site, const Key& dependent, const Json& reference) {
  const ResourceType* type = find_type(reference["apiVersion"].str(), reference["kind"].str());
  if (type == nullptr || !site.server.serves(*type) || (type->resource.namespaced && dependent.ns().empty())) return {};
  return type->key(dependent.ns(), reference["name"].str());
}

Standing standing_of(const Site& site, const Key& dependent, const Json& reference) {
  const Key key = owner_key(site, dependent, reference);
  if (key.empty()) return Standing::solid;
  const Json owner = site.server.get(key);
  if (object_uid(owner) != reference["uid"].str()) return Standing::gone;
  return is_held_by(owner, foreground_finalizer) ? Standing::waiting : Standing::solid;
}

const std::set<Key>& dependents_of(const Site& site, const Json& owner) {
  return site.server.store().dependents(object_uid(owner));
}

void set_owners(Site& site, const Json& object, const Items& owners) {
  site.server.update(object.with_path(owners_path, Json(owners).unless_empty()), controller_manager);
}

void release_a_dependent(Site& site, const Json& owner) {
  const std::set<Key>& dependents = dependents_of(site, owner);
  if (dependents.empty()) {
    site.server.update(with_finalizer(owner, orphan_finalizer, false), controller_manager);
    return;
  }
  const Json dependent = site.server.get(*dependents.begin());
  Items owners = dependent.get(owners_path).to_items();
  std::erase_if(owners, [&](const Json& reference) { return reference["uid"].str() == object_uid(owner); });
  set_owners(site, dependent, owners);
}

void finish_foreground_deletion(Site& site, const Json& owner) {
  const auto blocks = [&](const Key& key) {
    return site.server.get(key).get(owners_path).find("uid", object_uid(owner))["blockOwnerDeletion"].boolean();
  };
  const std::set<Key>& dependents = dependents_of(site, owner);
  if (std::any_of(dependents.begin(), dependents.end(), blocks)) return;
  site.server.update(with_finalizer(owner, foreground_finalizer, false), controller_manager);
}

void judge_by_owners(Site& site, const Json& object) {
  const Key key = key_of(object);
  const Json references = object.get(owners_path);
  Items solid;
  bool awaited = false;
  for (const Json& reference : references.items()) {
    const Standing standing = standing_of(site, key, reference);
    if (standing == Standing::solid) solid.push_back(reference);
    awaited = awaited || standing == Standing::waiting;
  }
  if (solid.size() == references.size()) return;
  if (!solid.empty()) return set_owners(site, object, solid);
  Propagation propagation = Propagation::background;
  if (has_finalizer(object, foreground_finalizer)) propagation = Propagation::foreground;
  if (has_finalizer(object, orphan_finalizer)) propagation = Propagation::orphan;
  if (awaited && !dependents_of(site, object).empty()) propagation = Propagation::foreground;
  site.server.remove(key, controller_manager, {.propagation = propagation});
}

void notice_owners(Site& site, const Change& change) {
  for (const Json& reference : change.after.get(owners_path).items()) {
    if (standing_of(site, change.key, reference) != Standing::solid) site.enqueue(Duty::garbage, change.key);
  }
  for (const Json& reference : change.before.get(owners_path).items()) {
    const Key owner = owner_key(site, change.key, reference);
    if (is_terminating(site.server.get(owner))) site.enqueue(Duty::garbage, owner);
  }
}

}  // namespace

void notice_garbage(Site& site, const Change& change) {
  if (change.before.get(owners_path) != change.after.get(owners_path)) notice_owners(site, change);
  const bool waits = is_held_by(change.after, foreground_finalizer);
  if (waits || is_held_by(change.after, orphan_finalizer)) site.enqueue(Duty::garbage, change.key);
  if (!change.after || (waits && !is_held_by(change.before, foreground_finalizer))) {
    for (const Key& dependent : dependents_of(site, change.before)) site.enqueue(Duty::garbage, dependent);
  }
}

void collect_garbage(Site& site, const Json& object) {
  if (!is_terminating(object)) return judge_by_owners(site, object);
  if (has_finalizer(object, orphan_finalizer)) return release_a_dependent(site, object);
  if (has_finalizer(object, foreground_finalizer)) finish_foreground_deletion(site, object);
}

// One resource a step. Pods come first in the table, and nothing else is deleted until they have gone.
void empty_namespace(Site& site, const Json& ns) {
  if (!is_terminating(ns)) return;
  Key remaining;
  for (const ResourceType& type : resource_types()) {
    if (!type.resource.namespaced) continue;
    const std::uint64_t version = site.server.version();
    for (const Json& object : site.server.list(type.key_kind(), object_name(ns))) {
      remaining = key_of(object);
      if (!is_terminating(object)) site.server.remove(remaining, controller_manager);
    }
    if (site.server.version() != version) return site.repeat();
    if (remaining.kind() == "Pod") break;
  }
  if (!remaining.empty()) return site.await(remaining);
  site.server.update(ns.with_path("spec.finalizers", {}), controller_manager, "finalize");
}

}  // namespace reckon::sim
