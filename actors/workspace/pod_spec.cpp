#include "actors/workspace/pod_spec.hpp"

#include <fmt/core.h>

#include <set>

namespace reckon::workspace {
namespace {

constexpr int default_secret_mode = 0644;

// Whatever would repeat a name or a path is left out, so that the first use wins.
class Storage {
 public:
  void attach(std::string_view name, std::string_view type, const Json& source, const Json& path,
              const Json& read_only = {}) {
    if (paths_.contains(path.string())) return;
    add_volume(Json::object({{"name", name}, {type, source}}));
    add_mount(Json::object({{"name", name}, {"mountPath", path}, {"readOnly", read_only}}));
  }
  void add_volume(const Json& volume) {
    if (names_.insert(volume["name"].string()).second) volumes_.push_back(volume);
  }
  void add_mount(const Json& mount) {
    if (names_.contains(mount["name"].string()) && paths_.insert(mount["mountPath"].string()).second)
      mounts_.push_back(mount);
  }
  Json volumes() const { return Json(volumes_).unless_empty(); }
  Json mounts() const { return Json(mounts_).unless_empty(); }

 private:
  Items volumes_, mounts_;
  std::set<std::string> names_, paths_;
};

Storage storage_of(const Blueprint& blueprint) {
  Storage storage;
  if (const Json home = blueprint.own("volumes.home")) {
    storage.attach("home-volume", "persistentVolumeClaim", Json::object({{"claimName", home}}),
                   blueprint.inherited("volumeMounts.home"));
  }
  int index = 0;
  for (const Json& data : blueprint.own("volumes.data").items()) {
    const Json read_only = data["readOnly"].boolean() ? Json(true) : Json();
    storage.attach(fmt::format("data-volume-{}", index++), "persistentVolumeClaim",
                   Json::object({{"claimName", data["pvcName"]}, {"readOnly", read_only}}), data["mountPath"],
                   read_only);
  }
  index = 0;
  for (const Json& secret : blueprint.own("volumes.secrets").items()) {
    const Json source = Json::object(
        {{"secretName", secret["secretName"]}, {"defaultMode", secret["defaultMode"].integer(default_secret_mode)}});
    storage.attach(fmt::format("secret-volume-{}", index++), "secret", source, secret["mountPath"]);
  }
  for (const Json& volume : blueprint.inherited("extraVolumes").items()) storage.add_volume(volume);
  for (const Json& mount : blueprint.inherited("extraVolumeMounts").items()) storage.add_mount(mount);
  return storage;
}

Json ports_of(const Blueprint& blueprint) {
  Items ports;
  std::set<std::int64_t> numbers;
  for (const Json& port : blueprint.ports().items()) {
    if (!numbers.insert(port["port"].integer()).second) {
      throw Flaw(fmt::format("imageConfig \"{}\" lists port {} twice", blueprint.image.value["id"].str(),
                             port["port"].integer()));
    }
    ports.push_back(Json::object({{"name", port_name(port)}, {"containerPort", port["port"]}, {"protocol", "TCP"}}));
  }
  return ports;
}

Json environment_of(const Blueprint& blueprint) {
  Items variables;
  for (const Json& variable : blueprint.inherited("extraEnv").items()) {
    const std::string value = blueprint.expand(variable["value"].str(), "extraEnv", variable["name"].str());
    variables.push_back(variable.with("value", Json(value).unless_empty()));
  }
  return Json(variables).unless_empty();
}

}  // namespace

std::string port_name(const Json& port) { return fmt::format("http-{}", port["port"].integer()); }

Json render_pod_spec(const Blueprint& blueprint, std::string_view service_account) {
  const Json image = blueprint.image.value["spec"];
  const Json size = blueprint.size.value["spec"];
  const Json probes = blueprint.inherited("probes");
  const Storage storage = storage_of(blueprint);
  const Json container = Json::object({{"name", main_container},
                                       {"image", image["image"]},
                                       {"imagePullPolicy", image["imagePullPolicy"].or_else("IfNotPresent")},
                                       {"ports", ports_of(blueprint)},
                                       {"env", environment_of(blueprint)},
                                       {"resources", size["resources"]},
                                       {"startupProbe", probes["startupProbe"]},
                                       {"livenessProbe", probes["livenessProbe"]},
                                       {"readinessProbe", probes["readinessProbe"]},
                                       {"securityContext", blueprint.inherited("containerSecurityContext")},
                                       {"volumeMounts", storage.mounts()}});
  return Json::object({{"containers", Json::array({container})},
                       {"volumes", storage.volumes()},
                       {"serviceAccountName", service_account},
                       {"securityContext", blueprint.inherited("securityContext")},
                       {"affinity", size["affinity"]},
                       {"nodeSelector", size["nodeSelector"]},
                       {"tolerations", size["tolerations"]}});
}

}  // namespace reckon::workspace
