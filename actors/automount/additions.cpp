#include "actors/automount/additions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "actors/automount/gitconfig.hpp"
#include "actors/automount/mount.hpp"
#include "actors/automount/sources.hpp"
#include "actors/common/names.hpp"
#include "actors/common/validation.hpp"
#include "events/digest.hpp"

namespace reckon::devworkspace {
namespace {

Mount generated_mount(std::string_view form, std::string_view name, const Json& options) {
  return mount_of(Json::object({{"form", form}, {"mount", options}}).with_path("metadata.name", name));
}

// Its text is in the generated file, which takes its place.
void drop_gitconfig(Mount& mount) {
  const auto is_gitconfig = [](const Json& one) { return one["mountPath"].str() == gitconfig_path; };
  if (std::erase_if(mount.mounts, is_gitconfig) > 0 && mount.mounts.empty()) mount.volume = {};
}

Mount projected(std::string_view path, const std::vector<const Mount*>& parts) {
  Mount mount;
  Items sources;
  for (const Mount* part : parts) {
    mount.origin += (mount.origin.empty() ? "" : " and ") + part->origin;
    sources.push_back(part->projection);
  }
  mount.origin = abridged(mount.origin);
  if (std::any_of(sources.begin(), sources.end(), [](const Json& source) { return !source; }))
    return {.problem = fmt::format("Cannot mount {} at the same path, {}", mount.origin, cite(path))};
  const std::string name = "projected-" + sha256_hex(path).substr(0, 20);
  mount.volume = Json::object(
      {{"name", name}, {"projected", Json::object({{"sources", sources}, {"defaultMode", default_access_mode}})}});
  mount.mounts = {Json::object({{"name", name}, {"readOnly", true}, {"mountPath", path}})};
  return mount;
}

class Gatherer {
 public:
  void add(const Mount& mount) {
    add_volume(mount);
    for (const Json& one : mount.mounts) add_mount(mount, one);
  }

  void add_files(const std::vector<Mount>& files) {
    std::map<std::string_view, std::vector<const Mount*>> by_path;
    bool share_a_path = false;
    for (const Mount& mount : files) {
      if (!mount.problem.empty()) return refuse(mount.problem);
      if (mount.env_from) all_.env_from.push_back(mount.env_from);
      for (const Json& one : mount.mounts) {
        std::vector<const Mount*>& parts = by_path[one["mountPath"].str()];
        parts.push_back(&mount);
        share_a_path = share_a_path || parts.size() > 1;
      }
    }
    share_a_path ? add_by_path(by_path) : add_each(files);
  }

  Additions finish() && { return all_.problem.empty() ? std::move(all_) : Additions{.problem = all_.problem}; }

 private:
  void add_each(const std::vector<Mount>& files) {
    for (const Mount& mount : files) add(mount);
  }

  void add_by_path(const std::map<std::string_view, std::vector<const Mount*>>& by_path) {
    std::set<const Mount*> begun;
    for (const auto& [path, parts] : by_path) {
      if (parts.size() > 1) {
        add(projected(path, parts));
        continue;
      }
      const Mount& mount = *parts.front();
      if (begun.insert(&mount).second) add_volume(mount);
      for (const Json& one : mount.mounts) {
        if (one["mountPath"].str() == path) add_mount(mount, one);
      }
    }
  }

  void add_volume(const Mount& mount) {
    refuse(mount.problem);
    if (!mount.volume) return;
    all_.volumes.push_back(mount.volume);
    const auto [other, is_new] = all_.origins.emplace(mount.volume["name"].str(), mount.origin);
    if (!is_new) refuse(fmt::format("Cannot mount {} and {} as volumes of one name", other->second, mount.origin));
  }

  void add_mount(const Mount& mount, const Json& one) {
    all_.mounts.push_back(one);
    const auto [other, is_new] = paths_.emplace(one["mountPath"].str(), mount.origin);
    if (!is_new)
      refuse(
          fmt::format("Cannot mount {} and {} at the same path, {}", other->second, mount.origin, cite(other->first)));
  }

  void refuse(const std::string& problem) {
    if (all_.problem.empty()) all_.problem = problem;
  }

  Additions all_;
  std::map<std::string, std::string> paths_;  // With the origin of each.
};

void order_like(const Json& model, std::string_view key, Items& items) {
  std::map<std::string_view, Json> unplaced;
  for (const Json& item : items) unplaced.emplace(item[key].str(), item);
  Items ordered;
  for (const Json& placed : model.items()) {
    if (const auto found = unplaced.extract(placed[key].str())) ordered.push_back(found.mapped());
  }
  if (unplaced.empty()) items = std::move(ordered);
}

}  // namespace

Additions additions_for(const Choice& choice) {
  const bool has_git = !choice.git_sources.empty();
  Gatherer all;
  if (has_git) {
    if (std::string problem = check_git_sources(choice.git_sources).problem; !problem.empty())
      return {.problem = std::move(problem)};
    all.add(generated_mount("secret", merged_credentials_name, Json::object({{"path", credentials_folder}})));
    all.add(generated_mount("configMap", gitconfig_name,
                            Json::object({{"as", "subpath"}, {"path", "/etc"}, {"keys", Json::array({"gitconfig"})}})));
  }
  std::vector<Mount> files;
  for (const Json& object : choice.mounted) {
    if (object["form"] == "claim") continue;
    files.push_back(mount_of(object));
    if (has_git) drop_gitconfig(files.back());
  }
  all.add_files(files);
  for (const Json& object : choice.mounted) {
    if (object["form"] == "claim") all.add(mount_of(object));
  }
  return std::move(all).finish();
}

void keep_order_of(const Json& pod_spec, Additions& additions) {
  order_like(pod_spec["volumes"], "name", additions.volumes);
  order_like(pod_spec["containers"].at(0)["volumeMounts"], "mountPath", additions.mounts);
}

}  // namespace reckon::devworkspace
