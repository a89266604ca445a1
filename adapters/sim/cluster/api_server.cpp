#include "adapters/sim/cluster/api_server.hpp"

#include <algorithm>
#include <tuple>

#include "adapters/sim/cluster/completion.hpp"
#include "adapters/sim/cluster/metadata.hpp"
#include "adapters/sim/cluster/schema.hpp"
#include "adapters/sim/cluster/validation.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon::sim {

struct ApiServer::Write {
  const ResourceType& type;
  const Key& key;
  Json old;
  std::string_view manager;
  std::string_view subresource;
};

namespace {

constexpr std::string_view grace_path = "metadata.deletionGracePeriodSeconds";
constexpr std::string_view version_path = "metadata.resourceVersion";

// What a client may set, from `given`; and what only the server does, from `own`.
Json merged_metadata(const Json& given, const Json& own) {
  return Json::object({{"labels", given["labels"]},
                       {"annotations", given["annotations"]},
                       {"finalizers", given["finalizers"]},
                       {"ownerReferences", given["ownerReferences"]},
                       {"generateName", given["generateName"]},
                       {"name", own["name"]},
                       {"namespace", own["namespace"]},
                       {"uid", own["uid"]},
                       {"resourceVersion", own["resourceVersion"]},
                       {"generation", own["generation"]},
                       {"managedFields", own["managedFields"]},
                       {"creationTimestamp", own["creationTimestamp"]},
                       {"deletionTimestamp", own["deletionTimestamp"]},
                       {"deletionGracePeriodSeconds", own["deletionGracePeriodSeconds"]}});
}

bool has_subresource(const ResourceType& type, std::string_view name) {
  if (name == "status") return type.has(ResourceType::status);
  return name.empty() || (name == "binding" && type.key_kind() == "Pod") ||
         (name == "finalize" && type.key_kind() == "Namespace");
}

Answer write_subresource(const ResourceType& type, std::string_view subresource, const Json& object, const Json& old) {
  if (subresource == "binding")
    return {.object = old.with_path("spec.nodeName", object.get("spec.nodeName")).with("status", object["status"])};
  if (subresource == "finalize") return {.object = old.with_path("spec.finalizers", object.get("spec.finalizers"))};
  if (!type.has(ResourceType::custom)) {
    const Json annotations = object.get("metadata.annotations");
    return {.object = old.with("status", object["status"].or_else(Json::object()))
                          .with_path("metadata.annotations", annotations.unless_empty())};
  }
  const Schema* schema = schema_of(type).member("status");
  const Json status = schema != nullptr ? conform(*schema, object["status"].or_else(schema->fallback)) : Json();
  Json result = old.with("status", status);
  if (const auto flaw = find_violation(schema_of(type), result, old)) return invalid(type, object_name(old), *flaw);
  return {.object = std::move(result)};
}

Json with_next_generation(const Json& object) {
  const std::int64_t generation = object_generation(object);
  return generation == 0 ? object : object.with_path("metadata.generation", generation + 1);
}

bool begins_generation(const ResourceType& type, const Json& object, const Json& old) {
  if (type.has(ResourceType::custom)) return object.with("metadata", {}) != old.with("metadata", {});
  return object["spec"] != old["spec"] ||
         (type.key_kind() == "Deployment" && object.get("metadata.annotations") != old.get("metadata.annotations"));
}

bool has_finalizers(const Json& object) {
  const bool is_namespace = object["kind"].str() == "Namespace";
  return !object.get("metadata.finalizers").empty() || (is_namespace && !object.get("spec.finalizers").empty());
}

bool may_go(const Json& object) { return !has_finalizers(object) && object.get(grace_path).integer() == 0; }

// A pod that runs nowhere has nothing to wait for.
std::int64_t grace_for(const Json& pod, const Removal& removal) {
  const std::string_view phase = pod.get("status.phase").str();
  if (!pod.get("spec.nodeName") || phase == "Succeeded" || phase == "Failed") return 0;
  return removal.grace_seconds.value_or(pod.get("spec.terminationGracePeriodSeconds").integer());
}

Json with_collector_finalizers(const ResourceType& type, const Json& object, Propagation propagation) {
  if (propagation == Propagation::unset) {
    const bool orphans = type.key_kind() == "Job" && !has_finalizer(object, foreground_finalizer);
    return orphans ? with_finalizer(object, orphan_finalizer, true) : object;
  }
  return with_finalizer(with_finalizer(object, orphan_finalizer, propagation == Propagation::orphan),
                        foreground_finalizer, propagation == Propagation::foreground);
}

Json marked_for_removal(const ResourceType& type, const Json& old, const Removal& removal, Instant now) {
  const bool is_pod = type.key_kind() == "Pod";
  std::int64_t grace = is_pod ? grace_for(old, removal) : 0;
  Json marked = with_collector_finalizers(type, old, removal.propagation);
  if (is_terminating(old)) {
    const std::int64_t granted = old.get(grace_path).integer();
    if (granted == 0) return marked;
    grace = removal.grace_seconds.value_or(granted);  // It can only be shortened.
    if (grace >= granted) return old;
  } else {
    marked = with_next_generation(marked);
  }
  if (type.key_kind() == "Namespace") {
    marked = marked.with_path("status.phase", "Terminating");
  } else {
    marked = marked.with_path(grace_path, grace);
  }
  return marked.with_path("metadata.deletionTimestamp", format_time(now + std::chrono::seconds(grace)));
}

}  // namespace

ApiServer::ApiServer(std::function<Instant()> clock, ClusterOptions options)
    : clock_(std::move(clock)), options_(std::move(options)) {
  static const Json bare = Json::object({{"apiVersion", "v1"}, {"kind", "Namespace"}});
  for (const char* name : {"default", "kube-system"}) create(bare.with_path("metadata.name", name), "kube-apiserver");
}

void ApiServer::trim(std::uint64_t version, std::size_t most) {
  store_.trim(version, most);
  removals_.clear();
  forgotten_removals_ = store_.version();
}

bool ApiServer::serves(const ResourceType& type) const {
  const auto& absent = options_.absent_groups;
  return std::find(absent.begin(), absent.end(), type.group()) == absent.end();
}

void ApiServer::set_served(std::string_view group, bool served) {
  std::erase(options_.absent_groups, group);
  if (!served) options_.absent_groups.emplace_back(group);
}

const ResourceType* ApiServer::served(const ResourceType* type) const {
  return type != nullptr && serves(*type) ? type : nullptr;
}

Json ApiServer::get(const Key& key) const {
  const ResourceType* type = served(find_type(key.kind()));
  const Stored found = type != nullptr ? store_.find(*type, key) : nullptr;
  return found ? found->object() : Json();
}

Items ApiServer::list(std::string_view kind, std::string_view ns) const {
  const ResourceType* type = served(find_type(kind));
  if (type == nullptr) return {};
  const Store::Page page = *store_.page(*type, *Filter::parse(ns, "", ""), version(), {}, 0);
  Items items;
  items.reserve(page.items.size());
  for (const Stored& item : page.items) items.push_back(item->object());
  return items;
}

Answer ApiServer::create(const Json& object, std::string_view manager) {
  const ResourceType* type = served(find_type(object["apiVersion"].str(), object["kind"].str()));
  if (type == nullptr) return not_served();
  const Json given = object["metadata"];
  const std::string name = given["name"].empty() ? generate_name(*type, given) : given["name"].string();
  const Key key = type->key(given["namespace"].str(), name);
  if (auto refusal = refuse_namespace(*type, key)) return *std::move(refusal);

  const auto removed = removals_.find(key);
  const std::uint64_t predecessors = forgotten_removals_ + (removed == removals_.end() ? 0 : removed->second);
  const Json own = Json::object({{"name", name},
                                 {"namespace", type->resource.namespaced ? given["namespace"] : Json()},
                                 {"uid", made_up_uid(Json::array({options_.seed, key.text(), predecessors}))},
                                 {"generation", type->has(ResourceType::generation) ? Json(1) : Json()},
                                 {"creationTimestamp", format_time(now())}});
  const Write write{*type, key, {}, manager};
  Answer answer = admit(write, object.with("metadata", merged_metadata(given, own)));
  if (!answer.ok()) return answer;
  if (!given["resourceVersion"].empty())
    return {.code = 500, .message = "an object that is to be created must have no resourceVersion"};
  if (store_.find(*type, key)) return already_exists(*type, name);
  return {.code = 201, .object = commit(write, recorded(write, answer.object))};
}

std::optional<Answer> ApiServer::refuse_namespace(const ResourceType& type, const Key& key) const {
  if (!type.resource.namespaced) return std::nullopt;
  const Json ns = get({"Namespace", "", key.ns()});
  if (!ns) return not_found(*find_type("Namespace"), key.ns());
  if (!is_terminating(ns)) return std::nullopt;
  return forbidden(type, key.name(), "its namespace is being terminated", "NamespaceTerminating");
}

std::string ApiServer::generate_name(const ResourceType& type, const Json& metadata) {
  const std::string stem(metadata["generateName"].str().substr(0, 58));
  while (!stem.empty()) {
    std::string name = stem + made_up_suffix(Json::array({options_.seed, ++names_}), 5);
    if (!store_.find(type, type.key(metadata["namespace"].str(), name))) return name;
  }
  return {};
}

// Defaults, webhook and validation, for a write to the resource itself.
Answer ApiServer::admit(const Write& write, const Json& object) const {
  const ResourceType& type = write.type;
  const bool has_status = type.has(ResourceType::status);
  const auto defaulted = [&](const Json& given) {
    const Json result = conform(schema_of(type), has_status ? given.with("status", {}) : given);
    return has_status && write.old ? result.with("status", write.old["status"]) : result;
  };
  Json result = defaulted(object);
  if (mutate) {
    const Json mutated = mutate(write.key, result, write.old);
    if (mutated != result)
      result = defaulted(mutated.with("metadata", merged_metadata(mutated["metadata"], result["metadata"])));
  }
  result = complete(*this, type, result, write.old);
  if (const auto flaw = find_flaw(type, result, write.old)) return invalid(type, object_name(result), *flaw);
  if (const std::string why = find_objection(*this, type, result, write.old); !why.empty())
    return forbidden(type, write.key.name(), why);
  return {.object = std::move(result)};
}

Answer ApiServer::update(const Json& object, std::string_view manager, std::string_view subresource) {
  const ResourceType* type = served(find_type(object["apiVersion"].str(), object["kind"].str()));
  if (type == nullptr || !has_subresource(*type, subresource)) return not_served();
  const Key key = type->key(object_namespace(object), object_name(object));
  const Stored old = store_.find(*type, key);
  const bool is_lease = type->key_kind() == "Lease";  // An update can create one.
  if (!old && !is_lease) return not_found(*type, key.name());
  const std::string_view uid = object_uid(object);
  if (!uid.empty() && (!old || uid != object_uid(old->object()))) return conflict(*type, key.name(), "its uid differs");
  if (!old) return create(object.with_path(version_path, {}), manager);
  if (object.get(version_path).empty() && (is_lease || type->has(ResourceType::custom)))
    return invalid(*type, key.name(), {std::string(version_path), "an update must have it"});
  return replace({*type, key, old->object(), manager, subresource}, object);
}

Answer ApiServer::patch(const Key& key, const Json& merge_patch, std::string_view manager,
                        std::string_view subresource) {
  const ResourceType* type = served(find_type(key.kind()));
  if (type == nullptr || !has_subresource(*type, subresource)) return not_served();
  const Stored old = store_.find(*type, key);
  if (!old) return not_found(*type, key.name());
  const Json patched = apply_merge_patch(old->object(), merge_patch);
  if (key_of(patched) != key) return bad_request("a patch cannot change an object's kind, namespace or name");
  return replace({*type, key, old->object(), manager, subresource}, patched);
}

Answer ApiServer::replace(const Write& write, const Json& object) {
  const auto& [type, key, old, manager, subresource] = write;
  if (const Json seen = object.get(version_path); !seen.empty() && seen != old.get(version_path))
    return conflict(type, key.name(), "the object has been modified");
  const bool checks_uid = subresource.empty() || !type.has(ResourceType::custom);
  if (checks_uid && !object_uid(object).empty() && object_uid(object) != object_uid(old))
    return invalid(type, key.name(), {"metadata.uid", "field is immutable"});

  Answer answer = subresource.empty()
                      ? admit(write, object.with("metadata", merged_metadata(object["metadata"], old["metadata"])))
                      : write_subresource(type, subresource, object, old);
  Json& result = answer.object;
  if (!answer.ok() || result == old) return answer;
  if (subresource.empty() && begins_generation(type, result, old)) result = with_next_generation(result);
  if (is_terminating(old) && may_go(result)) {
    commit(write, {});
  } else {
    result = commit(write, recorded(write, result));
  }
  return answer;
}

Answer ApiServer::remove(const Key& key, std::string_view manager, const Removal& removal) {
  const ResourceType* type = served(find_type(key.kind()));
  if (type == nullptr) return not_served();
  Write write{*type, key, get(key), manager};
  if (!write.old) return not_found(*type, key.name());
  if (!removal.uid.empty() && removal.uid != object_uid(write.old))
    return conflict(*type, key.name(), "its uid differs");
  if (!removal.version.empty() && removal.version != write.old.get(version_path).str())
    return conflict(*type, key.name(), "the object has been modified");

  const Json marked = marked_for_removal(*type, write.old, removal, now());
  if (!may_go(marked)) return {.object = marked == write.old ? marked : commit(write, marked)};
  if (type->key_kind() == "Pod") write.old = commit(write, marked);  // Watchers see even a pod with no grace marked.
  commit(write, {});
  if (type->has(ResourceType::echoes_removal))
    return {.object = write.old.with_path(version_path, std::to_string(version()))};
  return {.object = write.old,
          .details = Json::object({{"name", key.name()},
                                   {"group", Json(type->group()).unless_empty()},
                                   {"kind", type->resource.plural},
                                   {"uid", object_uid(write.old)}})};
}

// Notes the writer in `managedFields`, which are in the order of time and then of manager.
Json ApiServer::recorded(const Write& write, const Json& object) const {
  const Json entry = Json::object({{"manager", write.manager},
                                   {"operation", "Update"},
                                   {"time", format_time(now())},
                                   {"subresource", Json(write.subresource).unless_empty()}});
  const auto order = [](const Json& of) { return std::tuple(of["time"].str(), of["manager"].str()); };
  Items entries = object.get("metadata.managedFields").to_items();
  std::erase_if(entries, [&](const Json& other) {
    return other["manager"].str() == write.manager && other["subresource"].str() == write.subresource;
  });
  const auto is_later = [&](const Json& other) { return order(other) > order(entry); };
  entries.insert(std::find_if(entries.begin(), entries.end(), is_later), entry);
  return object.with_path("metadata.managedFields", entries);
}

// Stores `object` under the next version and returns that, or with null removes what is there.
Json ApiServer::commit(const Write& write, const Json& object) {
  Change change{write.key, write.old, {}, write.manager, version() + 1};
  if (object) {
    change.after = object.with_path(version_path, std::to_string(change.version));
  } else {
    ++removals_[write.key];
  }
  store_.commit(write.type, write.key, change.after);
  for (const auto& observer : observers) observer(change);
  return change.after;
}

}  // namespace reckon::sim
