#include "actors/devworkspace/status.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace reckon::devworkspace {
namespace {

constexpr std::string_view warning_type = "DevWorkspaceWarning";

// Clients show these as the steps of a start. Failures and warnings come before them.
std::ptrdiff_t rank_of(const Json& condition) {
  static constexpr std::array<std::string_view, 9> steps{"Started",
                                                         "DevWorkspaceResolved",
                                                         "StorageReady",
                                                         "RoutingReady",
                                                         "ServiceAccountReady",
                                                         "PullSecretsReady",
                                                         "KubernetesComponentsProvisioned",
                                                         "DeploymentReady",
                                                         "Ready"};
  const auto* found = std::find(steps.begin(), steps.end(), condition["type"].str());
  return found == steps.end() ? -1 : found - steps.begin();
}

}  // namespace

std::optional<Duration> progress_timeout(const Json& config) {
  const std::optional<Duration> timeout = parse_duration(config.get("workspace.progressTimeout").str());
  return timeout && *timeout > 0s ? timeout : std::nullopt;
}

StatusDraft::StatusDraft(const Json& published, std::string_view id, Instant now)
    : status_(published.with("devworkspaceId", id)), before_(published["conditions"]), now_(format_time(now)) {}

Json StatusDraft::timed(const Json& condition, const Json& before) const {
  return condition.with("lastTransitionTime",
                        before["status"] == condition["status"] ? before["lastTransitionTime"].or_else(now_) : now_);
}

void StatusDraft::set(std::string_view type, bool holds, std::string_view message, std::string_view reason) {
  const Json condition = Json::object({{"type", type},
                                       {"status", holds ? "True" : "False"},
                                       {"message", Json(message).unless_empty()},
                                       {"reason", Json(reason).unless_empty()}});
  set_.push_back(timed(condition, before_.find("type", type)));
}

void StatusDraft::warn(std::string_view message) {
  const Json warning = Json::object({{"type", warning_type}, {"status", "True"}, {"message", message}});
  warnings_.push_back(timed(warning, before_.find("message", message)));
}

Items StatusDraft::conditions() const {
  Items all = set_;
  const Json known(set_);
  for (const Json& before : before_.items()) {
    const std::string_view type = before["type"].str();
    if (type != warning_type && !known.find("type", type))
      all.push_back(timed(Json::object({{"type", type}, {"status", "Unknown"}}), before));
  }
  all.insert(all.end(), warnings_.begin(), warnings_.end());
  std::sort(all.begin(), all.end(), [](const Json& a, const Json& b) {
    return std::tuple(rank_of(a), a["message"].str(), a.bytes()) <
           std::tuple(rank_of(b), b["message"].str(), b.bytes());
  });
  return all;
}

Instant StatusDraft::last_transition() const {
  Instant latest{};
  for (const Json& condition : conditions())
    latest = std::max(latest, parse_time(condition["lastTransitionTime"].str()).value_or(Instant()));
  return latest;
}

Json StatusDraft::finish(std::string_view phase, std::string_view message) const {
  const std::size_t count = warnings_.size();
  const std::string text =
      count == 0 ? std::string(message) : fmt::format("{} ({} warning{})", message, count, count == 1 ? "" : "s");
  return status_.with("phase", phase).with("message", text).with("conditions", Json(conditions()).unless_empty());
}

}  // namespace reckon::devworkspace
