#include "adapters/sim/rendering.hpp"

#include <fmt/core.h>

#include "actors/devworkspace_admission/authors.hpp"
#include "actors/devworkspace_admission/registration.hpp"
#include "actors/systems.hpp"
#include "adapters/sim/replica.hpp"
#include "adapters/sim/workloads/meddling.hpp"
#include "events/intake.hpp"
#include "events/label_syntax.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "events/text.hpp"

namespace reckon::sim {
namespace {

// Longer than any status is held back, and much shorter than a workspace waits for its pod.
constexpr Duration quiet_time = 5s;
constexpr std::string_view creator = "render";

// The path of the first field that the schema has pruned; empty if there is none.
std::string unknown_field(const Json& given, const Json& stored, const std::string& path) {
  for (const auto& [name, value] : given.members()) {
    std::string inner = fmt::format("{}.{}", path, name);
    if (value && !stored[name]) return inner;
    if (inner = unknown_field(value, stored[name], inner); !inner.empty()) return inner;
  }
  std::size_t index = 0;
  for (const Json& item : given.items()) {
    if (std::string inner = unknown_field(item, stored.at(index), fmt::format("{}[{}]", path, index)); !inner.empty())
      return inner;
    ++index;
  }
  return {};
}

// Each upstream has its own way to say it.
std::string failure_in(const Json& status) {
  if (status["state"] == "Error") return status["stateMessage"].string();
  if (status["phase"] == "Failing" || status["phase"] == "Failed") return status["message"].string();
  for (const Json& condition : status["conditions"].items()) {
    if (condition["reason"] == "Error") return condition["message"].string();
  }
  const Json conditions = status["conditions"];
  const std::string_view state = conditions.at(conditions.size() - 1)["deploymentState"].str();
  if (state.ends_with(" is not bound yet")) return {};  // Nothing binds a claim here.
  return std::string(state.find(' ') != std::string_view::npos ? state : "");
}

// The operator acts for a DevWorkspace's users only where admission has seen all that they wrote. These four functions
// leave the marks that it would, of one user who may do everything.
void register_webhooks(Stage& stage) {
  const Json hooks = parse_json(R"({"webhooks": [{"name": "render.reckon.invalid", "rules": [
      {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*/*"], "operations": ["*"]}]}]})");
  for (const std::string_view kind : {"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"})
    create(stage.server, kind, devworkspace::configuration_name, hooks, "");
  stage.timeline.run_until(stage.timeline.elapsed() + 1s);  // A workspace must be younger, in whole seconds.
}

Json as_admitted(const Json& object) {
  if (object["kind"] != "DevWorkspace" && object["kind"] != "DevWorkspaceTemplate") return object;
  const Json user = Json::object({{"username", creator}, {"uid", creator}});
  const Json authors = devworkspace::noted_authors(object, {}, user);
  const Json annotations = object.get("metadata.annotations").with(devworkspace::authors_annotation, authors);
  Json noted = object.with_path("metadata.annotations", annotations.unless_empty());
  if (object["kind"] != "DevWorkspace" || label(object, devworkspace::creator_label)) return noted;
  return noted.with_path("metadata.labels", object.get("metadata.labels").with(devworkspace::creator_label, creator));
}

bool is_access_review(const ApiRequest& request) {
  return request.path.starts_with("/apis/authorization.k8s.io/v1/subjectaccessreviews");
}

ApiResponse allow_access() { return {.code = 201, .body = R"({"status": {"allowed": true}})"}; }

// The operator blames the cluster for a component whose kind it does not serve, and here that is render's own limit.
std::string_view hint_for(std::string_view failure) {
  if (failure.ends_with("which this cluster does not have in namespaces"))
    return "; render's cluster has only the kinds that reckon itself uses, so leave that component out";
  return failure.ends_with("works only on OpenShift") ? "; render it with --openshift" : "";
}

class Renderer {
 public:
  explicit Renderer(const RenderOptions& options)
      : options_(options),
        stage_({.absent_groups =
                    options.openshift ? std::vector<std::string>() : std::vector<std::string>{"route.openshift.io"}}),
        replica_(stage_, weather_,
                 {.name = "render",
                  .systems = options.systems,
                  .settings = options.settings,
                  .why_offline =
                      "render downloads nothing; give that devfile as a DevWorkspaceTemplate, and import it by name"}) {
    stage_.stop_controllers();
  }

  Rendering run(const std::vector<Manifest>& manifests) && {
    if (manifests.size() > max_rendered_objects)
      throw manifests[max_rendered_objects].error("", fmt::format("there are over {} objects", max_rendered_objects));
    for (const Manifest& manifest : manifests) accept(manifest);
    register_webhooks(stage_);
    for (const auto& [key, manifest] : given_) {
      if (key.kind() == "Namespace") store(key, *manifest);
    }
    for (const auto& [key, manifest] : given_) {
      if (key.kind() != "Namespace") store(key, *manifest);
    }
    operate();
    for (const auto& [key, object] : written_) report(key, object);
    return std::move(rendering_);
  }

 private:
  void note(const Manifest& manifest, std::string_view text) {
    rendering_.notes.push_back(fmt::format("{}: {}", manifest.place(), text));
  }

  void accept(const Manifest& manifest) {
    const Json object = manifest.object;
    const std::string_view kind = object["kind"].str();
    const ResourceType* type = find_type(object["apiVersion"].str(), kind);
    if (const ResourceType* namesake = find_type(kind);
        type == nullptr && find_actor_kind(kind) != nullptr && namesake != nullptr)
      throw manifest.error("apiVersion",
                           fmt::format("a {} must have the apiVersion {}", kind, namesake->resource.api_version));
    for (const ResourceType& known : resource_types()) {
      if (kind != known.resource.kind && text::lowered(kind) == text::lowered(known.resource.kind))
        throw manifest.error("kind", fmt::format("the kind is spelt {}", known.resource.kind));
    }
    if (type == nullptr || !stage_.server.serves(*type))
      return note(manifest, fmt::format("passing over this {}, which reckon does not read", kind));
    for (const std::string_view field : {"metadata.name", "metadata.namespace"}) {
      const Json value = object.get(field);
      if (value && !value.is_string())
        throw manifest.error(field, fmt::format("{} must be text, and is {}; put it in quotes", field, value.dump()));
    }
    const std::string_view name = object.get("metadata.name").or_else(object.get("metadata.generateName")).str();
    if (name.empty()) throw manifest.error("metadata", fmt::format("this {} has no metadata.name", kind));
    if (find_actor_kind(controller_of(object)["kind"].str()) != nullptr)
      return note(manifest, fmt::format("passing over {} {}, which reckon makes itself", kind, name));
    const std::string_view ns = object_namespace(object).empty() ? options_.ns : object_namespace(object);
    if (type->resource.namespaced && !is_dns_label(ns))
      throw manifest.error("metadata.namespace", fmt::format("{} is no valid name for a namespace", Json(ns).dump()));
    const Key key =
        type->key(ns, object_name(object).empty() ? fmt::format("{}{:05}", name, given_.size()) : std::string(name));
    if (const auto earlier = given_.find(key); earlier != given_.end())
      note(manifest, fmt::format("this replaces the {} of that name at {}", kind, earlier->second->place()));
    given_[key] = &manifest;
  }

  void store(const Key& key, const Manifest& manifest) {
    ApiServer& server = stage_.server;
    const Json given = manifest.object;
    const Json metadata = Json::object({{"name", key.name()},
                                        {"namespace", Json(key.ns()).unless_empty()},
                                        {"labels", given.get("metadata.labels")},
                                        {"annotations", given.get("metadata.annotations")}});
    if (!key.ns().empty()) create(server, "Namespace", key.ns(), {});
    const Json object = as_admitted(given.with("metadata", metadata).with("status", {}));
    const Answer answer =
        server.get(key) ? server.patch(key, object, user_manager) : server.create(object, user_manager);
    if (!answer.ok()) throw manifest.error(answer.details["causes"].at(0)["field"].str(), answer.message);
    const bool is_custom = find_type(key.kind())->has(ResourceType::custom);
    if (const std::string field = is_custom ? unknown_field(given["spec"], answer.object["spec"], "spec") : "";
        !field.empty())
      throw manifest.error(field, fmt::format("a {} has no field {}", key.kind(), field));
    // The state of a pod or a claim is an input; that of a custom resource is what is asked for.
    const Json bound = key.kind() == "PersistentVolumeClaim" ? Json().with("phase", "Bound") : Json();
    if (const Json status = given["status"].unless_empty().or_else(bound); status && !is_custom)
      server.patch(key, Json().with("status", status), user_manager, "status");
  }

  void operate() {
    stage_.server.observers.emplace_back([this](const Change& change) { changed_ = change.key; });
    replica_.on_start = [this](const Disk& /*disk*/, Wire& wire) {
      wire.tap = [this](const ApiRequest& request, Wire::Arrival arrive) -> Wire::Arrival {
        if (is_access_review(request)) return allow_access;
        if (!is_effect(request)) return arrive;
        return [this, body = parse_json(request.body), arrive = std::move(arrive)] {
          changed_ = {};
          ApiResponse response = arrive();
          if (!changed_.empty()) on_written(changed_, body);
          return response;
        };
      };
    };
    replica_.start();
    do {
      stage_.timeline.run_until(stage_.timeline.elapsed() + quiet_time);
    } while (std::exchange(has_written_, false));
  }

  void on_written(const Key& key, const Json& body) {
    has_written_ = true;
    const Json live = stage_.server.get(key);
    Json& object = written_[key];
    if (!object && given_.contains(key)) object = live;
    object = apply_merge_patch(object, body);
    if (!live) written_.erase(key);
  }

  void report(const Key& key, const Json& object) {
    Json metadata = object["metadata"];
    for (const std::string_view field : {"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"})
      metadata = metadata.with(field, {});
    for (const std::string_view ours : {std::string_view(stamp_annotation), devworkspace::authors_annotation})
      metadata = metadata.with("annotations", metadata["annotations"].with(ours, {}).unless_empty());
    rendering_.objects.push_back(object.with("metadata", metadata));
    const auto given = given_.find(key);
    if (const std::string failure = failure_in(object["status"]); given != given_.end() && !failure.empty())
      rendering_.failures.push_back(
          fmt::format("{}: {} {}: {}{}", given->second->place(), key.kind(), key.name(), failure, hint_for(failure)));
  }

  const RenderOptions& options_;
  Stage stage_;
  Weather weather_;
  Replica replica_;
  std::map<Key, const Manifest*> given_;
  std::map<Key, Json> written_;
  Key changed_;
  bool has_written_ = false;
  Rendering rendering_;
};

}  // namespace

Rendering render(const std::vector<Manifest>& manifests, const RenderOptions& options) {
  return Renderer(options).run(manifests);
}

}  // namespace reckon::sim
