#include "actors/automount/choice.hpp"

#include <algorithm>

#include "actors/automount/gitconfig.hpp"
#include "events/audience.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

bool has_variables_of(const Json& pod, const Json& object) {
  const std::string field = object["form"].string() + "Ref";
  for (const Json& container : pod["containers"].items()) {
    for (const Json& from : container["envFrom"].items()) {
      if (from[field]["name"].str() == object_name(object)) return true;
    }
  }
  return false;
}

bool has_files_of(const Json& pod, const Json& object) {
  const std::string_view form = object["form"].str();
  const std::string_view path = form == "claim"    ? "persistentVolumeClaim.claimName"
                                : form == "secret" ? "secret.secretName"
                                                   : "configMap.name";
  for (const Json& volume : pod["volumes"].items()) {
    if (volume.get(path).str() == object_name(object)) return true;
    for (const Json& source : volume.get("projected.sources").items()) {
      if (source[form]["name"].str() == object_name(object)) return true;
    }
  }
  return false;
}

// Also true of an object that adds nothing to any pod.
bool has(const Json& pod, const Json& object) {
  const Json mount = object["mount"];
  if (mount["as"] == "env") return has_variables_of(pod, object);
  if (object["gitconfig"] && mount["keys"].size() == 1) return mounts_git(pod);
  const bool adds_files = !mount["as"] || mount["as"] == "file" || (mount["as"] == "subpath" && mount["keys"]);
  return !adds_files || has_files_of(pod, object);
}

}  // namespace

bool mounts_git(const Json& pod_spec) { return !pod_spec["volumes"].find("name", merged_credentials_name).is_null(); }

Choice choose_mounts(const Items& labelled, std::string_view workspace, const Json& running, bool restarts) {
  Items meant = labelled;
  std::erase_if(meant, [&](const Json& object) {
    return !is_meant_for(object, workspace) || (is_terminating(object) && !has_files_of(running, object));
  });
  const bool has_git = mounts_git(running);
  const auto brings_restart = [&](const Json& object) {
    return !object["onStart"] && ((object["mount"] && !has(running, object)) || (is_git_source(object) && !has_git));
  };
  const bool is_start = !running || (restarts && std::any_of(meant.begin(), meant.end(), brings_restart));

  Choice choice;
  bool gets_git = has_git;  // Its sources come together: one more changes a file, not the pod.
  for (const Json& object : meant) {
    const bool is_due = is_start || !object["onStart"];
    const bool is_mounted = object["mount"] && (is_due || has(running, object));
    if (is_mounted) choice.mounted.push_back(object);
    if (is_git_source(object)) choice.git_sources.push_back(object);
    gets_git = gets_git || (object["git"] && is_due) || (object["gitconfig"] && is_mounted);
  }
  if (!gets_git) choice.git_sources.clear();
  return choice;
}

}  // namespace reckon::devworkspace
