// The users of DevWorkspaces.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "actors/devworkspace/identity.hpp"
#include "adapters/sim/referee.hpp"
#include "adapters/sim/workloads/meddling.hpp"
#include "adapters/sim/workloads/outline.hpp"
#include "adapters/sim/workloads/workloads.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

using devworkspace::has_finalizer;
using devworkspace::wanted_id;

constexpr std::string_view config_kind = "DevWorkspaceOperatorConfig";
constexpr std::string_view config_name = "devworkspace-operator-config";
constexpr std::string_view template_kind = "DevWorkspaceTemplate";
constexpr std::string_view merged_credentials = "devworkspace-merged-git-credentials";
constexpr std::string_view home = "devworkspace-controller";
constexpr std::string_view storage_attribute = "controller.devfile.io/storage-type";

Json components(Random& random) {
  Json container = Json::object({{"image", random.pick({"tools:1", "tools:1", "tools:2", "tools:2", "tools:broken"})}});
  if (!random.one_in(3)) {
    const Json attributes = random.one_in(2) ? Json::object({{"type", "main"}}) : Json();
    const Json endpoint = Json::object({{"name", random.pick({"ide", "web"})},
                                        {"targetPort", 3100},
                                        {"exposure", "public"},
                                        {"protocol", "http"},
                                        {"attributes", attributes}});
    container = container.with("endpoints", Json::array({endpoint}));
  }
  return Json::array({Json::object({{"name", "tools"}, {"container", container}})});
}

Json base_components(Random& random) {
  const Json container = Json::object({{"image", random.pick({"base:1", "base:2"})}});
  return Json::array({Json::object({{"name", "base"}, {"container", container}})});
}

Json labels_for(std::string_view purpose, std::string_view watch) {
  return Members{{fmt::format("controller.devfile.io/{}", purpose), "true"},
                 {fmt::format("controller.devfile.io/{}", watch), "true"}};
}

bool shares_storage(const Json& workspace) {
  return workspace.get("spec.template.attributes")[storage_attribute] == "per-user";
}

class DevWorkspacesWorkload final : public Workload {
 public:
  using Workload::Workload;

  std::string_view subject() const override { return "DevWorkspace"; }
  std::vector<std::string_view> givens() const override { return {config_kind, template_kind, "Secret"}; }
  std::vector<std::string_view> children() const override {
    return {"ServiceAccount", "Role",    "RoleBinding", "ConfigMap",
            "Deployment",     "Service", "Ingress",     "DevWorkspaceRouting"};
  }

  Json prepare(Random& random) override {
    sim::create(server_, template_kind, "base", Json().with_path("spec.components", base_components(random)));
    sim::create(server_, "Namespace", home, {});
    sim::create(server_, config_kind, config_name, Json().with_path("config.routing.clusterHostSuffix", "example.com"),
                home);
    return {};
  }

  std::string create(Random& random, std::string_view name) override {
    const Json storage = random.pick({"per-user", "per-user", "per-user", "per-workspace", "ephemeral"});
    const Json overrides = random.one_in(5) ? Json().with_path("spec.schedulerName", "other") : Json();
    const Json devfile =
        Json::object({{"attributes", Json::object({{storage_attribute, storage}, {"pod-overrides", overrides}})},
                      {"parent", random.one_in(3) ? Json().with_path("kubernetes.name", "base") : Json()},
                      {"components", components(random)}});
    const Json editor = Json::object({{"name", "editor"}, {"uri", "https://registry.example.com/editor"}});
    const Json spec = Json::object({{"started", !random.one_in(6)},
                                    {"routingClass", random.pick({"basic", "cluster"})},
                                    {"template", devfile},
                                    {"contributions", random.one_in(3) ? Json::array({editor}) : Json()}});
    const std::string made = sim::create(server_, subject(), name, Json::object({{"spec", spec}}));
    return made.empty() ? made : fmt::format("{} with {} storage", made, storage.str());
  }

  std::vector<Action> actions() override {
    return {{6, [this](Random& random) { return edit_workspace(random); }},
            {2, [this](Random& random) { return edit_config(random); }},
            {1, [this](Random& random) { return edit_template(random); }},
            {1, [this](Random& random) { return toggle_config_map(random); }},
            {3, [this](Random& random) { return edit_secret(random); }}};
  }

  void observe(const Change& change) override {
    const Json pod = change.key.kind() == "Pod" ? change.after : Json();
    const std::string id = label(pod, devworkspace::workspace_id_label).string();
    if (pod.get("status.phase") == "Succeeded") files_.erase(id);
    const bool starts = pod.get("status.phase") == "Running" && change.before.get("status.phase") != "Running";
    if (starts && !label(pod, "job-name") && pod.get("spec.volumes").find("name", shared_claim) &&
        !files_.contains(id) && started_.insert(id).second)
      files_[id] = object_uid(claim());
    if (change.manager != operator_manager && change.before && change.key.kind() != subject() && is_meddling(change))
      meddled_ = true;
    if (change.key.kind() == subject() && change.after.get("spec.template").dump().find("broken") != std::string::npos)
      doomed_.emplace(object_uid(change.after));
  }

  void check_write(const Change& change, const Knowledge& knowledge) override {
    if (!change.before) return;
    if (change.key.kind() == "PersistentVolumeClaim") return check_claim_deletion(change, knowledge);
    if (change.key.kind() != subject()) return;
    if (change.after.get("status.phase") == "Failing" && change.before.get("status.phase") != "Failing")
      check_failure(change.after);
    const auto drops = [&](std::string_view name) {
      return has_finalizer(change.before, name) && !has_finalizer(change.after, name);
    };
    const auto files = files_.find(wanted_id(change.before));
    if (drops(devworkspace::storage_finalizer) && files != files_.end() && files->second == object_uid(claim()) &&
        !is_terminating(claim()))
      throw Violation(rule::finalizers, fmt::format("the files of {} are still on its claim", change.key.text()));
  }

  // No account of a running workspace is unbound. None stays bound after its workspace has gone, unless a write that
  // knew nothing of that has bound it again: the shared binding has no owner to take it away.
  void check_end() override {
    check_git_credentials();
    std::set<std::string> bound;
    for (const Json& binding : server_.list("RoleBinding", team)) {
      if (controller_of(binding) || !object_name(binding).starts_with("devworkspace-")) continue;
      for (const Json& account : binding["subjects"].items()) bound.insert(account["name"].string());
    }
    for (const Json& workspace : server_.list(subject())) {
      const bool was_bound = bound.erase(wanted_id(workspace) + "-sa") > 0;
      if (!was_bound && workspace.get("status.phase") == "Running")
        throw Violation(rule::same_end, fmt::format("the account of {} is not bound", key_of(workspace).text()));
    }
    if (!bound.empty() && !stage_.is_contested() && !stage_.faults.has(Fault::lost_journal))
      throw Violation(rule::same_end, fmt::format("the account {} is still bound", *bound.begin()));
  }

  Json outline(const Json& workspace) const override {
    const Json status = workspace["status"];
    const Json children = outline_of_children(server_, workspace);
    // One that has never run has no children, and one that was stopped after a failure says so.
    if (!workspace.get("spec.started").boolean()) {
      const bool stopped = status["phase"] == "Stopped" || status["phase"] == "Failed";
      return Json::object({{"phase", stopped ? "Stopped" : status["phase"]}, {"pods", children["pods"]}});
    }
    if (settings["restart-policy"] == "on-next-start") return {};
    Members conditions;
    for (const Json& condition : status["conditions"].items())
      conditions[condition["type"].string()] = condition["status"];
    const Json outline = Json::object({{"status", status.with("conditions", conditions)}, {"children", children}});
    return with_alias(outline, wanted_id(workspace), "ID");
  }

 private:
  Json claim() const { return server_.get({"PersistentVolumeClaim", team, shared_claim}); }

  static bool is_meddling(const Change& change) {
    return change.manager == user_manager && change.key.kind() != config_kind && change.key.kind() != template_kind &&
           change.key.kind() != "Secret";
  }

  void check_claim_deletion(const Change& change, const Knowledge& knowledge) const {
    for (const Json& workspace : server_.list(subject())) {
      if (!is_terminating(workspace) && shares_storage(workspace) && knowledge.could_see(workspace))
        throw Violation(rule::claims, fmt::format("{} uses {}", key_of(workspace).text(), change.key.name()));
    }
  }

  void check_git_credentials() const {
    const Json source = server_.get({"Secret", team, "credentials"});
    const Json merged = server_.get({"Secret", team, merged_credentials});
    const auto workspaces = server_.list(subject());
    const bool is_needed = std::any_of(workspaces.begin(), workspaces.end(),
                                       [](const Json& one) { return one.get("status.phase") == "Running"; });
    const bool may_have_forgotten = stage_.is_contested() || stage_.faults.has(Fault::lost_journal);
    if (!is_needed && (source || may_have_forgotten)) return;
    if (merged.get("data.credentials").str() != source.get("data.credentials").str())
      throw Violation(rule::same_end, "the merged git credentials are not those of their source");
  }

  // A failure stops the workspace, and the fault-free run would then start from that. So each needs a reason.
  void check_failure(const Json& workspace) const {
    const std::string_view message = workspace.get("status.message").str();
    const bool clock_jumped = stage_.faults.has(Fault::clock_jump);
    if (meddled_ || doomed_.contains(std::string(object_uid(workspace))) ||
        (clock_jumped && message.find("no progress") != std::string_view::npos))
      return;
    throw Violation(rule::same_end, fmt::format("{} failed for no cause: {}", key_of(workspace).text(), message));
  }

  std::string edit_workspace(Random& random) {
    const Json workspace = any_of_kind(server_, random, subject());
    if (random.one_in(2)) return patch(server_, workspace, "spec.template.components", components(random));
    return patch(server_, workspace, "spec.started", !workspace.get("spec.started").boolean());
  }

  std::string edit_config(Random& random) {
    const Json config = server_.get({config_kind, home, config_name});
    if (random.one_in(2))
      return patch(server_, config, "config.routing.clusterHostSuffix", random.pick({"example.com", "example.org"}));
    return patch(server_, config, "config.workspace.imagePullPolicy", random.pick({"Always", "IfNotPresent"}));
  }

  std::string edit_template(Random& random) {
    return patch(server_, server_.get({template_kind, team, "base"}), "spec.components", base_components(random));
  }

  std::string toggle_config_map(Random& random) {
    if (const Json known = server_.get({"ConfigMap", team, "mounted"})) return remove(server_, known);
    const Json metadata = Json::object(
        {{"labels", labels_for("mount-to-devworkspace", "watch-configmap")},
         {"annotations", Json::object({{"controller.devfile.io/mount-as", random.pick({"file", "env", "subpath"})}})}});
    return sim::create(server_, "ConfigMap", "mounted",
                       Json::object({{"metadata", metadata}}).with_path("data.a", "1"));
  }

  // With the copy of its values that `kubectl apply` leaves in an annotation.
  std::string edit_secret(Random& random) {
    const std::string name = random.pick({"credentials", "credentials", "gitconfig", "key"});
    // Three bytes before it leave the value's base64 as the referee knows it.
    const Json values =
        Json().with_path("stringData." + name, fmt::format("{}{}", random.pick({"v1:", "v2:"}), secret_value));
    if (const Json known = server_.get({"Secret", team, name}))
      return random.one_in(2) ? remove(server_, known) : patch(server_, known, values);
    const Json metadata = Json::object(
        {{"labels", labels_for(name == "credentials" ? "git-credential" : "mount-to-devworkspace", "watch-secret")},
         {"annotations", Json::object({{"controller.devfile.io/mount-as", "subpath"},
                                       {"controller.devfile.io/mount-path", "/etc"},
                                       {"kubectl.kubernetes.io/last-applied-configuration", values.dump()}})}});
    return sim::create(server_, "Secret", name, values.with("metadata", metadata));
  }

  std::map<std::string, std::string> files_;  // The uid of the claim that holds each id's files.
  std::set<std::string> started_;             // Ids.
  std::set<std::string> doomed_;              // The uids of those that have had a broken image.
  bool meddled_ = false;                      // Whether a user has touched a child, a pod or a claim.
};

}  // namespace

std::unique_ptr<Workload> devworkspaces_workload(Stage& stage) {
  return std::make_unique<DevWorkspacesWorkload>(stage);
}

}  // namespace reckon::sim
