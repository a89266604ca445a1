#include "actors/devworkspace/health.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "actors/common/stamp.hpp"
#include "actors/devworkspace/phase.hpp"
#include "actors/devworkspace/status.hpp"

namespace reckon::devworkspace {
namespace {

constexpr Duration check_interval = 1s;
constexpr std::int64_t check_timeout_ms = 5000;

// The memo's `health` is {url, passed, said, next}; with no URL, the pod has been down since the last check.
constexpr std::string_view memo_key = "health";

// Not every editor has the path, and a gateway may demand a login, by a 4xx or by sending us elsewhere. All of these
// show that something is listening, which a gateway's 5xx does not.
bool shows_life(int code) { return code >= 200 && code < 500; }

Json with_result(const Json& check, const Outcome& outcome, Instant now) {
  if (shows_life(outcome.code)) return Json::object({{"url", check["url"]}, {"passed", true}});
  if (outcome.code == Outcome::unknown && outcome.reason.empty()) return check;  // A restart cut the check short.
  // The client's own words hold timings, which would make each status differ from the last.
  const std::string said = outcome.code >= 100 ? fmt::format("answers {}", outcome.code) : "does not answer";
  return check.with("said", said).with("next", unix_micros(now + check_interval));
}

}  // namespace

std::string health_url(std::string_view main_url) {
  const std::string_view url = main_url.substr(0, main_url.find('#'));
  const std::size_t query = std::min(url.find('?'), url.size());
  std::string base(url.substr(0, query));
  while (base.ends_with('/')) base.pop_back();
  if (base.starts_with("ws://") || base.starts_with("wss://")) base.replace(0, 2, "http");
  return fmt::format("{}/healthz{}", base, url.substr(query));
}

void doubt_health(Plan& plan) { plan.remember(memo_key, Json::object({{"passed", false}})); }

Progress health_phase(Start& start) {
  if (!start.main_url) return Progress::ready();
  const std::string url = health_url(start.main_url.str());
  const Json wanted = digest(url);
  Json check = start.plan.recall(memo_key);
  const bool was_running =
      published_phase(start.workspace) == "Running" && start.workspace.get("status.mainUrl") == start.main_url;
  if (!check && was_running) return Progress::ready();

  const std::string slot = "health/" + wanted.string();
  if (check["url"] != wanted) {
    check = Json::object({{"url", wanted}});
  } else if (const std::optional<Result> result = start.view.result(slot)) {
    check = with_result(check, result->outcome, start.view.now);
  }
  start.plan.remember(memo_key, check);
  if (check["passed"].boolean()) return Progress::ready();

  const Instant next = from_unix_micros(check["next"].integer());
  if (next > start.view.now && next <= start.view.now + check_interval) {
    start.plan.wake_by(next);
  } else {
    start.plan.probe({.slot = slot,
                      .verb = Verb::fetch,
                      .target = start.view.key,
                      .body = Json::object({{"url", url}, {"timeoutMs", check_timeout_ms}, {"external", true}})});
  }
  // Another replica may have seen it pass, and only a failure says otherwise.
  if (was_running && !check["said"]) return Progress::ready();
  return Progress::waiting(
      fmt::format("Waiting for the editor: {} {}", abridged(url), check["said"].or_else("is being checked").str()));
}

}  // namespace reckon::devworkspace
