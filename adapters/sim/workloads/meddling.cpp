#include "adapters/sim/workloads/meddling.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/names.hpp"
#include "actors/common/stamp.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

constexpr std::string_view squatter_mark = "example.com/squatter";
constexpr std::size_t longest_account = 120;

// A workload whose objects are refused would test nothing, and pass.
bool was_done(const Answer& answer) {
  if (answer.reason == "Invalid") throw std::logic_error("the workload is wrong: " + answer.message);
  return answer.ok();
}

Json erasing(std::string_view map, std::string_view key) {
  return Json().with_path(map, Members{{std::string(key), {}}});
}

Json any_child(const ApiServer& server, Random& random, const Workload& workload) {
  Items children;
  for (const std::string_view kind : workload.children()) {
    for (const Json& child : server.list(kind, team)) {
      if (!is_squatter(child)) children.push_back(child);
    }
  }
  return children.empty() ? Json() : random.pick(children);
}

Json with_first(const Json& list, std::string_view key, const Json& value) {
  Items items = list.to_items();
  if (!items.empty()) items.front() = items.front().with(key, value);
  return items;
}

// Changes a value that the operator set. An addition would not do: after a lost journal it passes for a webhook's.
std::string alter(ApiServer& server, Random& random, const Json& child) {
  const std::string_view kind = child["kind"].str();
  constexpr std::string_view containers = "spec.template.spec.containers";
  if (kind == "StatefulSet" || kind == "Deployment") {
    if (random.one_in(2)) return patch(server, child, "spec.replicas", child.get("spec.replicas") == 0 ? 1 : 0);
    return patch(server, child, containers, with_first(child.get(containers), "image", "tampered"));
  }
  if (kind == "Service") return patch(server, child, "spec.ports", with_first(child.get("spec.ports"), "port", 1));
  if (kind == "VirtualService") return patch(server, child, "spec.hosts", Json::array({"tampered.example.com"}));
  if (kind == "RoleBinding") return patch(server, child, "subjects", Json::array());
  if (kind == "Role") return patch(server, child, "rules", Json::array());
  return child["data"] ? patch(server, child, Members{{"data", {}}}) : std::string();
}

std::string strip_labels(ApiServer& server, const Json& child) {
  return patch(server, child, erasing("metadata", "labels"));
}

std::string squat(ApiServer& server, Random& random, const Json& child) {
  if (!controller_of(child) || remove(server, child).empty()) return {};
  // With the child's labels, the operator's watch shows it; without, only a refused create does.
  const Json metadata = Json::object({{"labels", random.one_in(2) ? child.get("metadata.labels") : Json()},
                                      {"annotations", Json::object({{squatter_mark, "true"}})}});
  const Json content = child.with("status", {}).with("metadata", metadata);
  const Key key = key_of(child);
  const bool took = !create(server, key.kind(), key.name(), content).empty();
  return fmt::format("delete {}{}", key.text(), took ? ", and give its name to somebody else's" : "");
}

std::string tamper(ApiServer& server, Random& random, const Workload& workload) {
  const Json child = any_child(server, random, workload);
  if (!child) return {};
  switch (random.below(8)) {
    case 0:
      return strip_labels(server, child);
    case 1:
      return patch(server, child, erasing("metadata", "ownerReferences"));
    case 2:
      return squat(server, random, child);
    case 3:
    case 4:
      return remove(server, child, random.one_in(4) ? Propagation::foreground : Propagation::background);
    default:
      return alter(server, random, child);
  }
}

std::string remove_subject(ApiServer& server, Random& random, const Json& subject) {
  constexpr std::array modes{Propagation::background, Propagation::background, Propagation::foreground,
                             Propagation::orphan};
  return remove(server, subject, random.pick(modes));
}

std::string make_again(ApiServer& server, Random& random, Workload& workload) {
  const Json subject = any_of_kind(server, random, workload.subject());
  if (!subject) return {};
  const std::string removed = remove_subject(server, random, subject);
  const std::string made = workload.create(random, object_name(subject));
  return made.empty() ? removed : fmt::format("{}, and {}", removed, made);
}

bool keeps_deleted_claim(const ApiServer& server, const Json& pod) {
  for (const Json& volume : pod.get("spec.volumes").items()) {
    const Json name = volume.get("persistentVolumeClaim.claimName");
    if (name && is_terminating(server.get({"PersistentVolumeClaim", team, name.str()}))) return true;
  }
  return false;
}

Json mutated(const Json& pod) {
  Items containers = pod["containers"].to_items();
  for (Json& container : containers) {
    if (!container["image"].str().starts_with("mirror/"))
      container = container.with("image", "mirror/" + container["image"].string());
  }
  static const Json toleration = parse_json(R"({"key": "policy", "operator": "Exists"})");
  Items tolerations = pod["tolerations"].to_items();
  if (!Json(tolerations).contains(toleration)) tolerations.push_back(toleration);
  return pod.with("containers", containers).with("tolerations", tolerations);
}

}  // namespace

std::string create(ApiServer& server, std::string_view kind, std::string_view name, const Json& content,
                   std::string_view ns) {
  const Resource& resource = find_type(kind)->resource;
  const Json metadata =
      content["metadata"].with("name", name).with("namespace", resource.namespaced ? Json(ns) : Json());
  const Json object =
      content.with("apiVersion", resource.api_version).with("kind", resource.kind).with("metadata", metadata);
  return was_done(server.create(object, user_manager)) ? "create " + key_of(object).text() : "";
}

std::string patch(ApiServer& server, const Json& object, const Json& merge_patch) {
  if (!object || !was_done(server.patch(key_of(object), merge_patch, user_manager))) return {};
  return fmt::format("patch {} with {}", key_of(object).text(), abridged(merge_patch.dump(), longest_account));
}

std::string patch(ApiServer& server, const Json& object, std::string_view path, const Json& value) {
  return patch(server, object, Json().with_path(path, value));
}

std::string remove(ApiServer& server, const Json& object, Propagation propagation) {
  if (!object || !server.remove(key_of(object), user_manager, {.propagation = propagation}).ok()) return {};
  const std::string_view how = propagation == Propagation::foreground ? " in the foreground"
                               : propagation == Propagation::orphan   ? ", orphaning its children"
                                                                      : "";
  return fmt::format("delete {}{}", key_of(object).text(), how);
}

std::string create_claim(ApiServer& server, std::string_view name) {
  static const Json claim =
      parse_json(R"({"spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}})");
  return create(server, "PersistentVolumeClaim", name, claim);
}

Json any_of_kind(const ApiServer& server, Random& random, std::string_view kind) {
  const Items objects = server.list(kind);
  return objects.empty() ? Json() : random.pick(objects);
}

std::string_view any_name(Random& random) { return random.pick({"ada", "bob", "cy"}); }

std::vector<Action> common_actions(Stage& stage, Workload& workload) {
  ApiServer& server = stage.server;
  return {{5, [&](Random& random) { return workload.create(random, any_name(random)); }},
          {3,
           [&](Random& random) {
             const Json subject = any_of_kind(server, random, workload.subject());
             return remove_subject(server, random, subject);
           }},
          {2, [&](Random& random) { return make_again(server, random, workload); }},
          {5, [&](Random& random) { return tamper(server, random, workload); }},
          {1, [&](Random& random) { return remove(server, any_of_kind(server, random, "Pod")); }},
          {1, [&](Random& random) { return remove(server, any_of_kind(server, random, "PersistentVolumeClaim")); }}};
}

bool is_squatter(const Json& object) { return !annotation(object, squatter_mark).is_null(); }

bool clear_obstacles(Stage& stage, const Workloads& workloads, bool has_rested) {
  ApiServer& server = stage.server;
  const bool may_have_forgotten = has_rested && (stage.is_contested() || stage.faults.has(Fault::lost_journal));
  const auto is_obstacle = [&](const Json& object) {
    const bool is_stripped = !object.get("metadata.labels") && !Stamp(object).keys_set("metadata.labels").empty();
    return is_squatter(object) || (may_have_forgotten && is_stripped);
  };
  Items obstacles = server.list("Pod", team);
  std::erase_if(obstacles, [&](const Json& pod) { return !keeps_deleted_claim(server, pod); });
  for (const auto& workload : workloads) {
    for (const std::string_view kind : workload->children()) {
      const Items objects = server.list(kind, team);
      std::copy_if(objects.begin(), objects.end(), std::back_inserter(obstacles), is_obstacle);
    }
  }
  for (const Json& obstacle : obstacles) remove(server, obstacle);
  return !obstacles.empty();
}

void install_webhook(Stage& stage) {
  stage.server.mutate = [&stage](const Key& key, const Json& object, const Json& /*old*/) {
    if (key.kind() != "StatefulSet" && key.kind() != "Deployment") return object;
    const Json changed = object.with_path("spec.template.spec", mutated(object.get("spec.template.spec")));
    if (changed != object) stage.faults.count(Fault::mutation);
    return changed;
  };
}

}  // namespace reckon::sim
