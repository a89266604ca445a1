#include "tests/actors/devworkspace/site.hpp"

#include <algorithm>

#include "actors/devworkspace/system.hpp"
#include "actors/devworkspace_routing/sources.hpp"
#include "actors/operator_config/settings.hpp"
#include "actors/workspace/system.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

Json changed(const Json& object, const Json& change) { return change ? apply_merge_patch(object, change) : object; }

}  // namespace

Site::Site(bool with_kubeflow)
    : rig(with_kubeflow ? std::vector{&devworkspace_system(), &workspaces_system()}
                        : std::vector{&devworkspace_system()}) {
  rig.options.settings = rig.options.settings.with(config_namespace_setting, "operator");
  rig.unserved.insert(routing_kinds().route.source->id);  // Clear it for OpenShift.
  cluster.put(Key("Namespace/team"), Json::object());
  configure(Json::object());
}

void Site::add(const Key& key, const Json& change) {
  static const Json plain = parse_json(R"({"spec": {"started": true, "template": {
      "components": [{"name": "tools", "container": {"image": "example.test/tools"}}]}}})");
  cluster.put(key, changed(plain.with_path("status.devworkspaceId", key.name()), change));
}

void Site::configure(const Json& workspace_config) {
  cluster.put(Key("DevWorkspaceOperatorConfig/operator/devworkspace-operator-config"),
              Json()
                  .with_path("config.routing.clusterHostSuffix", "apps.test")
                  .with_path("config.workspace", workspace_config));
}

void Site::add_pod(std::string_view name, std::string_view id, const Json& change) {
  static const Json pod = parse_json(R"({"status": {"phase": "Running"},
      "spec": {"nodeName": "north", "volumes": [{"persistentVolumeClaim": {"claimName": "claim-devworkspace"}}]}})");
  const Json labels = Json::object({{"controller.devfile.io/devworkspace_id", id}});
  cluster.put(key("Pod", name), changed(pod.with_path("metadata.labels", labels), change));
}

void Site::terminate(const Key& claim) {
  cluster.patch(claim, Json().with_path("metadata.finalizers", Json::array({"kubernetes.io/pvc-protection"})));
  cluster.remove(claim);
}

void Site::run(Duration time) {
  const Duration step = std::min<Duration>(time / 10, 1s);
  for (Duration passed{}; passed < time; passed += step) {
    rig.run(step);
    for (const Key& key : cluster.keys("Deployment")) {
      const Json deployment = get(key);
      const Json replicas = deployment.get("spec.replicas");
      const Json status = Json::object({{"observedGeneration", object_generation(deployment)},
                                        {"replicas", replicas},
                                        {"updatedReplicas", replicas},
                                        {"readyReplicas", pods_start ? replicas : 0}});
      cluster.patch(key, Json::object({{"status", status}}));
    }
  }
  rig.run();
}

Json Site::condition(std::string_view name, std::string_view type) const {
  return get(workspace(name)).get("status.conditions").find("type", type);
}

std::size_t Site::count(std::string_view request) {
  const std::vector<std::string> requests = rig.take_requests();
  return std::count_if(requests.begin(), requests.end(),
                       [&](const std::string& one) { return one.starts_with(request); });
}

Json with_attribute(std::string_view name, const Json& value) {
  return Json().with_path("spec.template.attributes", Json().with("controller.devfile.io/" + std::string(name), value));
}

}  // namespace reckon::devworkspace
