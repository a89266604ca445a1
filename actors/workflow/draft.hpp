// A Workflow's next status, while one decision works it out.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "actors/common/names.hpp"
#include "actors/common/plan.hpp"
#include "actors/workflow/system.hpp"

namespace reckon::workflow {

// The Hardware that a Workflow names, if it wants that and it exists.
inline Json hardware_of(const View& view) {
  const Json name = view.object().get("spec.hardwareRef");
  const Fact fact = view.observed(sources().hardware, view.key.ns(), name.str());
  return fact ? fact->body : Json();
}

inline std::string missing_hardware(const View& view) {
  const std::string name = view.object().get("spec.hardwareRef").string();
  return name.empty() ? "The boot options need a hardwareRef" : "The Hardware " + name + " does not exist";
}

struct Condition {
  std::string_view type;
  bool holds = true;
  std::string_view reason = "Error";
};

struct Draft {
  const View& view;
  Plan& plan;
  Json spec;
  Json status;
  Duration hold{};  // For which that status is held back.

  void set(std::string_view path, const Json& value) { status = status.with_path(path, value); }

  // A condition that already says so keeps its time.
  void report(const Condition& condition, std::string_view message) {
    const Json fresh = Json::object({{"type", condition.type},
                                     {"status", condition.holds ? "True" : "False"},
                                     {"reason", condition.reason},
                                     {"message", abridged(message)}});
    Items all = status["conditions"].to_items();
    auto place = std::find_if(all.begin(), all.end(), [&](const Json& one) { return one["type"] == fresh["type"]; });
    if (place == all.end()) place = all.emplace(all.end());
    if (place->with("time", {}) != fresh) *place = fresh.with("time", format_time(view.now));
    set("conditions", all);
    plan.because(abridged(message));
  }

  void retract(std::string_view type) {
    Items all = status["conditions"].to_items();
    if (std::erase_if(all, [&](const Json& one) { return one["type"].str() == type; }) > 0) set("conditions", all);
  }

  void fail(const Condition& condition, std::string_view message) {
    set("state", "FAILED");
    report(condition, message);
  }
};

}  // namespace reckon::workflow
