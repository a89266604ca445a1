#include "replay/standing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "actors/common/decision.hpp"
#include "events/object.hpp"
#include "events/text.hpp"
#include "replay/summary.hpp"
#include "replay/trace.hpp"

namespace reckon {
namespace {

constexpr int most_versions = 100;  // In looking for when a state began. For a wait, there is no limit.

// A Workflow's states are in capitals, and one that is RUNNING is not done.
constexpr std::array<std::string_view, 10> resting_states{"Running", "Paused", "Stopped", "Ready",   "Bound",
                                                          "SUCCESS", "Failed", "FAILED",  "TIMEOUT", "Lost"};
constexpr std::array<std::string_view, 6> bad_states{"Error", "Failing", "Failed", "FAILED", "TIMEOUT", "Lost"};

bool is_among(const auto& states, std::string_view state) {
  return std::find(states.begin(), states.end(), state) != states.end();
}

bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// What others have to do first, and what the server refuses.
std::vector<std::string> obstacles(const History& history, const Record& decision, const Json& object) {
  const std::string_view reason = decision.body.get("made.reason").str();
  std::vector<std::string> found;
  for (const Fact& fact : history.get_all(decision.body.get("saw.facts"))) {
    const std::string_view state = fact->body["state"].str();
    const bool is_answer = fact->type == RecordType::message && fact->topic.starts_with(answer_prefix);
    if (is_answer && !state.empty() && state != "bound" && mentions(reason, fact->object.name()))
      found.push_back(fmt::format("{} has been {} since {}", describe(fact->object), state, format_time(fact->time)));
  }
  for (const auto& [slot, notes] : decision.body.get("made.memo.slots").members()) {
    const std::int64_t failures = notes["failures"].integer();
    if (const Json problem = notes["problem"]) {
      found.push_back(fmt::format("{} ({} so far)",
                                  mentions(reason, problem.str()) ? "reckon keeps trying" : problem.str(),
                                  counted(static_cast<std::uint64_t>(failures), "failure")));
    }
  }
  if (object.get("status.currentState") && state_of(object) == "RUNNING") found.push_back(state_message_of(object));
  if (is_terminating(object)) {
    for (const Json& finalizer : object.get("metadata.finalizers").items())
      found.push_back(fmt::format("The finalizer {} has yet to be removed", finalizer.str()));
  }
  if (is_withheld(decision) && has_writes(decision))
    found.emplace_back("Its writes were not performed: this reckon was a standby, or in a dry run");
  return found;
}

std::optional<Instant> entered(const History& history, Fact version, std::string_view state) {
  std::optional<Instant> time;
  for (int passed = 0; version && passed < most_versions && !state.empty(); ++passed) {
    if (state_of(version->body) != state) return time;
    time = version->time;
    version = history.version_before(*version);
  }
  return std::nullopt;
}

bool is_waiting(const Standing& standing, const Json& object) {
  if (is_terminating(object)) return true;
  if (!standing.state.empty()) return !is_among(resting_states, standing.state);
  // A Tensorboard has conditions in place of a state.
  if (object.get("status.conditions").at(0)["deploymentState"])
    return object.get("status.readyReplicas").integer() == 0;
  return text::lowered(standing.reason).starts_with("waiting") || standing.reason.starts_with("it waits");
}

}  // namespace

std::string state_of(const Json& object) {
  const Json status = object["status"];
  return status["state"].or_else(status["phase"]).string();
}

std::string state_message_of(const Json& object) {
  const Json status = object["status"];
  if (const Json current = status["currentState"]; current["actionName"])  // Of a Workflow.
    return fmt::format("its action {} was last reported as {}", current["actionName"].str(), current["state"].str());
  return status["stateMessage"].or_else(status["message"]).string();
}

std::string_view state_in(std::string_view reason) {
  const std::size_t end = reason.find_first_of(": ");
  const bool is_state = end != std::string_view::npos && reason[end] == ':' && reason[0] >= 'A' && reason[0] <= 'Z';
  return is_state ? reason.substr(0, end) : "";
}

bool is_bad_state(std::string_view state) { return is_among(bad_states, state); }

Appraisal appraise(const History& history, const Key& actor, Seq at) {
  Appraisal appraisal{.version = history.version_at(actor, at)};
  Standing& standing = appraisal.standing;
  const Json object = appraisal.version ? appraisal.version->body : Json();
  standing.state = state_of(object);
  if (appraisal.version && appraisal.version->type == RecordType::deletion) {
    standing = {.state = "Deleted", .since = appraisal.version->time};
    return appraisal;
  }
  const Fact decision = history.decision_at(actor, at);
  if (!decision) return appraisal;
  if (!decision->body) {
    standing.reason = summarize(*decision);  // Which says that it is hidden, and how to see it.
    return appraisal;
  }

  const Json made = decision->body["made"];
  standing.reason = made["reason"].string();
  if (const std::string_view decided = state_in(made["reason"].str()); !decided.empty()) {
    standing.state = decided;
    standing.reason = text::trimmed(made["reason"].str().substr(decided.size() + 1));
  }
  standing.waits_for = obstacles(history, *decision, object);
  standing.waiting = !standing.waits_for.empty() || is_waiting(standing, object);
  if (standing.waiting) standing.waits_for.insert(standing.waits_for.begin(), standing.reason);
  if (made["wake"]) standing.next_look = from_unix_micros(made["wake"].integer());
  if (standing.waiting) appraisal.began = first_with_reason(history, decision, std::numeric_limits<int>::max());
  standing.since = appraisal.began ? appraisal.began->time : entered(history, appraisal.version, standing.state);
  return appraisal;
}

}  // namespace reckon
