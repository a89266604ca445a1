#include "actors/devworkspace/automount.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/automount/additions.hpp"
#include "actors/automount/git_actor.hpp"
#include "actors/automount/gitconfig.hpp"
#include "actors/automount/sources.hpp"
#include "actors/common/restart_policy.hpp"
#include "actors/common/validation.hpp"
#include "actors/devfile/home.hpp"
#include "actors/devfile/ssh_agent.hpp"
#include "actors/devfile/tokens.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace/status.hpp"
#include "actors/devworkspace/storage.hpp"
#include "events/audience.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

bool is_experimental(const Json& config) { return config["enableExperimentalFeatures"].boolean(); }

struct LivePod {
  Json spec;                // Null if there is no Deployment.
  bool is_wanted = false;   // It is not scaled to zero.
  bool is_running = false;  // As that spec says, and the workspace is Running.

  bool has_git() const { return is_wanted && mounts_git(spec); }
};

LivePod live_pod(const View& view, const std::string& id) {
  const Fact deployment = view.observed(workspace_sources().deployments, view.key.ns(), id);
  if (!deployment) return {};
  const Json status = deployment->body["status"];
  const bool is_wanted = deployment->body.get("spec.replicas").integer() > 0;
  return {.spec = deployment->body.get("spec.template.spec"),
          .is_wanted = is_wanted,
          .is_running = is_wanted && published_phase(view.object()) == "Running" &&
                        status["readyReplicas"].integer() > 0 && status["updatedReplicas"].integer() > 0};
}

// A pod reads /etc/gitconfig only as it starts, so that must be right before the Deployment first names it.
GitUse git_use(const View& view, const LivePod& pod) {
  const bool change_waits = restarts_wait(view) && pod.is_running;
  return {.waits = !pod.has_git() && !change_waits, .holds = pod.has_git() && restarts_wait(view)};
}

// These may be left from a time when nobody watched, and their actor removes them once a workspace speaks to it.
bool sees_generated(const View& view) {
  return view.observed(automount_sources().merged_credentials, view.key.ns(), merged_credentials_name) ||
         view.observed(automount_sources().gitconfig, view.key.ns(), gitconfig_name);
}

bool has_git_source(const View& view) {
  const Items labelled = labelled_objects(view);
  return std::any_of(labelled.begin(), labelled.end(), [&](const Json& object) {
    return is_git_source(object) && is_meant_for(object, view.key.name());
  });
}

// Storage and the metadata have yet to add their volumes.
bool has_volume(const Start& start, std::string_view name) {
  const auto is_named = [&](const Json& volume) { return volume["name"].str() == name; };
  if (std::any_of(start.pod.volumes.begin(), start.pod.volumes.end(), is_named)) return true;
  if (start.devfile["components"].find("name", name)["volume"] || name == "workspace-metadata") return true;
  return (name == "projects" && mounts_sources(start.devfile)) ||
         (name == claim_in_use(start.view, start.id, start.config).name() && needs_claim(start.devfile, start.pod));
}

std::string find_clash(const Start& start, const Additions& additions) {
  for (const auto& [name, origin] : additions.origins) {
    if (has_volume(start, name)) return fmt::format("Cannot mount {}: the workspace has a volume of that name", origin);
  }
  Items own_mounts = start.pod.volume_mounts;
  for (const Items* containers : {&start.pod.containers, &start.pod.init_containers}) {
    for (const Json& container : *containers) {
      for (const Json& mount : container["volumeMounts"].items()) own_mounts.push_back(mount);
    }
  }
  const Json taken = own_mounts;
  for (const Json& mount : additions.mounts) {
    if (const Json own = taken.find("mountPath", mount["mountPath"].str())) {
      return fmt::format("Cannot mount {} at {}, where the workspace has its volume {}",
                         additions.origins.at(mount["name"].string()), cite(mount["mountPath"].str()),
                         cite(own["name"].str()));
    }
  }
  return {};
}

Json extended(const Json& container, std::string_view field, const Items& more) {
  Items all = container[field].to_items();
  all.insert(all.end(), more.begin(), more.end());
  return container.with(field, Json(all).unless_empty());
}

void add_to_pod(Start& start, const Additions& additions) {
  PodParts& pod = start.pod;
  pod.volumes.insert(pod.volumes.end(), additions.volumes.begin(), additions.volumes.end());
  // What is mounted in the home would be in the way of the links that this container makes there.
  const Json spared = start.setting("persistUserHome.enabled").boolean() ? Json(home_init_name) : Json();
  for (Items* containers : {&pod.containers, &pod.init_containers}) {
    for (Json& container : *containers) {
      if (containers == &pod.init_containers && container["name"] == spared) continue;
      container = extended(extended(container, "volumeMounts", additions.mounts), "envFrom", additions.env_from);
    }
  }
}

Progress await_git(Start& start, const LivePod& pod) {
  const GitUse use = git_use(start.view, pod);
  use_git(start.view, start.plan, use);
  const GitReport report = git_report(start.view);
  start.warnings.insert(start.warnings.end(), report.warnings.begin(), report.warnings.end());
  if (!use.waits || report.ready) return Progress::ready();
  if (report.refused) return Progress::failed(report.problem).from_outside();
  return Progress::waiting(report.problem.empty() ? "Waiting for the git configuration" : report.problem);
}

}  // namespace

void want_automounts(const View& view, const std::string& id, const Json& config, Wants& wants) {
  const std::string_view ns = view.key.ns();
  wants.topics.push_back(automount_topic(ns));
  if (is_experimental(config)) wants.topics.push_back(passphrase_topic(ns));
  if (published_phase(view.object()) != "Running") wants.topics.push_back(generated_topic(ns));
  if (has_git_source(view)) want_git(view, git_use(view, live_pod(view, id)), wants);
}

void declare_automounts(const View& view, Plan& plan, const std::string& id) {
  const LivePod pod = live_pod(view, id);
  if (pod.has_git() || sees_generated(view)) use_git(view, plan, {.holds = git_use(view, pod).holds});
}

Progress ssh_agent_phase(Start& start) {
  if (!is_experimental(start.config)) return Progress::ready();
  const Items labelled = labelled_objects(start.view);
  if (std::any_of(labelled.begin(), labelled.end(), [](const Json& object) { return object["passphrase"].boolean(); }))
    start.devfile = with_ssh_agent(start.devfile);
  return Progress::ready();
}

Progress automount_phase(Start& start) {
  if (std::string problem = mount_tokens(start.pod, start.setting("serviceAccount.serviceAccountTokens"));
      !problem.empty())
    return Progress::failed(std::move(problem), bad_request).from_outside();
  const Items labelled = labelled_objects(start.view);
  if (labelled.empty()) return Progress::ready();

  const LivePod pod = live_pod(start.view, start.id);
  const Choice choice =
      choose_mounts(labelled, start.view.key.name(), pod.is_running ? pod.spec : Json(), !restarts_wait(start.view));
  Additions additions = additions_for(choice);
  if (additions.problem.empty()) additions.problem = find_clash(start, additions);
  if (!additions.problem.empty()) return Progress::failed(std::move(additions.problem)).from_outside();
  keep_order_of(pod.spec, additions);
  add_to_pod(start, additions);
  return choice.git_sources.empty() ? Progress::ready() : await_git(start, pod);
}

}  // namespace reckon::devworkspace
