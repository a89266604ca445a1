#include "actors/devworkspace_access/access.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "actors/common/absence.hpp"
#include "actors/common/plan.hpp"
#include "actors/devworkspace_access/shared_role.hpp"
#include "actors/devworkspace_routing/sources.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

using Names = std::set<std::string, std::less<>>;

constexpr std::string_view actor_name = "DevWorkspaceAccess";
// A workspace's counters: "staying", "bind ACCOUNT" and "leave UID ACCOUNT".
constexpr std::string_view staying_counter = "staying";
constexpr std::string_view bind_prefix = "bind ";
constexpr std::string_view leave_prefix = "leave ";

Key access_key(const View& view) { return {actor_name, view.key.ns(), "shared"}; }

std::string granted_topic(std::string_view ns, std::string_view account) {
  return fmt::format("granted:{}/{}", ns, account);
}

// By workspace, not by account: several may share one, and each must wait until its own leaving has been seen.
std::string released_topic(std::string_view uid) { return fmt::format("released:{}", uid); }

struct Declarations {
  bool any_staying = false;
  Names wanted;                                // Accounts.
  std::map<std::string, std::string> leaving;  // Accounts, by their workspace's uid.
  Names unwanted;                              // Those of them that nobody else wants.
};

// Until all have spoken, an account or the Role may have a user that is still unheard, so nobody counts as leaving.
Declarations read_declarations(const View& view) {
  Declarations all{.any_staying = view.tally()[staying_counter].integer() > 0};
  for (const auto& [counter, count] : view.tally().members()) {
    if (counter.starts_with(bind_prefix)) all.wanted.emplace(counter.substr(bind_prefix.size()));
    if (!counter.starts_with(leave_prefix) || !view.all_declared()) continue;
    const std::string_view rest = counter.substr(leave_prefix.size());
    all.leaving.emplace(rest.substr(0, rest.find(' ')), rest.substr(rest.find(' ') + 1));
  }
  for (const auto& [uid, account] : all.leaving) {
    if (!all.wanted.contains(account)) all.unwanted.insert(account);
  }
  return all;
}

class Keeper {
 public:
  Keeper(const View& view, Plan& plan)
      : view_(view),
        plan_(plan),
        declared_(read_declarations(view)),
        bindings_(access::shared_bindings(view.key.ns(), is_openshift(view))) {}

  void run() {
    plan_.answer(Json::object());
    tell_granted();
    const bool is_last = !declared_.leaving.empty() && !declared_.any_staying;
    bool all_known = true;
    for (const Child& binding : bindings_) all_known = is_accounted_for(binding) && all_known;
    if ((is_last ? remove_all() : keep_all()) && all_known) tell_released();
    if (!problem_.empty()) plan_.answer(Json::object({{"problem", problem_}}));
    plan_.because(is_last
                      ? "the namespace's last DevWorkspace is going"
                      : fmt::format("of the namespace's ServiceAccounts, {} need the shared Role and {} no longer do",
                                    declared_.wanted.size(), declared_.unwanted.size()));
  }

 private:
  // One that has lost its label is in no watch, and is known only from the read that follows a refused create.
  Fact find(const Child& child) const {
    const Source& source = *child.kind->source;
    if (Fact watched = view_.observed(source, view_.key.ns(), child.name)) return watched;
    const auto read = std::find_if(view_.outcomes.begin(), view_.outcomes.end(), [&](const Fact& fact) {
      return fact->type == RecordType::answer && fact->topic == source.id && fact->object.name() == child.name;
    });
    return read != view_.outcomes.end() ? *read : nullptr;
  }

  // A binding that has left the watch may only have lost its label, and still name an account that is leaving.
  bool is_accounted_for(const Child& binding) {
    const Source& source = *binding.kind->source;
    const bool found = find(binding) != nullptr;
    if (!found && plan_.recall(binding.name)) {
      if (declared_.leaving.empty()) return true;
      if (!is_surely_absent(view_, plan_, source, {source.resource.kind, view_.key.ns(), binding.name})) return false;
    }
    plan_.remember(binding.name, found ? Json(true) : Json());
    return true;
  }

  Items subjects_of(const Child& binding) const {
    const Fact live = find(binding);
    return live && live->body["roleRef"] == binding.object["roleRef"] ? live->body["subjects"].to_items() : Items();
  }

  std::string_view account_of(const Json& subject) const {
    return subject["kind"] == "ServiceAccount" && subject["namespace"].str() == view_.key.ns() ? subject["name"].str()
                                                                                               : "";
  }

  // From the live bindings alone, so that after a restart a running workspace hears it before it has declared.
  void tell_granted() {
    std::map<std::string, std::set<const Child*>> bound;
    for (const Child& binding : bindings_) {
      for (const Json& subject : subjects_of(binding)) bound[std::string(account_of(subject))].insert(&binding);
    }
    for (const auto& [account, bindings] : bound) {
      if (!account.empty() && bindings.size() == bindings_.size())
        plan_.tell(granted_topic(view_.key.ns(), account), true);
    }
  }

  void tell_released() {
    for (const auto& [uid, account] : declared_.leaving) plan_.tell(released_topic(uid), true);
  }

  void note(std::string problem) {
    if (problem_.empty()) problem_ = std::move(problem);
  }

  // Returns whether all is gone.
  bool remove_all() {
    std::vector<Child> children = bindings_;
    children.push_back(access::shared_role());
    bool gone = true;
    for (const Child& child : children) {
      const Fact live = find(child);
      if (!live || controller_of(live->body) || is_terminating(live->body)) continue;
      note(plan_.remove(*child.kind->source, live));
      gone = false;
    }
    return gone;
  }

  // Returns whether no unwanted account is bound.
  bool keep_all() {
    bool has_role = false;
    if (!declared_.wanted.empty()) {
      const ChildState role = plan_.ensure(access::shared_role());
      has_role = !role.live.is_null();
      note(role.problem);
    }
    bool clean = true;
    for (const Child& binding : bindings_) {
      Items subjects = subjects_of(binding);
      const auto is_unwanted = [&](const Json& subject) { return declared_.unwanted.contains(account_of(subject)); };
      const bool shrinks = std::erase_if(subjects, is_unwanted) > 0;
      clean = clean && !shrinks;
      // The server refuses to bind a Role that does not exist.
      if (has_role || shrinks) keep(binding, std::move(subjects));
    }
    return clean;
  }

  void keep(Child binding, Items subjects) {
    Names missing = declared_.wanted;
    for (const Json& subject : subjects) missing.erase(std::string(account_of(subject)));
    for (const std::string& account : missing)
      subjects.push_back(Json::object({{"kind", "ServiceAccount"}, {"name", account}, {"namespace", view_.key.ns()}}));
    binding.object = binding.object.with("subjects", Json(subjects).unless_empty());
    note(plan_.ensure(binding).problem);
    plan_.remember(binding.name, true);  // It may be made, and lose its label, before any decision has seen it.
  }

  const View& view_;
  Plan& plan_;
  Declarations declared_;
  std::vector<Child> bindings_;
  std::string problem_;
};

Wants wants(const View& view) {
  return {.topics = {access::shared_topic(view.key.ns()), openshift_topic()}, .tally = true, .all_declared = true};
}

}  // namespace

const ActorKind& access_actor() {
  static const ActorKind actor{.name = actor_name,
                               .on_demand = true,
                               .tally_delay = 10ms,  // A start waits for it.
                               .wants = wants,
                               .decide = [](const View& view, Plan& plan) { Keeper(view, plan).run(); }};
  return actor;
}

std::vector<const Source*> access_sources() { return {&access::role_source(), &access::binding_source()}; }

void want_access(const View& view, std::string_view account, Wants& wants) {
  wants.asks.push_back(access_key(view));
  wants.topics.push_back(is_terminating(view.object()) ? released_topic(object_uid(view.object()))
                                                       : granted_topic(view.key.ns(), account));
}

void declare_access(const View& view, Plan& plan, std::string_view account) {
  Members counters;
  if (!is_terminating(view.object())) {
    counters.emplace(staying_counter, 1);
    if (!account.empty()) counters.emplace(fmt::format("{}{}", bind_prefix, account), 1);
  } else if (!account.empty()) {
    counters.emplace(fmt::format("{}{} {}", leave_prefix, object_uid(view.object()), account), 1);
  }
  if (!counters.empty()) plan.use(access_key(view), counters);
}

Access access_of(const View& view, std::string_view account) {
  return {.granted = view.told(granted_topic(view.key.ns(), account)).boolean(),
          .released = view.told(released_topic(object_uid(view.object()))).boolean(),
          .problem = view.answer_of(access_key(view))["problem"].string()};
}

}  // namespace reckon::devworkspace
