#include "actors/claim/claim.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "actors/common/plan.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

constexpr std::string_view kind = "PersistentVolumeClaim";
constexpr std::array<std::string_view, 5> state_names{"missing", "pending", "bound", "lost", "terminating"};

ClaimState state_of(const Json& claim) {
  if (!claim) return ClaimState::missing;
  if (is_terminating(claim)) return ClaimState::terminating;
  const std::string_view phase = claim.get("status.phase").str();
  if (phase == "Lost") return ClaimState::lost;
  return phase == "Bound" ? ClaimState::bound : ClaimState::pending;
}

void decide(const View& view, Plan& plan) {
  const std::string_view state = state_names.at(static_cast<std::size_t>(state_of(view.object())));
  plan.answer(Json::object({{"state", state}}));
  const std::size_t users = view.tally().size();
  plan.because(users == 0 ? fmt::format("the claim is {}", state)
                          : fmt::format("the claim is {}, with {} user{}", state, users, users == 1 ? "" : "s"));
}

}  // namespace

const Source& claim_source() {
  static const Source source{.id = "claims",
                             .resource = {"v1", kind, "persistentvolumeclaims"},
                             .shape = parse_json(R"({"status": {"phase": true}})")};
  return source;
}

const ActorKind& claim_actor() {
  static const ActorKind actor{.name = kind,
                               .subject = &claim_source(),
                               .on_demand = true,
                               .tally_delay = 2s,
                               .wants = [](const View&) { return Wants{.tally = true}; },
                               .decide = decide};
  return actor;
}

Key claim_key(std::string_view ns, std::string_view name) { return {kind, ns, name}; }

void use_claim(const View& view, Plan& plan, const Key& claim) {
  plan.use(claim, Json::object({{view.key.text(), 1}}));
}

ClaimState claim_state(const View& view, const Key& claim) {
  const auto* found = std::find(state_names.begin(), state_names.end(), view.answer_of(claim)["state"].str());
  return found == state_names.end() ? ClaimState::missing : static_cast<ClaimState>(found - state_names.begin());
}

}  // namespace reckon
