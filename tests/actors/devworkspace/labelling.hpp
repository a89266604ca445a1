// Objects that are labelled for workspaces, and what becomes of them in a pod.
#pragma once

#include "events/digest.hpp"
#include "tests/actors/devworkspace/site.hpp"
#include "tests/support/catch.hpp"

namespace reckon::devworkspace {

using Texts = std::map<std::string, std::string>;

// Labels and annotations follow "controller.devfile.io/". A Secret's values are given plain.
inline Key put_labelled(Site& site, std::string_view kind, std::string_view name, const std::string& label,
                        const Texts& annotations = {}, const Texts& values = {}) {
  const std::string domain = "controller.devfile.io/";
  const Json labels =
      Members{{domain + label, "true"}, {domain + (kind == "Secret" ? "watch-secret" : "watch-configmap"), "true"}};
  Members notes;
  for (const auto& [key, value] : annotations) notes.emplace(domain + key, value);
  Members data;
  for (const auto& [key, value] : values) data.emplace(key, kind == "Secret" ? base64_encode(value) : value);
  Key key = Site::key(kind, name);
  site.cluster.put(
      key, Json::object({{"metadata", Json::object({{"labels", labels}, {"annotations", notes}})}, {"data", data}}));
  return key;
}

inline Key put_mounted(Site& site, std::string_view kind, std::string_view name, const Texts& annotations = {},
                       const Texts& values = {}) {
  return put_labelled(site, kind, name, "mount-to-devworkspace", annotations, values);
}

inline Json pod_of(const Site& site, std::string_view workspace) {
  return site.get(Site::key("Deployment", workspace)).get("spec.template.spec");
}

inline Json volume_of(const Site& site, std::string_view workspace, std::string_view name) {
  return pod_of(site, workspace)["volumes"].find("name", name);
}

inline void set_started(Site& site, std::string_view workspace, bool started) {
  site.cluster.patch(Site::workspace(workspace), Json().with_path("spec.started", started));
  site.run();
}

inline void start_with(Site& site, std::initializer_list<std::string_view> workspaces) {
  for (const std::string_view name : workspaces) site.add(name);
  site.rig.start();
  site.run();
}

inline std::vector<std::string> take_writes(Site& site) {
  std::vector<std::string> writes = site.rig.take_requests();
  std::erase_if(writes, [](const std::string& one) { return one.starts_with("read") || one.starts_with("list"); });
  return writes;
}

inline void resume_without_journal(Site& site) {
  site.rig.journal = MemoryJournal();
  site.rig.start();
  site.run();
}

inline void lose_journal(Site& site) {
  site.rig.stop();
  resume_without_journal(site);
}

}  // namespace reckon::devworkspace
