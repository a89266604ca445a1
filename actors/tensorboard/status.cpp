#include "actors/tensorboard/status.hpp"

#include <fmt/core.h>

#include "actors/claim/claim.hpp"
#include "actors/common/names.hpp"
#include "actors/tensorboard/rollout.hpp"

namespace reckon::tensorboard {
namespace {

constexpr std::ptrdiff_t max_conditions = 10;

std::string_view claim_fault(ClaimState state) {
  switch (state) {
    case ClaimState::missing:
      return "does not exist";
    case ClaimState::terminating:
      return "is being deleted";
    case ClaimState::lost:
      return "has lost its volume";
    case ClaimState::pending:  // As is usual until its first pod has a node.
    case ClaimState::bound:
      break;
  }
  return {};
}

std::string describe_failure(const Json& condition) {
  const Json name = condition["type"] == "ReplicaFailure" ? condition["type"] : condition["reason"];
  return fmt::format("{}: {}", name.str(), abridged(condition["message"].str()));
}

}  // namespace

State state_of(const View& view, const Logs& logs, const std::string& problem, const Json& deployment) {
  const ClaimState claim =
      logs.claim.empty() ? ClaimState::bound : claim_state(view, claim_key(view.key.ns(), logs.claim));
  const auto about_claim = [&](std::string_view what) {
    return fmt::format("PersistentVolumeClaim {} {}", logs.claim, what);
  };
  if (!problem.empty()) return {problem, true};
  if (const std::string_view fault = claim_fault(claim); !fault.empty()) return {about_claim(fault), true};
  if (const Json failure = deployment.get("status.failure")) return {describe_failure(failure), true};
  if (is_serving(deployment)) return {"Available"};
  return {claim == ClaimState::pending ? about_claim("is not bound yet") : "Progressing"};
}

bool is_news(const Json& published_status, const State& state) {
  const Items conditions = published_status["conditions"].to_items();
  return conditions.empty() || conditions.back()["deploymentState"].str() != state.text;
}

Json next_status(const Json& published_status, const State& state, bool serving, Instant now) {
  Items conditions = published_status["conditions"].to_items();
  if (is_news(published_status, state))
    conditions.push_back(Json::object({{"deploymentState", state.text}, {"lastProbeTime", format_time(now)}}));
  if (std::ssize(conditions) > max_conditions) conditions.erase(conditions.begin(), conditions.end() - max_conditions);
  // Two pods are ready for a moment of each rollout, and Kubeflow's web app knows only 0 and 1.
  return Json::object({{"conditions", conditions}, {"readyReplicas", serving ? 1 : 0}});
}

}  // namespace reckon::tensorboard
