#include "adapters/sim/load/subject.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "events/object.hpp"

namespace reckon::load {
namespace {

// Whether all the pods that a StatefulSet or a Deployment should have are of its present spec, and ready.
bool is_rolled_out(const Json& workload, std::int64_t replicas) {
  const Json status = workload["status"];
  return status["observedGeneration"].integer() >= object_generation(workload) &&
         status["replicas"].integer() == replicas && status["updatedReplicas"].integer() == replicas &&
         status["readyReplicas"].integer() == replicas;
}

}  // namespace

void Subject::expect(Sign sign, Duration due) { waits_.push_back({due, wish.editions, sign}); }

bool Subject::see(const Recipe& recipe, const Sighting& sighting, const Answered& answered) {
  const Seen before = seen_;
  const std::vector<std::string_view>& kinds = recipe.traits.children;
  const auto child = std::find(kinds.begin(), kinds.end(), sighting.key.kind());
  if (child == kinds.end()) {
    const Json status = sighting.object["status"];
    seen_.state = recipe.state_of(status);
    seen_.removed = sighting.removed;
    message_ = recipe.is_right(seen_.state, wish.paused) ? Json() : recipe.message_of(status).detached();
  } else {
    const unsigned bit = 1U << static_cast<unsigned>(child - kinds.begin());
    seen_.children = sighting.removed ? seen_.children & ~bit : seen_.children | bit;
    if (child == kinds.begin()) see_workload(recipe, sighting.object);
  }
  const bool made_child = (seen_.children & ~before.children) != 0;
  answer(sighting.by_controller || made_child, before.scaled_up && !seen_.scaled_up, answered);
  return seen_ != before;
}

void Subject::see_workload(const Recipe& recipe, const Json& workload) {
  const Json spec = workload["spec"];
  const Editions editions = recipe.editions_in(spec["template"]);
  const std::int64_t replicas = spec["replicas"].integer(1);
  seen_.own_edition = editions.own;
  seen_.shared_edition = editions.shared;
  seen_.scaled_up = replicas > 0;
  seen_.rolled_out = !recipe.ground.pods_run || is_rolled_out(workload, replicas);
}

// A write that answers an edit also answers those before it. An edit that is still waiting when its object goes has
// waited at least that long, and leaving it out would flatter a controller that is behind.
void Subject::answer(bool written, bool scaled_down, const Answered& answered) {
  std::size_t shown = 0;
  for (std::size_t i = 0; i < waits_.size(); ++i) {
    const Wait& wait = waits_[i];
    const bool stops = wait.sign == Sign::scaled_down && std::exchange(scaled_down, false);
    if (seen_.removed || stops || (wait.sign == Sign::any_write && written) ||
        (wait.sign == Sign::own_edition && seen_.own_edition >= wait.editions.own) ||
        (wait.sign == Sign::shared_edition && seen_.shared_edition >= wait.editions.shared))
      shown = i + 1;
  }
  if (shown == 0) return;
  for (std::size_t i = 0; i < shown; ++i) answered(waits_[i].due);
  waits_ = {waits_.begin() + static_cast<std::ptrdiff_t>(shown), waits_.end()};
}

std::string_view Subject::flaw(const Recipe& recipe) const {
  if (wish.deleted) {
    if (!seen_.removed) return "it was deleted, but is still there";
    return seen_.children == 0 ? "" : "it is gone, but a child is left";
  }
  if (seen_.removed) return "somebody else deleted it";
  if (!recipe.is_right(seen_.state, wish.paused)) return wish.paused ? "it is not paused" : "it is not up";
  if (recipe.traits.children.empty()) return {};
  if (wish.paused && seen_.scaled_up) return "its workload is not scaled down";
  if (wish.paused && !recipe.traits.renders_while_paused) return {};
  if (seen_.children + 1 != 1U << recipe.traits.children.size()) return "it lacks a child";
  if (seen_.own_edition != wish.editions.own) return "its workload lacks its last edit";
  if (seen_.shared_edition != wish.editions.shared) return "its workload lacks the last edit of what all share";
  if (!wish.paused && !seen_.scaled_up) return "its workload is scaled down";
  return seen_.rolled_out ? "" : "its workload has not rolled out";
}

std::string Subject::describe_flaw(const Recipe& recipe) const {
  if (seen_.removed) return std::string(flaw(recipe));
  if (seen_.state.empty() && message_.empty()) return fmt::format("{}, and has no status", flaw(recipe));
  const std::string_view separator = seen_.state.empty() || message_.empty() ? "" : ": ";
  return fmt::format("{}; its status is {}{}{}", flaw(recipe), seen_.state, separator, message_.str());
}

}  // namespace reckon::load
