#include "actors/workspace_kind/admission_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/validation.hpp"

namespace reckon {
namespace {

constexpr std::string_view probe_path = "spec.podTemplate.activityProbe";
constexpr std::size_t max_shebang_bytes = 255;  // What Linux reads of a script's first line.
constexpr std::int64_t default_probe_interval_seconds = 3600;

void check_selectors(const Json& match, const std::string& path, Verdict& verdict) {
  for (const char* subject : {"matchNamespace", "matchImageConfig", "matchPodConfig"}) {
    check_label_selector(match[subject]["selector"], fmt::format("{}.{}.selector", path, subject), verdict);
  }
}

void check_filter_rule(const Json& rule, const std::string& path, Verdict& verdict) {
  const Json effect = rule["effect"];
  if (!effect.get("ui.hide").boolean() && !effect.get("api.hide").boolean() && !effect.get("api.deny").boolean()) {
    refuse(verdict, path + ".effect", "the rule does nothing: switch on ui.hide, api.hide or api.deny");
  }
  std::size_t index = 0;
  for (const Json& match : rule["match"].items()) {
    const std::string match_path = subscript(path + ".match", index++);
    for (const char* subject : {"matchImageConfig", "matchPodConfig"}) {
      if (!match[subject] || rule["scope"].str() != "WORKSPACE_KIND") continue;
      refuse(verdict, match_path + "." + subject, "a rule with the scope WORKSPACE_KIND can match only namespaces");
    }
    check_selectors(match, match_path, verdict);
  }
}

// What is wrong with a script's first line, or nothing.
std::string shebang_fault(std::string_view script) {
  const std::string_view line = script.substr(0, script.find_first_of("\r\n"));
  const std::size_t interpreter = line.find_first_not_of(" \t", 2);
  if (!line.starts_with("#!") || interpreter == std::string_view::npos) {
    return "the first line must be #! and an interpreter, such as #!/bin/sh";
  }
  if (line.find_first_of(" \t", interpreter) == line.size() - 1) {
    return "the blank after the interpreter must be followed by an argument";
  }
  if (line.size() <= max_shebang_bytes) return {};
  return fmt::format("the first line has {} bytes, and Linux reads only {}", line.size(), max_shebang_bytes);
}

// A rule that says `false` takes part too: it exempts what it matches.
bool decides_pausing(const Json& rule) { return !rule.get("effect.pauseWorkspace").is_null(); }
bool pauses(const Json& rule) { return rule.get("effect.pauseWorkspace").boolean(); }
bool matches_all(const Json& rule) { return !rule.get("match.matchNamespace") && !rule.get("match.matchPodConfig"); }

void check_rule_order(const Items& rules, Verdict& verdict) {
  std::size_t remaining = std::count_if(rules.begin(), rules.end(), decides_pausing);
  bool caught_all = false;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (!decides_pausing(rules[i])) continue;
    --remaining;
    if (!matches_all(rules[i])) continue;
    const std::string path = subscript("spec.activityRules", i) + ".match";
    if (caught_all) refuse(verdict, path, "an earlier rule already matches every Workspace");
    if (remaining > 0) refuse(verdict, path, "this rule matches every Workspace, so those after it would never apply");
    caught_all = true;
  }
}

}  // namespace

void check_filter_rules(const Json& kind, Verdict& verdict) {
  std::size_t index = 0;
  for (const Json& rule : kind.get("spec.filterRules").items()) {
    check_filter_rule(rule, subscript("spec.filterRules", index++), verdict);
  }
}

void check_activity_probe(const Json& kind, Verdict& verdict) {
  const Json probe = kind.get(probe_path);
  if (const Json exec = probe["podExec"]) {
    const std::string fault = shebang_fault(exec["script"].str());
    if (!fault.empty()) refuse(verdict, fmt::format("{}.podExec.script", probe_path), fault);
  }
  const std::string_view port = probe.get("jupyter.portId").str();
  if (probe["jupyter"] && !kind.get("spec.podTemplate.ports").find("id", port)) {
    refuse(verdict, fmt::format("{}.jupyter.portId", probe_path), "spec.podTemplate.ports has no port " + cite(port));
  }
}

void check_activity_rules(const Json& kind, Verdict& verdict) {
  const Items rules = kind.get("spec.activityRules").to_items();
  const Json probe = kind.get(probe_path);
  const std::int64_t interval = probe["probeIntervalSeconds"].integer(default_probe_interval_seconds);
  for (std::size_t i = 0; i < rules.size(); ++i) {
    const std::string path = subscript("spec.activityRules", i);
    check_selectors(rules[i]["match"], path + ".match", verdict);
    const std::int64_t idle = rules[i].get("config.secondsSinceActive").integer();
    if (!pauses(rules[i]) || idle / 2 >= interval) continue;
    verdict.warnings.push_back(
        fmt::format("{}.config.secondsSinceActive is {}, which is under two probe intervals of {} seconds: "
                    "a Workspace could be paused before its activity is seen",
                    path, idle, interval));
  }
  check_rule_order(rules, verdict);
  if (!probe && std::any_of(rules.begin(), rules.end(), pauses)) {
    refuse(verdict, std::string(probe_path), "a rule that pauses idle Workspaces needs a probe", required_reason);
  }
}

}  // namespace reckon
