#include "adapters/cli/plan_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "actors/common/names.hpp"
#include "adapters/cli/layout.hpp"
#include "replay/naming.hpp"
#include "replay/summary.hpp"
#include "replay/takeover.hpp"

namespace reckon {
namespace {

constexpr std::size_t most_fields = 12;
constexpr std::size_t most_names = 8;

void heading(Console& console, std::string_view text, Style style = Style::strong) {
  console.line();
  console.line(console.paint(text, style));
}

void print_all_clear(Console& console, const Takeover& plan, std::string_view text) {
  if (plan.unfinished.empty()) return heading(console, fmt::format("{}.", text), Style::good);
  heading(console, fmt::format("{}, as far as can be told: more may follow.", text), Style::notice);
}

void print_restarts(Console& console, const Takeover& plan) {
  const std::vector<PlannedWrite>& workloads = plan.workloads;
  const auto restarts = [](const PlannedWrite& write) { return write.impact.restarts; };
  if (std::none_of(workloads.begin(), workloads.end(), restarts))
    return print_all_clear(console, plan, "No running pod would restart");
  heading(console, "Running pods that would restart or stop", Style::bad);
  for (const PlannedWrite& write : workloads) {
    if (!restarts(write)) continue;
    std::vector<std::string> pods;
    pods.reserve(write.impact.pods.size());
    for (const Key& pod : write.impact.pods) pods.push_back(describe(pod));
    if (pods.empty()) pods.push_back("the pods of " + describe(write.target));
    console.line(console.paint(fmt::format("  {}, for {}", listed(pods, pods.size()), describe(write.owner))));
  }
}

void print_writes(Console& console, const std::vector<PlannedWrite>& writes, bool full) {
  Seq decision{};
  for (const PlannedWrite& write : writes) {
    if (std::exchange(decision, write.decision) != write.decision) {
      const std::string reason = write.hidden ? "hidden, since it may hold a Secret's values" : abridged(write.reason);
      console.line(console.paint(fmt::format("  {} (#{}): {}", describe(write.owner), number(decision), reason)));
    }
    const Impact& impact = write.impact;
    const Style style = impact.creates ? Style::good : impact.deletes ? Style::bad : Style::notice;
    console.line(fmt::format("    {} {}{}", console.paint(action_of(write), style),
                             console.paint(describe(write.target)), write.later ? ", in a later step" : ""));
    print_changes(console, impact.changes, 6, full ? impact.changes.size() : most_fields, full);
    if (full && write.object) print_yaml(console, write.object, 6);
    if (!impact.creates && !impact.deletes && impact.changes.empty() && !write.hidden)
      console.line(console.paint("      only in spelling, or in what the server fills in", Style::faint));
  }
}

void print_statuses(Console& console, const Takeover& plan) {
  if (!plan.statuses.empty()) heading(console, "Status writes");
  for (const auto& [kind, count] : plan.statuses) {
    const std::string prefix = kind + ".status.";
    std::vector<std::string> fields;
    for (const auto& [field, times] : plan.status_fields) {
      if (field.starts_with(prefix)) fields.push_back(fmt::format("{} ({})", field.substr(prefix.size()), times));
    }
    console.line(console.paint(fmt::format("  {} of {}: {}", count, kind, listed(fields, fields.size()))));
  }
}

void print_unfinished(Console& console, const Takeover& plan, bool full) {
  if (plan.unfinished.empty()) return;
  heading(console, "More may follow for " + counted(plan.unfinished.size(), "object"), Style::notice);
  std::map<std::string, std::vector<std::string>> by_cause;
  for (const auto& [object, why] : plan.unfinished) by_cause[why].push_back(describe(object));
  for (const auto& [why, objects] : by_cause)
    console.line(console.paint(fmt::format("  {}: {}", listed(objects, full ? objects.size() : most_names), why)));
}

void print(Console& console, const Takeover& plan, bool full) {
  if (plan.role == Takeover::Role::leader) {
    console.line("There is no plan: this is not a shadow's journal, and nothing is withheld as by a standby.");
    return console.line("To get one, use the journal of `reckon run --dry-run`.");
  }
  console.line(fmt::format("What a take-over would change, from a {}'s decisions on {} up to {} (#{})",
                           plan.role == Takeover::Role::shadow ? "shadow" : "standby", counted(plan.objects, "object"),
                           date_and_time(plan.time), number(plan.at)));
  if (plan.has_expired)
    heading(console, "Older records are gone, so quiet objects may be missing. A restart decides on all.", Style::bad);
  if (plan.objects == 0 && plan.unfinished.empty())
    return heading(console, "There is no decision to plan from.", Style::notice);

  if (plan.workloads.empty()) {
    print_all_clear(console, plan, "No workload would change, and no running pod would restart");
  } else {
    print_restarts(console, plan);
    heading(console, counted(plan.workloads.size(), "workload change"));
    print_writes(console, plan.workloads, full);
  }
  if (!plan.others.empty()) heading(console, counted(plan.others.size(), "other change"));
  print_writes(console, plan.others, full);
  print_statuses(console, plan);
  print_unfinished(console, plan, full);
}

}  // namespace

int plan_command(const PlanOptions& options, Console& console) {
  return run_on_source(options.source, console, [&](const Reading& reading) {
    TakeoverScope scope{.ns = options.source.ns};
    if (!options.object.empty()) {
      const Key object = reading.object(options.object);
      scope.owner = owner_of(reading.history, object);
      if (scope.owner.empty()) throw std::invalid_argument("no decision has been about " + describe(object));
    }
    const Takeover plan = plan_takeover(reading.history, scope, [&](std::uint64_t done, std::uint64_t total) {
      console.progress("Planning", done, total);
    });
    options.source.json ? console.json(to_json(plan)) : print(console, plan, options.full);
    return 0;
  });
}

Command describe_plan() {
  const auto options = std::make_shared<PlanOptions>();
  Flag object = object_argument(options->object);
  object.required = false;
  Command command =
      reading_command("plan", "List what a take-over would change, from a dry run or a standby", options->source,
                      {object, {"--full", &options->full, "", "Show every field, and the objects that are created"}},
                      [options](Console& console) { return plan_command(*options, console); });
  command.footer.clear();  // It takes no moment.
  return command;
}

}  // namespace reckon
