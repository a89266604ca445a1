#include "tests/contract/cluster.hpp"

#include "adapters/sim/cluster/resources.hpp"
#include "events/merge_patch.hpp"
#include "events/yaml.hpp"

namespace reckon::contract {
namespace {

constexpr std::string_view samples = R"(
Pod:
  spec: &pod {containers: [{name: main, image: "example.test/app:1"}]}
StatefulSet: &workload
  spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: *pod}}
Deployment: *workload
Job:
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "example.test/task:1"}]}}}
Service:
  spec: {selector: {app: web}, ports: [{name: web, port: 80}]}
PersistentVolumeClaim:
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
RoleBinding:
  roleRef: {kind: Role, name: reader}
  subjects: [{kind: ServiceAccount, name: app, namespace: default}]
Workspace:
  spec: {kind: lab, podTemplate: {volumes: {}, options: {imageConfig: one, podConfig: small}}}
)";

const Resource& resource_of(std::string_view object) { return sim::find_type(Key(object).kind())->resource; }

Json accepted(const Reply& reply) {
  INFO(reply.body.dump());
  REQUIRE(reply.code / 100 == 2);
  return reply.body;
}

}  // namespace

Json operator""_yaml(const char* text, std::size_t size) { return parse_yaml_documents({text, size}, "a test").at(0); }

std::string Reply::verdict() const {
  std::string text = std::to_string(code);
  if (code < 300) return text;
  for (const Json& part : {body["reason"], body.get("details.causes").at(0)["field"]}) {
    if (!part.empty()) text += " " + part.string();
  }
  return text;
}

std::string Cluster::path(std::string_view object) const {
  const Resource& resource = resource_of(object);
  return resource.path(resource.namespaced ? ns : "", Key(object).name());
}

Reply Cluster::send(const std::string& method, const std::string& path, const Json& body) {
  const std::string type = method == "PATCH" ? "application/merge-patch+json" : "application/json";
  const ApiResponse response = side->send({method, path, body ? type : "", body ? body.dump() : "", 2min});
  return {response.code, response.body.starts_with('{') ? parse_json(response.body) : Json(response.body)};
}

Reply Cluster::try_create(std::string_view object, const Json& content) {
  const Resource& resource = resource_of(object);
  return send("POST", path(std::string(resource.kind) + "/"),
              content.with("apiVersion", resource.api_version)
                  .with("kind", resource.kind)
                  .with_path("metadata.name", Key(object).name()));
}

Reply Cluster::try_patch(std::string_view object, const Json& patch, std::string_view subresource) {
  return send("PATCH", path(object) + (subresource.empty() ? "" : "/") + std::string(subresource), patch);
}

Reply Cluster::try_remove(std::string_view object, const Json& options) {
  return send("DELETE", path(object), options);
}

Json Cluster::get(std::string_view object) {
  const Reply reply = send("GET", path(object));
  return reply.code == 404 ? Json() : accepted(reply);
}

Items Cluster::list(std::string_view kind, const std::string& query) {
  return accepted(send("GET", path(std::string(kind) + "/") + "?" + query))["items"].to_items();
}

Json Cluster::create(std::string_view object, const Json& content) { return accepted(try_create(object, content)); }

Json Cluster::patch(std::string_view object, const Json& patch, std::string_view subresource) {
  return accepted(try_patch(object, patch, subresource));
}

void Cluster::remove(std::string_view object, std::string_view propagation) {
  accepted(try_remove(object, Json().with("propagationPolicy", propagation)));
}

Items Cluster::events(std::string_view kind, const std::string& query, std::size_t count) {
  const std::string url = path(std::string(kind) + "/") + "?watch=true&timeoutSeconds=1&" + query;
  Items found;
  side->eventually("the watch " + url + " gives enough", [&] {
    const std::string body = side->watch(url).body;
    found.clear();
    for (std::size_t start = 0, end = 0; (end = body.find('\n', start)) != std::string::npos; start = end + 1) {
      found.push_back(parse_json(std::string_view(body).substr(start, end - start)));
    }
    return found.size() >= count;
  });
  return found;
}

Json Cluster::await(const std::string& object, std::string_view dotted_path, const Json& value) {
  Json found;
  side->eventually(object + " has " + value.dump() + " at " + std::string(dotted_path), [&] {
    found = get(object);
    return found && found.get(dotted_path) == value;
  });
  return found;
}

void Cluster::await_gone(const std::string& object) {
  side->eventually(object + " has gone", [&] { return !get(object); });
}

Items Cluster::await_count(std::string_view kind, std::size_t count) {
  Items found;
  side->eventually("there are " + std::to_string(count) + " of " + std::string(kind), [&] {
    found = list(kind);
    return found.size() == count;
  });
  return found;
}

void Cluster::require_staying(const std::string& object) {
  const Json uid = get(object).get("metadata.uid");
  side->consistently(object + " stays", [&] { return uid && get(object).get("metadata.uid") == uid; });
}

Json merged(const Json& object, const Json& patch) { return apply_merge_patch(object, patch); }

std::string version_of(const Json& object) { return object.get("metadata.resourceVersion").string(); }

std::string names_of(const Items& objects) {
  std::string names;
  for (const Json& object : objects) names.append(names.empty() ? "" : " ").append(object_name(object));
  return names;
}

Json condition_of(const Json& object, std::string_view type) {
  return object.get("status.conditions").find("type", type);
}

Json sample(std::string_view kind) {
  static const Json all = parse_yaml_documents(samples, "the samples").at(0);
  return all[kind].or_else(Json::object());
}

Json running_image(std::string_view image) {
  return Json().with_path("spec.template.spec.containers",
                          Json::array({Json::object({{"name", "main"}, {"image", image}})}));
}

}  // namespace reckon::contract
