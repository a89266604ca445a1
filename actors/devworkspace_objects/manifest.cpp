#include "actors/devworkspace_objects/manifest.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "actors/common/validation.hpp"
#include "actors/devworkspace_admission/marks.hpp"
#include "events/yaml.hpp"

namespace reckon::devworkspace {
namespace {

// Kubernetes guards these by who makes them, and that would be reckon.
std::string forbidden_to_all(const Json& object) {
  const std::string_view group = group_of(object["apiVersion"].str());
  const std::string_view kind = object["kind"].str();
  if (kind == "List") return "is a List: give each object a component of its own";
  if (group == "rbac.authorization.k8s.io" || group == "authorization.openshift.io")
    return fmt::format("is a {}, and a component may grant no rights", cite(kind));
  if (group == "workspace.devfile.io") return fmt::format("is a {}, which no workspace may make", cite(kind));
  if (admission::is_restricted(object))
    return fmt::format("has the annotation {}, which only a workspace's own children get", restricted_annotation);
  return {};
}

Items rights(const UnwatchedResource& resource, std::string_view ns, std::initializer_list<std::string_view> verbs) {
  const std::string_view group = group_of(resource.api_version);
  const std::string version = resource.api_version.substr(group.empty() ? 0 : group.size() + 1);
  Items all;
  for (const std::string_view verb : verbs) {
    all.push_back(Json::object(
        {{"namespace", ns}, {"verb", verb}, {"group", group}, {"version", version}, {"resource", resource.plural}}));
  }
  return all;
}

}  // namespace

Manifest read_manifest(const Json& component) {
  std::vector<Json> documents;
  try {
    documents = parse_yaml_documents(admission::manifest_of(component)["inlined"].str(), "inlined");
  } catch (const YamlError& error) {
    return {.problem = "cannot be read: " + abridged(error.what(), 200)};
  }
  const Json object = documents.empty() ? Json() : documents.front();
  std::optional<Effect> discovery = discovery_inquiry(object["apiVersion"].str());
  if (!discovery || object["kind"].str().empty()) return {.problem = "holds no object with an apiVersion and a kind"};
  return {object, documents.size() > 1, std::move(*discovery), forbidden_to_all(object)};
}

UnwatchedResource resource_of(const Manifest& manifest, const Json& discovered) {
  const Json found = discovered[manifest.object["kind"].str()];
  return {manifest.object["apiVersion"].string(), manifest.object["kind"].string(),
          found["namespaced"].boolean() ? found["plural"].string() : ""};
}

std::string unserved_problem(const Manifest& manifest) {
  return fmt::format("is a {} of {}, which this cluster does not have in namespaces",
                     cite(manifest.object["kind"].str()), manifest.object["apiVersion"].str());
}

Items rights_of_user(const Manifest& manifest, const UnwatchedResource& resource, std::string_view ns) {
  Items all = rights(resource, ns, {"get", "create", "update", "delete"});
  // OpenShift asks for these two when the object is made, and would ask about reckon.
  const Json spec = manifest.object["spec"];
  const bool is_route = resource.api_version == "route.openshift.io/v1" && resource.kind == "Route";
  if (is_route && (spec["host"] || spec["subdomain"] ||
                   !spec["tls"].with("termination", {}).with("insecureEdgeTerminationPolicy", {}).empty()))
    all.push_back(rights(resource, ns, {"create"}).front().with("subresource", "custom-host"));
  if (const Json scc = annotation(manifest.object, required_scc_annotation); scc && resource.kind == "Pod")
    all.push_back(admission::use_of_scc(ns, scc.str()));
  return all;
}

Items rights_of_operator(const UnwatchedResource& resource, std::string_view ns) {
  return rights(resource, ns, {"get", "create", "patch", "delete"});
}

bool deploys_the_same(const Json& devfile, const Json& component) {
  const Json own = devfile["components"].find("name", component["name"].str());
  return admission::is_deployed(own) &&
         admission::manifest_of(own)["inlined"] == admission::manifest_of(component)["inlined"];
}

std::string count_problem(const Json& devfile) {
  std::size_t count = 0;
  for (const Json& component : devfile["components"].items()) count += admission::is_deployed(component) ? 1 : 0;
  if (count <= max_deployed_components) return {};
  return fmt::format("The devfile deploys {} kubernetes components, and the limit is {}", count,
                     max_deployed_components);
}

}  // namespace reckon::devworkspace
