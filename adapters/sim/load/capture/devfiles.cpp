#include "adapters/sim/load/capture/devfiles.hpp"

#include "actors/devfile/flatten/references.hpp"
#include "actors/devfile/resolve.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "actors/download/download.hpp"
#include "actors/operator_config/settings.hpp"
#include "events/digest.hpp"

namespace reckon::load {
namespace {

using namespace devworkspace;

constexpr std::string_view config_kind = "DevWorkspaceOperatorConfig";
constexpr std::string_view downloads_namespace = "reckon-bench-downloads";

template <class Change>
Json with_each(const Json& object, std::string_view path, Change change) {
  Items items = object.get(path).to_items();
  for (Json& item : items) item = change(item);
  return items.empty() ? object : object.with_path(path, items);
}

template <class Change>
Json with_changed(const Json& object, std::string_view path, Change change) {
  const Json part = object.get(path);
  return part ? object.with_path(path, change(part)) : object;
}

Json without(const Json& object, std::string_view path, std::initializer_list<std::string_view> names) {
  return with_changed(object, path, [&](Json part) {
    for (const std::string_view name : names) part = part.with(name, {});
    return part.unless_empty();
  });
}

Key stand_in_key(const Key& download) {
  return {template_kind, downloads_namespace, sha256_hex(download.name()).substr(0, 32)};
}

// The operator would check the health of a main endpoint at its real URL.
Json unchecked(const Json& endpoint) {
  return endpoint.get("attributes.type") == "main" ? endpoint.with_path("attributes.type", {}) : endpoint;
}

// The component stays, since commands and overrides may name it.
Json undeployed(const Json& /*manifest*/) { return Json::object({{"deployByDefault", false}, {"inlined", "{}"}}); }

Json local_import(const Json& import);

Json local_component(const Json& component) {
  Json local = with_each(component, "container.endpoints", unchecked);
  for (const std::string_view type : {"kubernetes", "openshift"}) local = with_changed(local, type, undeployed);
  return with_changed(local, "plugin", local_import);
}

// Also of an import's overrides, which have a devfile's shape.
Json local_devfile(const Json& devfile) {
  const Json plain = without(devfile, "attributes", {scc_attribute, "controller.devfile.io/restore-workspace"});
  return with_changed(with_each(plain, "components", local_component), "parent", local_import);
}

// A malformed reference has no URL, and so fails on a template that is never there.
Json local_import(const Json& import) {
  Json local = local_devfile(import);
  for (const std::string_view field : {"uri", "id", "registryUrl", "version", "importReferenceType"})
    local = local.with(field, {});
  if (import["kubernetes"]) return local;
  const Key key = stand_in_key(download_key(reference_of(import, "").url, {}));
  return local.with("kubernetes", Json::object({{"name", key.name()}, {"namespace", key.ns()}}));
}

// Any other class waits for a controller that the in-memory cluster does not have.
Json with_plain_routing(const Json& object, std::string_view path) {
  const Json name = object.get(path);
  return name.empty() || name == "basic" ? object : object.with_path(path, "cluster");
}

// As far as it says what the workspace imports.
Json config_of(const Json& workspace, const Surroundings& surroundings) {
  const Json named = workspace.get("spec.template.attributes")[config_attribute];
  Json external = surroundings.content({config_kind, named["namespace"].str(), named["name"].str()})["config"];
  if (external.get("workspace.defaultTemplate")) return external;
  const Key global(config_kind, surroundings.settings[config_namespace_setting].str(), "devworkspace-operator-config");
  return surroundings.content(global)["config"];
}

}  // namespace

Json self_contained_workspace(const Json& workspace) {
  Json local =
      without(workspace, "metadata.annotations", {restricted_annotation, authors_annotation, "reckon/restore"});
  local = with_changed(local.with("metadata", local["metadata"].unless_empty()), "spec.template", local_devfile);
  return with_plain_routing(with_each(local, "spec.contributions", local_import), "spec.routingClass");
}

// Open to all, since a workspace that ran on after its template was withdrawn has to start anew in the load.
Json self_contained_template(const Json& devfile_template) {
  const Json annotations = Json::object({{"controller.devfile.io/allow-import-from", "*"}});
  return Json::object({{"spec", local_devfile(devfile_template["spec"].or_else(Json::object()))}})
      .with_path("metadata.annotations", annotations);
}

// Schedules go by the wall clock, and not by the capture's.
Json self_contained_config(const Json& config) {
  Json local = without(config, "config.routing", {"proxyConfig", "tlsCertificateConfigmapRef"});
  local = without(local, "config.workspace.serviceAccount", {"disableCreation"});
  local = without(local, "config.workspace", {"backupCronJob", "cleanupCronJob"});
  local = with_changed(local, "config.workspace.defaultTemplate", local_devfile);
  return with_plain_routing(local, "config.routing.defaultRoutingClass");
}

std::optional<StandIn> stand_in_for_download(const Record& message) {
  if (message.object.kind() != "Download" || !message.body["devfile"]) return std::nullopt;
  return StandIn{stand_in_key(message.object), Json().with("spec", message.body["devfile"])};
}

std::vector<Key> imported_templates(const Key& key, const Json& workspace, const Surroundings& surroundings) {
  const Json local = self_contained_workspace(workspace);
  std::vector<Key> templates;
  const auto open = [&](const Reference& reference) -> Items {
    return {surroundings.content(templates.emplace_back(template_kind, reference.ns, reference.name))["spec"]};
  };
  visit_imports(root_devfile(local, config_of(local, surroundings)), local.get("spec.contributions"), key.ns(), open);
  return templates;
}

}  // namespace reckon::load
