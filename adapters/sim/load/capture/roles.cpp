#include "adapters/sim/load/capture/roles.hpp"

#include <algorithm>

#include "adapters/sim/load/capture/devfiles.hpp"
#include "events/intake.hpp"
#include "events/object.hpp"

namespace reckon::load {
namespace {

constexpr std::string_view claim_kind = "PersistentVolumeClaim";

Json spec_alone(const Json& object) { return Json::object({{"spec", object["spec"]}}); }

Json with_metadata(const Json& object) {
  Json annotations = object.get("metadata.annotations");
  for (const std::string_view ours :
       std::initializer_list<std::string_view>{stamp_annotation, "reckon/claim", "controller.devfile.io/started-at"})
    annotations = annotations.with(ours, {});
  const Json metadata = Json::object(
      {{"labels", object.get("metadata.labels").unless_empty()}, {"annotations", annotations.unless_empty()}});
  return Json::object({{"metadata", metadata.unless_empty()}, {"spec", object["spec"]}, {"data", object["data"]}});
}

// No pod is there to answer a probe, and its address may be somebody else's.
Json kind_content(const Json& kind) {
  return spec_alone(kind).with_path("spec.activityRules", {}).with_path("spec.podTemplate.activityProbe", {});
}

Json kind_from_answer(const Json& answer) {
  static const Json spawner = parse_json(R"({"displayName": "Recorded", "description": "From a capture",
      "icon": {"url": "https://example.com/icon"}, "logo": {"url": "https://example.com/logo"}})");
  if (!answer["podTemplate"]) return {};
  return Json().with("spec", Json::object({{"spawner", spawner}, {"podTemplate", answer["podTemplate"]}}));
}

// Deciders read nothing of a claim's spec, so the journal has none.
Json claim_content(const Json& claim) {
  const Json modes = claim.get("status.accessModes").unless_empty().or_else(Json::array({"ReadWriteOnce"}));
  return Json().with_path("spec.accessModes", modes).with_path("spec.resources.requests.storage", "1Gi");
}

Json claim_from_answer(const Json& answer) {
  if (answer["owner"] || (answer["state"] != "bound" && answer["state"] != "pending")) return {};
  const Json mode = answer["singleNode"] ? "ReadWriteOnce" : "ReadWriteMany";
  return Json().with_path("status.accessModes", Json::array({mode}));
}

Json config_content(const Json& config) { return self_contained_config(Json::object({{"config", config["config"]}})); }

Json config_from_answer(const Json& answer) { return answer["config"] ? answer : Json(); }

Json devworkspace_content(const Json& workspace) { return self_contained_workspace(with_metadata(workspace)); }

// Of a kind that one boolean starts and stops.
struct Switch {
  std::string_view path;
  bool runs_when;
  std::string_view state_path, stopped;

  std::string_view state(const Json& object) const { return object.get(state_path).str(); }
  std::string_view wanted(bool value) const { return value == runs_when ? "Running" : stopped; }
  bool is_healthy(const Json& object) const { return state(object) == wanted(object.get(path).boolean()); }
  Json before_edit(const Json& object) const {
    const bool other = !object.get(path).boolean();
    return state(object) == wanted(other) ? object.with_path(path, other) : Json();
  }
};
constexpr Switch paused{"spec.paused", false, "status.state", "Paused"};
constexpr Switch started{"spec.started", true, "status.phase", "Stopped"};

std::vector<Key> workspace_needs(const Key& key, const Json& workspace, const Surroundings& /*surroundings*/) {
  std::vector<Key> needs{{"WorkspaceKind", "", workspace.get("spec.kind").str()}};
  const Json volumes = workspace.get("spec.podTemplate.volumes");
  if (volumes["home"]) needs.emplace_back(claim_kind, key.ns(), volumes["home"].str());
  for (const Json& data : volumes["data"].items()) needs.emplace_back(claim_kind, key.ns(), data["pvcName"].str());
  return needs;
}

std::vector<Key> tensorboard_needs(const Key& key, const Json& tensorboard, const Surroundings& /*surroundings*/) {
  constexpr std::string_view scheme = "pvc://";
  const std::string_view path = tensorboard.get("spec.logspath").str();
  if (!path.starts_with(scheme)) return {};
  return {{claim_kind, key.ns(), path.substr(scheme.size(), path.find('/', scheme.size()) - scheme.size())}};
}

std::string_view tensorboard_state(const Json& tensorboard) {
  if (!tensorboard["status"]) return {};
  return tensorboard.get("status.readyReplicas").integer() > 0 ? "ready" : "not ready";
}

std::vector<Key> workflow_needs(const Key& key, const Json& workflow, const Surroundings& /*surroundings*/) {
  std::vector<Key> needs{{"Template", key.ns(), workflow.get("spec.templateRef").str()}};
  if (const Json hardware = workflow.get("spec.hardwareRef"); !hardware.empty())
    needs.emplace_back("Hardware", key.ns(), hardware.str());
  return needs;
}

std::string_view workflow_state(const Json& workflow) {
  const std::string_view state = workflow.get("status.state").str();
  if (!state.empty()) return state;
  if (workflow.get("spec.disabled").boolean()) return "disabled";
  return workflow["status"].empty() ? "" : "not rendered";
}

// With no machine to run it, it goes as far as the operator alone can take it.
bool is_rendered(const Json& workflow) {
  return workflow.get("spec.disabled").boolean() ||
         (!workflow.get("status.tasks").empty() && workflow.get("status.state") != "FAILED");
}

const SubjectKind workspaces{.system = "workspaces",
                             .kind = "Workspace",
                             .children = {"ServiceAccount", "StatefulSet", "Service"},
                             .state = [](const Json& object) { return paused.state(object); },
                             .is_healthy = [](const Json& object) { return paused.is_healthy(object); },
                             .needs = workspace_needs,
                             .before_edit = [](const Json& object) { return paused.before_edit(object); }};

const SubjectKind devworkspaces{.system = "devworkspace",
                                .kind = "DevWorkspace",
                                .children = {"DevWorkspaceRouting", "ConfigMap", "ServiceAccount", "Deployment", "Job"},
                                .state = [](const Json& object) { return started.state(object); },
                                .is_healthy = [](const Json& object) { return started.is_healthy(object); },
                                .needs = imported_templates,
                                .before_edit = [](const Json& object) { return started.before_edit(object); },
                                .lasting_failure = "Failed"};

const SubjectKind tensorboards{.system = "tensorboard",
                               .kind = "Tensorboard",
                               .children = {"Deployment", "Service"},
                               .state = tensorboard_state,
                               .is_healthy = [](const Json& object) { return tensorboard_state(object) == "ready"; },
                               .needs = tensorboard_needs};

const SubjectKind workflows{.system = "tinkerbell",
                            .kind = "Workflow",
                            .state = workflow_state,
                            .is_healthy = is_rendered,
                            .needs = workflow_needs,
                            .lasting_failure = "FAILED"};

}  // namespace

std::span<const Role> all_roles() {
  static const std::vector<Role> roles{
      {"workspaces/kinds", "WorkspaceKind", {"workspaces"}, kind_content, kind_from_answer},
      {"claims", claim_kind, {"workspaces", "devworkspace", "tensorboard"}, claim_content, claim_from_answer},
      {"devworkspace/cluster-domain", "Ingress.config.openshift.io", {"devworkspace"}, spec_alone},
      {"devworkspace/configs", "DevWorkspaceOperatorConfig", {"devworkspace"}, config_content, config_from_answer},
      {"devworkspace/namespaced-configs", "ConfigMap", {"devworkspace"}, with_metadata},
      {"devworkspaces/templates", template_kind, {"devworkspace"}, self_contained_template},
      {"tinkerbell/templates", "Template", {"tinkerbell"}, spec_alone},
      {"tinkerbell/hardware", "Hardware", {"tinkerbell"}, with_metadata},
      {"workspaces", workspaces.kind, {workspaces.system}, spec_alone, nullptr, &workspaces},
      {"devworkspaces", devworkspaces.kind, {devworkspaces.system}, devworkspace_content, nullptr, &devworkspaces},
      {"tensorboards", tensorboards.kind, {tensorboards.system}, with_metadata, nullptr, &tensorboards},
      {"tinkerbell/workflows", workflows.kind, {workflows.system}, spec_alone, nullptr, &workflows}};
  return roles;
}

const Role* role_for(std::string_view kind) {
  for (const Role& role : all_roles()) {
    if (role.kind == kind) return &role;
  }
  return nullptr;
}

bool serves(const Role* role, std::string_view system) {
  return role != nullptr && std::find(role->systems.begin(), role->systems.end(), system) != role->systems.end();
}

bool has_a_past(const Json& object) {
  // A claim is born with the phase Pending, and any other kind with no status.
  return object_generation(object) > 1 || is_terminating(object) ||
         (!object["status"].empty() && object.get("status.phase") != "Pending");
}

}  // namespace reckon::load
