#include "actors/devworkspace_access/access.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "actors/common/absence.hpp"
#include "actors/common/plan.hpp"
#include "actors/devworkspace_access/shared_role.hpp"
#include "actors/devworkspace_admission/clearance.hpp"
#include "actors/devworkspace_routing/sources.hpp"
#include "events/label_syntax.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

using Names = std::set<std::string, std::less<>>;

constexpr std::string_view actor_name = "DevWorkspaceAccess";
// A workspace's counters: "staying", "bind ACCOUNT", "use SCC ACCOUNT" and "leave UID ACCOUNT".
constexpr std::string_view staying_counter = "staying";
constexpr std::string_view bind_prefix = "bind ";
constexpr std::string_view scc_prefix = "use ";
constexpr std::string_view leave_prefix = "leave ";

Key access_key(const View& view) { return {actor_name, view.key.ns(), "shared"}; }

// Throughout, the empty SCC stands for the default grant. The message on this topic has, by SCC, `true` or why it
// cannot be granted. One topic serves for all, since a workspace learns of an imported SCC only while it decides.
std::string granted_topic(std::string_view ns, std::string_view account) {
  return fmt::format("granted:{}/{}", ns, account);
}

// By workspace, not by account: several may share one, and each must wait until its own leaving has been seen.
std::string released_topic(std::string_view uid) { return fmt::format("released:{}", uid); }

struct Declarations {
  bool any_staying = false;
  std::map<std::string, Names> wanted{{"", {}}};  // Accounts, by SCC.
  std::map<std::string, std::string> leaving;     // Accounts, by their workspace's uid.
};

std::pair<std::string, std::string> words_in(std::string_view text) {
  return {std::string(text.substr(0, text.find(' '))), std::string(text.substr(text.find(' ') + 1))};
}

// Until all have spoken, an account or a Role may have a user that is still unheard, so nobody counts as leaving.
Declarations read_declarations(const View& view) {
  Declarations all{.any_staying = view.tally()[staying_counter].integer() > 0};
  for (const auto& [counter, count] : view.tally().members()) {
    if (counter.starts_with(bind_prefix)) {
      all.wanted[""].emplace(counter.substr(bind_prefix.size()));
    } else if (counter.starts_with(scc_prefix)) {
      const auto [scc, account] = words_in(counter.substr(scc_prefix.size()));
      all.wanted[scc].insert(account);
    } else if (counter.starts_with(leave_prefix) && view.all_declared()) {
      all.leaving.insert(words_in(counter.substr(leave_prefix.size())));
    }
  }
  return all;
}

// A workspace that leaves may no longer know which SCC it had, so every grant that exists is looked after.
void add_existing_grants(const View& view, Declarations& declared) {
  for (const Fact& fact : view.facts) {
    if (fact->type == RecordType::observation)
      declared.wanted[std::string(access::scc_granted_by(fact->object.name()))];
  }
  for (const auto& [binding, known] : view.memo["own"].members())
    declared.wanted[std::string(access::scc_granted_by(binding))];
}

// Keeps one grant.
class Keeper {
 public:
  Keeper(const View& view, Plan& plan, const Declarations& declared, const std::string& scc)
      : view_(view),
        plan_(plan),
        declared_(declared),
        scc_(scc),
        wanted_(declared.wanted.at(scc)),
        grant_(scc.empty() ? access::default_grant(view.key.ns(), is_openshift(view)) : access::scc_grant(scc)) {
    for (const auto& [uid, account] : declared.leaving) {
      if (!wanted_.contains(account)) unwanted_.insert(account);
    }
  }

  // The accounts that every binding of the grant names.
  Names granted() const {
    std::map<std::string, std::set<const Child*>> bound;
    for (const Child& binding : grant_.bindings) {
      for (const Json& subject : subjects_of(binding)) bound[std::string(account_of(subject))].insert(&binding);
    }
    Names accounts;
    for (const auto& [account, bindings] : bound) {
      if (!account.empty() && bindings.size() == grant_.bindings.size()) accounts.insert(account);
    }
    return accounts;
  }

  // Returns whether it has let go of all that leave.
  bool run() {
    bool all_known = true;
    for (const Child& binding : grant_.bindings) all_known = is_accounted_for(binding) && all_known;
    const bool is_last = !declared_.leaving.empty() && (!declared_.any_staying || (all_known && is_deserted_scc()));
    return (is_last ? remove_all() : keep_all()) && all_known;
  }

  const std::string& problem() const { return problem_; }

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
  // A workspace that stays keeps an SCC that it once got, also while admission cannot vouch for it.
  bool is_deserted_scc() const {
    if (scc_.empty() || !wanted_.empty()) return false;
    const Items subjects = subjects_of(grant_.bindings.front());
    return std::none_of(subjects.begin(), subjects.end(), [&](const Json& subject) {
      return declared_.wanted.at("").contains(account_of(subject)) && !unwanted_.contains(account_of(subject));
    });
  }

  void note(std::string problem) {
    if (problem_.empty()) problem_ = std::move(problem);
  }

  // Each returns whether that is gone.
  bool remove(const Child& child) {
    const Fact live = find(child);
    if (!live || controller_of(live->body) || is_terminating(live->body)) return true;
    note(plan_.remove(*child.kind->source, live));
    return false;
  }

  bool remove_all() {
    bool gone = true;
    for (const Child& binding : grant_.bindings) gone = remove(binding) && gone;
    return remove(grant_.role) && gone;
  }

  // Returns whether no unwanted account is bound.
  bool keep_all() {
    bool has_role = false;
    if (!wanted_.empty()) {
      const ChildState role = plan_.ensure(grant_.role);
      has_role = !role.live.is_null();
      note(role.problem);
    }
    bool clean = true;
    for (const Child& binding : grant_.bindings) {
      Items subjects = subjects_of(binding);
      const auto is_unwanted = [&](const Json& subject) { return unwanted_.contains(account_of(subject)); };
      const bool shrinks = std::erase_if(subjects, is_unwanted) > 0;
      clean = clean && !shrinks;
      // The server refuses to bind a Role that does not exist.
      if (has_role || shrinks) keep(binding, std::move(subjects));
    }
    return clean;
  }

  void keep(Child binding, Items subjects) {
    Names missing = wanted_;
    for (const Json& subject : subjects) missing.erase(std::string(account_of(subject)));
    for (const std::string& account : missing) subjects.push_back(access::account_subject(view_.key.ns(), account));
    binding.object = binding.object.with("subjects", Json(subjects).unless_empty());
    note(plan_.ensure(binding).problem);
    plan_.remember(binding.name, true);  // It may be made, and lose its label, before any decision has seen it.
  }

  const View& view_;
  Plan& plan_;
  const Declarations& declared_;
  std::string scc_;
  const Names& wanted_;
  Names unwanted_;  // The accounts that leave, and that nobody else wants.
  access::Grant grant_;
  std::string problem_;
};

void decide(const View& view, Plan& plan) {
  plan.answer(Json::object());
  Declarations declared = read_declarations(view);
  add_existing_grants(view, declared);
  bool released = true;
  std::map<std::string, Members> grants;  // By account.
  for (const auto& [scc, accounts] : declared.wanted) {
    Keeper keeper(view, plan, declared, scc);
    for (const std::string& account : keeper.granted()) grants[account].emplace(scc, true);
    const bool has_let_go = keeper.run();
    released = released && has_let_go;
    if (keeper.problem().empty()) continue;
    if (scc.empty() || !has_let_go) plan.answer(Json::object({{"problem", keeper.problem()}}));
    if (scc.empty()) continue;
    for (const std::string& account : accounts) grants[account].emplace(scc, keeper.problem());
  }
  for (const auto& [account, told] : grants) plan.tell(granted_topic(view.key.ns(), account), told);
  for (const auto& [uid, account] : declared.leaving) {
    if (released) plan.tell(released_topic(uid), true);
  }
  plan.because(!declared.leaving.empty() && !declared.any_staying
                   ? "the namespace's last DevWorkspace is going"
                   : fmt::format("of the namespace's ServiceAccounts, {} need the shared Role and {} are leaving",
                                 declared.wanted.at("").size(), declared.leaving.size()));
}

// Admission lets an administrator ask for any text, but only a name can be granted.
std::string scc_of(const View& view) {
  std::string scc = cleared_scc(view);
  return is_dns_subdomain(scc) ? scc : "";
}

Wants wants(const View& view) {
  return {.topics = {access::shared_topic(view.key.ns()), openshift_topic()}, .tally = true, .all_declared = true};
}

}  // namespace

const ActorKind& access_actor() {
  static const ActorKind actor{.name = actor_name,
                               .on_demand = true,
                               .tally_delay = 10ms,  // A start waits for it.
                               .wants = wants,
                               .decide = decide};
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
    if (const std::string scc = scc_of(view); !account.empty() && !scc.empty())
      counters.emplace(fmt::format("{}{} {}", scc_prefix, scc, account), 1);
  } else if (!account.empty()) {
    counters.emplace(fmt::format("{}{} {}", leave_prefix, object_uid(view.object()), account), 1);
  }
  if (!counters.empty()) plan.use(access_key(view), counters);
}

Access access_of(const View& view, std::string_view account) {
  const std::string scc = scc_of(view);
  const Json grants = view.told(granted_topic(view.key.ns(), account));
  const Json own_problem = grants[scc].is_string() ? grants[scc] : Json();
  return {.granted = grants[""].boolean() && grants[scc].boolean(),
          .released = view.told(released_topic(object_uid(view.object()))).boolean(),
          .problem = own_problem.or_else(view.answer_of(access_key(view))["problem"]).string()};
}

}  // namespace reckon::devworkspace
