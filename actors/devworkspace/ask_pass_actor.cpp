#include "actors/devworkspace/ask_pass_actor.hpp"

#include "actors/common/plan.hpp"
#include "actors/devfile/ask_pass.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view kind = "AskPass";

Key ask_pass_key(const View& view) { return {kind, view.key.ns(), ask_pass_config_map_name}; }

// Only a problem is told: the kubelet waits for the ConfigMap by itself, and so a repair wakes no workspace.
void decide(const View& view, Plan& plan) {
  static const ChildKind config_map{.source = &ask_pass_source(), .owned = {"data"}};
  plan.answer(Json::object());
  const ChildState state = plan.ensure(
      {.kind = &config_map, .name = std::string(view.key.name()), .object = ask_pass_config_map(), .ownerless = true});
  if (!state.problem.empty()) plan.answer(Json::object({{"problem", state.problem}}));
  plan.because(state.current ? "the script is in place" : "the namespace's workspaces mount this script");
}

}  // namespace

const Source& ask_pass_source() {
  static const Source source{.id = "devworkspaces/askpass",
                             .resource = {"v1", "ConfigMap", "configmaps"},
                             .label = "app.kubernetes.io/defaultName=ssh-askpass-secret",
                             .shape = parse_json(R"({"data": true, "metadata": {"labels": true, "annotations": true,
                                 "ownerReferences": {"uid": true, "controller": true}}})"),
                             .children = true};
  return source;
}

const ActorKind& ask_pass_actor() {
  static const ActorKind actor{.name = kind,
                               .subject = &ask_pass_source(),
                               .on_demand = true,
                               .wants = [](const View&) { return Wants{}; },
                               .decide = decide};
  return actor;
}

void want_ask_pass(const View& view, Wants& wants) { wants.asks.push_back(ask_pass_key(view)); }

std::string ask_pass_problem(const View& view) { return view.answer_of(ask_pass_key(view))["problem"].string(); }

}  // namespace reckon::devworkspace
