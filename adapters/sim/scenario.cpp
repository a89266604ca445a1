#include "adapters/sim/scenario.hpp"

#include <algorithm>

namespace reckon::sim {
namespace {

constexpr std::size_t fewest_steps = 4;
constexpr std::size_t most_steps = 20;

// Mostly one system, since a small world is quick and its failures are easy to read.
std::vector<const WorkloadKind*> draw_workloads(Random& random, const std::vector<std::string>& systems) {
  std::vector<const WorkloadKind*> allowed;
  for (const WorkloadKind& kind : all_workloads()) {
    if (systems.empty() || std::find(systems.begin(), systems.end(), kind.system) != systems.end())
      allowed.push_back(&kind);
  }
  const WorkloadKind* chosen = random.pick(allowed);
  const bool mixed = random.one_in(5);
  std::erase_if(allowed, [&](const WorkloadKind* kind) { return kind != chosen && !(mixed && random.one_in(2)); });
  return allowed;
}

}  // namespace

Scenario scenario_for(std::uint64_t seed, const std::vector<std::string>& systems) {
  Random random(Random(seed).next());
  Scenario scenario{.seed = seed,
                    .workloads = draw_workloads(random, systems),
                    .elects = random.one_in(8),
                    .has_webhook = random.one_in(5),
                    .slow = random.one_in(3)};
  Duration at{};
  for (std::size_t left = fewest_steps + random.below(most_steps - fewest_steps + 1); left > 0; --left) {
    // Steps crowd together, so that they meet work under way; and at times all comes to rest.
    at += random.one_in(3) ? random.between(500ms, 16s) : random.between(500us, 500ms);
    scenario.steps.push_back({.at = at, .is_fault = random.below(5) < 2, .salt = random.next()});
  }
  return scenario;
}

}  // namespace reckon::sim
