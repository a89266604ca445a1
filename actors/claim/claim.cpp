#include "actors/claim/claim.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "actors/claim/mounts.hpp"
#include "actors/claim/users.hpp"
#include "actors/common/plan.hpp"
#include "actors/common/stamp.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

constexpr std::string_view kind = "PersistentVolumeClaim";
constexpr std::array<std::string_view, 5> state_names{"missing", "pending", "bound", "lost", "terminating"};
constexpr std::string_view protection = "kubernetes.io/pvc-protection";

// The tally's counters, besides the keys of those who use the claim by name. A wish is followed by its JSON.
constexpr std::string_view sharers_counter = "!sharers";
constexpr std::string_view leavers_counter = "!leavers";
constexpr std::string_view wish_prefix = "!wish ";
static_assert(wish_prefix.front() == prompt_counter_mark);

ClaimState state_of(const Json& claim) {
  if (!claim) return ClaimState::missing;
  if (is_terminating(claim)) return ClaimState::terminating;
  const std::string_view phase = claim.get("status.phase").str();
  if (phase == "Lost") return ClaimState::lost;
  return phase == "Bound" ? ClaimState::bound : ClaimState::pending;
}

// Of several modes, upstream's Tensorboard controller looks at the first alone.
bool is_single_node(const Json& claim) { return claim.get("status.accessModes").at(0) == "ReadWriteOnce"; }

struct Demand {
  std::int64_t users = 0;
  bool left = false;
  std::string wish;  // Of several, any will do: it is what would have been made had that user come first.
};

Demand demand_of(const View& view) {
  Demand demand;
  for (const auto& [counter, count] : view.tally().members()) {
    if (counter == leavers_counter) {
      demand.left = true;
    } else if (counter.starts_with(wish_prefix)) {
      demand.wish = counter.substr(wish_prefix.size());
    } else {
      demand.users += count.integer();
    }
  }
  return demand;
}

Wants wants(const View& view) {
  Wants wants{.tally = true, .all_declared = !view.tally()[leavers_counter].is_null()};
  if (follows_mounts(view.start->body["settings"]) && is_single_node(view.object()))
    wants.topics.push_back(mounting_pods_topic(view.key));
  return wants;
}

// Returns a problem, if there is one.
std::string release(const View& view, Plan& plan) {
  if (!view.all_declared()) {
    plan.because("its last known user has left, but not everybody has declared what they use");
    return {};
  }
  if (!plan.call_roll(sources_of_users(view))) {
    plan.because("its last known user has left, so it checks live for others");
    return {};
  }
  plan.because("its last user has left, and a live check has found no other");
  return plan.remove(claim_source(), view.subject);
}

void decide(const View& view, Plan& plan) {
  static const ChildKind made_once{.source = &claim_source()};
  const Json claim = view.object();
  const ClaimState state = state_of(claim);
  const std::string_view name = state_names.at(static_cast<std::size_t>(state));
  const Demand demand = demand_of(view);
  const Json answer = Json::object(
      {{"state", name},
       {"owner", controller_of(claim)["uid"]},
       {"singleNode", is_single_node(claim) ? Json(true) : Json()},
       {"awaitsPods", claim.get("metadata.finalizers") == Json::array({protection}) ? Json(true) : Json()}});
  plan.answer(answer);
  tell_mounts(view, plan);
  if (demand.left && demand.users > 0) plan.tell(claim_kept_topic(view.key), true);

  if (!claim && !demand.wish.empty()) {
    plan.because("the claim is missing, and a user needs it");
    const Json tried = digest(demand.wish);
    if (plan.recall("tried") != tried) plan.forget_requests();  // What was said of one wish is not true of the next.
    plan.remember("tried", tried);
    const ChildState made = plan.ensure({.kind = &made_once,
                                         .name = std::string(view.key.name()),
                                         .object = parse_json(demand.wish),
                                         .ownerless = true});
    if (!made.problem.empty())
      plan.answer(answer.with("problem", made.problem).with("refused", made.refused).with("tried", tried));
  } else if (claim && state != ClaimState::terminating && demand.left && demand.users == 0) {
    const std::string problem = release(view, plan);
    // A refusal stands while the next live check is under way.
    if (!problem.empty()) plan.remember("problem", problem);
    plan.answer(answer.with("problem", plan.recall("problem")));
  } else {
    plan.forget_requests();
    plan.remember("problem", {});
    plan.remember("tried", {});
    plan.because(demand.users == 0 ? fmt::format("the claim is {}", name)
                                   : fmt::format("the claim is {}, with {} user{}", name, demand.users,
                                                 demand.users == 1 ? "" : "s"));
  }
}

// Nearly every claim has a finalizer, which says nothing until it is being deleted.
Json without_idle_finalizers(const Json& claim) {
  return is_terminating(claim) ? claim : claim.with_path("metadata.finalizers", {});
}

}  // namespace

const Source& claim_source() {
  static const Source source{.id = "claims",
                             .resource = {"v1", kind, "persistentvolumeclaims"},
                             .shape = parse_json(R"({"status": {"phase": true, "accessModes": true},
          "metadata": {"finalizers": true, "ownerReferences": {"uid": true, "controller": true}}})"),
                             .refine = without_idle_finalizers};
  return source;
}

const ActorKind& claim_actor() {
  static const ActorKind actor{
      .name = kind, .subject = &claim_source(), .on_demand = true, .tally_delay = 2s, .wants = wants, .decide = decide};
  return actor;
}

Key claim_key(std::string_view ns, std::string_view name) { return {kind, ns, name}; }

void use_claim(const View& view, Plan& plan, const Key& claim) {
  plan.use(claim, Json::object({{view.key.text(), 1}}));
}

void share_claim(Plan& plan, const Key& claim, const Json& wish) {
  const Json counters = Json::object({{sharers_counter, 1}});
  plan.use(claim, wish ? counters.with(std::string(wish_prefix) + wish.dump(), 1) : counters);
}

void leave_claim(Plan& plan, const Key& claim) { plan.use(claim, Json::object({{leavers_counter, 1}})); }

ClaimState claim_state(const View& view, const Key& claim) {
  const auto* found = std::find(state_names.begin(), state_names.end(), view.answer_of(claim)["state"].str());
  return found == state_names.end() ? ClaimState::missing : static_cast<ClaimState>(found - state_names.begin());
}

ClaimReport claim_report(const View& view, const Key& claim, const Json& wish) {
  const Json answer = view.answer_of(claim);
  const Json trouble = !answer["tried"] || answer["tried"] == digest(wish.dump()) ? answer : Json();
  return {.state = claim_state(view, claim),
          .owner_uid = answer["owner"].string(),
          .awaits_pods = answer["awaitsPods"].boolean(),
          .single_node = answer["singleNode"].boolean(),
          .problem = trouble["problem"].string(),
          .refused = trouble["refused"].boolean()};
}

std::string claim_kept_topic(const Key& claim) { return "kept:" + claim.text(); }

bool is_claim_kept(const View& view, const Key& claim) { return view.told(claim_kept_topic(claim)).boolean(); }

}  // namespace reckon
