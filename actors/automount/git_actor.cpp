#include "actors/automount/git_actor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/automount/gitconfig.hpp"
#include "actors/automount/sources.hpp"
#include "actors/common/filled.hpp"
#include "actors/common/names.hpp"
#include "events/audience.hpp"
#include "events/json_array.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view actor_name = "GitConfiguration";
// A workspace's counters: "use NAME", "wait NAME" and "hold".
constexpr std::string_view use_counter = "use ";
constexpr std::string_view wait_counter = "wait ";
constexpr std::string_view hold_counter = "hold";
constexpr std::string_view warning_start = "Its git configuration ";

Key git_key(const View& view) { return {actor_name, view.key.ns(), "shared"}; }

std::string ready_topic(const View& view, std::string_view workspace) {
  return fmt::format("git-ready:{}/{}", view.key.ns(), workspace);
}

std::string warning_topic(const View& view, std::string_view workspace) {
  return fmt::format("git-warning:{}/{}", view.key.ns(), workspace);
}

std::vector<std::string> declared(const View& view, std::string_view prefix) {
  std::vector<std::string> names;
  for (const auto& [counter, count] : view.tally().members()) {
    if (counter.starts_with(prefix)) names.emplace_back(counter.substr(prefix.size()));
  }
  return names;
}

void tell_differences(const View& view, Plan& plan, const Items& sources, const Items& used) {
  for (const std::string& workspace : declared(view, use_counter)) {
    std::string differences;
    bool has_any = false;
    for (const Json& source : sources) {
      const bool is_meant = is_meant_for(source, workspace);
      has_any = has_any || is_meant;
      if (source.get("git.flaw") || is_meant == (std::find(used.begin(), used.end(), source) != used.end())) continue;
      differences += fmt::format("{}{} {}", differences.empty() ? "" : ", ", is_meant ? "without" : "with",
                                 describe_labelled(source));
    }
    if (has_any && !differences.empty()) plan.tell(warning_topic(view, workspace), abridged(differences));
  }
}

std::vector<std::pair<const Source*, Fact>> generated_objects(const View& view) {
  std::vector<std::pair<const Source*, Fact>> found;
  const AutomountSources& all = automount_sources();
  for (const auto& [source, name] :
       {std::pair{&all.merged_credentials, merged_credentials_name}, {&all.gitconfig, gitconfig_name}}) {
    const Fact fact = view.observed(*source, view.key.ns(), name);
    if (fact && !controller_of(fact->body)) found.emplace_back(source, fact);
  }
  return found;
}

// Whether all that the objects may be made from is still there. A revoked credential must not outlive its Secret.
bool has_all_used(const Plan& plan, const Items& sources) {
  const Json present = array_of(sources, describe_labelled);
  const Items used = plan.recall("used").to_items();
  return std::all_of(used.begin(), used.end(), [&](const Json& source) { return present.contains(source); });
}

// Until the objects are current, they may still hold their earlier sources.
void remember_used(Plan& plan, const Items& used, bool ready) {
  const Json current = array_of(used, describe_labelled);
  Items all = current.to_items();
  for (const Json& earlier : plan.recall("used").items()) {
    if (!ready && !current.contains(earlier)) all.push_back(earlier);
  }
  plan.remember("used", all);
}

void keep(const View& view, Plan& plan, const Items& used) {
  bool ready = true;
  for (const Child& child : {merged_credentials(used), gitconfig(used)}) {
    const ChildState state = ensure_filled(view, plan, child);
    ready = ready && state.current && !is_terminating(state.live);
    if (!state.problem.empty()) plan.answer(Json::object({{"problem", state.problem}, {"refused", state.refused}}));
  }
  remember_used(plan, used, ready);
  plan.because(fmt::format("the git configuration {} its {} sources", ready ? "has" : "must have", used.size()));
  if (!ready) return;
  for (const std::string& workspace : declared(view, wait_counter)) plan.tell(ready_topic(view, workspace), true);
}

void decide(const View& view, Plan& plan) {
  plan.answer(view.all_declared() ? Json::object() : Json::object({{"undecided", true}}));
  const auto generated = generated_objects(view);
  // It is its own user, so that it is still there to remove credentials that are revoked after all workspaces stop.
  if (!generated.empty()) plan.use(view.key, Json::object({{"exists", 1}}));
  if (!view.all_declared()) return plan.because("not every workspace has said whether it uses git");

  const std::vector<std::string> users = declared(view, use_counter);
  const Items sources = labelled_objects(view);
  Items wanted = sources;
  std::erase_if(wanted, [&](const Json& source) {
    return std::none_of(users.begin(), users.end(),
                        [&](const std::string& user) { return is_meant_for(source, user); });
  });
  const Items used = check_git_sources(wanted).usable;
  tell_differences(view, plan, sources, used);

  if (!wanted.empty() || view.tally()[hold_counter]) return keep(view, plan, used);
  if (users.empty() && !sources.empty() && has_all_used(plan, sources))
    return plan.because("no started workspace uses the git configuration");
  plan.because("what the git configuration was made from has gone");
  for (const auto& [source, fact] : generated) plan.remove(*source, fact);
  if (generated.empty()) plan.forget_requests();
}

Wants wants(const View& view) { return {.topics = {git_topic(view.key.ns())}, .tally = true, .all_declared = true}; }

}  // namespace

const ActorKind& git_actor() {
  static const ActorKind actor{.name = actor_name,
                               .on_demand = true,
                               .tally_delay = 10ms,  // A start waits for it.
                               .wants = wants,
                               .decide = decide};
  return actor;
}

void want_git(const View& view, const GitUse& use, Wants& wants) {
  wants.asks.push_back(git_key(view));
  wants.topics.push_back(warning_topic(view, view.key.name()));
  if (use.waits) wants.topics.push_back(ready_topic(view, view.key.name()));
}

void use_git(const View& view, Plan& plan, const GitUse& use) {
  Members counters{{fmt::format("{}{}", use_counter, view.key.name()), 1}};
  if (use.waits) counters.emplace(fmt::format("{}{}", wait_counter, view.key.name()), 1);
  if (use.holds) counters.emplace(hold_counter, 1);
  plan.use(git_key(view), counters);
}

GitReport git_report(const View& view) {
  const Json answer = view.answer_of(git_key(view));
  GitReport report{.ready = view.told(ready_topic(view, view.key.name())).boolean(),
                   .problem = answer["problem"].string(),
                   .refused = answer["refused"].boolean()};
  if (!report.problem.empty())
    report.warnings.push_back(fmt::format("{}is out of date. {}", warning_start, report.problem));
  if (const Json differences = view.told(warning_topic(view, view.key.name())))
    report.warnings.push_back(
        fmt::format("{}is the whole namespace's, and comes {}", warning_start, differences.str()));
  // Just after a restart nothing is known yet, and the status must not change and change back.
  const Json published = answer["undecided"] ? view.object().get("status.conditions") : Json();
  for (const Json& condition : published.items()) {
    if (condition["message"].str().starts_with(warning_start)) report.warnings.push_back(condition["message"].string());
  }
  return report;
}

}  // namespace reckon::devworkspace
