#include "actors/tensorboard/children.hpp"

#include <fmt/core.h>

#include "actors/tensorboard/sources.hpp"
#include "events/label_syntax.hpp"
#include "events/object.hpp"

namespace reckon::tensorboard {
namespace {

constexpr int server_port = 6006;
constexpr int service_port = 80;
constexpr std::size_t max_port_name_size = 63;
constexpr std::string_view container_name = "tensorboard";
constexpr std::string_view directory_flag = "--logdir=";
constexpr std::string_view claim_volume = "tbpd";
constexpr std::string_view credentials_volume = "gcp-creds";
constexpr std::string_view node_label = "kubernetes.io/hostname";
constexpr std::string_view preferences_path = "nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution";

Json selector(const Json& tensorboard) { return Json::object({{"app", object_name(tensorboard)}}); }

Child child_of(const Json& tensorboard, const ChildKind& kind, const Json& spec) {
  return {.kind = &kind, .name = std::string(object_name(tensorboard)), .object = Json::object({{"spec", spec}})};
}

Json volumes_for(const Logs& logs) {
  if (logs.needs_google_credentials)
    return Json::array({Json().with("name", credentials_volume).with_path("secret.secretName", "user-gcp-sa")});
  if (logs.claim.empty()) return {};
  return Json::array({Json().with("name", claim_volume).with_path("persistentVolumeClaim.claimName", logs.claim)});
}

Json mounts_for(const Logs& logs) {
  const auto only = [](std::string_view volume, std::string_view path, const Json& sub_path) {
    return Json::array(
        {Json::object({{"name", volume}, {"readOnly", true}, {"mountPath", path}, {"subPath", sub_path}})});
  };
  if (logs.needs_google_credentials) return only(credentials_volume, "/secret/gcp", {});
  return logs.claim.empty() ? Json() : only(claim_volume, logs.directory, Json(logs.sub_path).unless_empty());
}

Json affinity_for(const std::string& node) {
  if (node.empty()) return {};
  const Json match = Json::object({{"key", node_label}, {"operator", "In"}, {"values", Json::array({node})}});
  const Json term = Json().with("weight", 100).with_path("preference.matchExpressions", Json::array({match}));
  return Json().with_path(preferences_path, Json::array({term}));
}

Json pod_spec(const Server& server) {
  const Json container =
      Json::object({{"name", container_name},
                    {"image", server.image},
                    {"imagePullPolicy", "IfNotPresent"},
                    {"command", Json::array({"/usr/local/bin/tensorboard"})},
                    {"args", Json::array({std::string(directory_flag) + server.logs.directory, "--bind_all"})},
                    {"workingDir", "/"},
                    {"ports", Json::array({Json::object({{"containerPort", server_port}})})},
                    {"volumeMounts", mounts_for(server.logs)}});
  return Json::object({{"affinity", affinity_for(server.node)},
                       {"containers", Json::array({container})},
                       {"volumes", volumes_for(server.logs)}});
}

std::string port_name(std::string_view tensorboard_name) {
  const std::string name = fmt::format("http-{}", tensorboard_name).substr(0, max_port_name_size);
  return name.substr(0, name.find_last_not_of('-') + 1);
}

}  // namespace

std::string name_flaw(std::string_view name) {
  if (is_dns_label(name)) return {};
  return fmt::format("The name {} cannot be a Service's, which has no dot and at most 63 characters; choose another",
                     name);
}

Child render_deployment(const Json& tensorboard, const Server& server) {
  const Json labels = tensorboard.get("metadata.labels").with("app", object_name(tensorboard));
  const Json pod = Json().with_path("metadata.labels", labels).with("spec", pod_spec(server));
  Child child = child_of(
      tensorboard, child_kinds().deployment,
      Json::object(
          {{"replicas", 1}, {"selector", Json::object({{"matchLabels", selector(tensorboard)}})}, {"template", pod}}));
  child.basis = Json::array({labels, tensorboard["spec"]});
  return child;
}

Child render_service(const Json& tensorboard) {
  const Json port = Json::object(
      {{"name", port_name(object_name(tensorboard))}, {"port", service_port}, {"targetPort", server_port}});
  return child_of(
      tensorboard, child_kinds().service,
      Json::object({{"type", "ClusterIP"}, {"selector", selector(tensorboard)}, {"ports", Json::array({port})}}));
}

Child render_virtual_service(const Json& tensorboard, const Mesh& mesh) {
  const Key service("Service", object_namespace(tensorboard), object_name(tensorboard));
  const Json route = mesh.route(fmt::format("/tensorboard/{}/{}/", service.ns(), service.name()), service, service_port)
                         .with_path("rewrite.uri", "/")
                         .with("timeout", "300s");
  return child_of(tensorboard, child_kinds().virtual_service, mesh.spec({route}));
}

Server server_in(const Json& deployment) {
  const Json pod = deployment.get("spec.template.spec");
  const Json container = pod["containers"].find("name", container_name);
  Server server{.image = container["image"]};
  for (const Json& argument : container["args"].items()) {
    if (argument.str().starts_with(directory_flag))
      server.logs.directory = argument.str().substr(directory_flag.size());
  }
  server.logs.claim = pod["volumes"].find("name", claim_volume).get("persistentVolumeClaim.claimName").str();
  server.logs.sub_path = container["volumeMounts"].find("name", claim_volume)["subPath"].str();
  server.logs.needs_google_credentials = !pod["volumes"].find("name", credentials_volume).is_null();
  const Json matches = pod["affinity"].get(preferences_path).at(0).get("preference.matchExpressions");
  server.node = matches.find("key", node_label)["values"].at(0).str();
  return server;
}

}  // namespace reckon::tensorboard
