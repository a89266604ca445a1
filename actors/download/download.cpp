#include "actors/download/download.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/automount/gitconfig.hpp"
#include "actors/common/names.hpp"
#include "actors/common/refusal.hpp"
#include "actors/devfile/flatten/document.hpp"
#include "actors/devfile/flatten/references.hpp"
#include "actors/operator_config/operator_config.hpp"
#include "events/digest.hpp"
#include "events/label_syntax.hpp"
#include "events/lookup.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view kind = "Download";
constexpr std::string_view slot = "download";
constexpr std::string_view link_local_flag = "allow-link-local-downloads";
constexpr std::string_view url_prefix = "url:";  // Of a counter that spells out a URL with a login.

constexpr std::int64_t timeout_ms = 10'000;
constexpr std::int64_t max_bytes = std::int64_t{1024} * 1024;
constexpr std::int64_t max_redirects = 10;

constexpr Duration shared_for = 5s;
// A failure that may pass is told only after this many tries, a second apart.
constexpr std::int64_t quick_tries = 3;
constexpr Duration first_long_wait = 15s;
constexpr Duration longest_wait = 5min;

// The message on this topic is {devfile, fetchedAt} of the last success, and {failures, retryAt, problem, failedAt} of
// the failures since.
std::string state_topic(const Key& download) { return "downloaded:" + download.text(); }

// The counter by which an asker says that this state is too old for it.
std::string outdated(const Json& state) {
  return fmt::format("outdated:{}", state["failedAt"].or_else(state["fetchedAt"]).integer());
}

bool has_login(std::string_view url) { return without_login(url, "") != without_login(url); }

// Empty if it has a login, and no asker has told it yet. A key's name has no slash, and a Reference's URL has no bar.
std::string url_of(const View& view) {
  std::string url(view.key.name());
  std::replace(url.begin(), url.end(), '|', '/');
  if (!has_login(url)) return url;
  const Json tally = view.tally();
  for (const auto& [counter, count] : tally.members()) {
    if (counter.starts_with(url_prefix)) return std::string(counter.substr(url_prefix.size()));
  }
  return {};
}

// The key's namespace is "NAMESPACE.NAME" of the ConfigMap.
std::optional<Effect> authorities_lookup(const Key& download) {
  const std::string_view place = download.ns();
  if (place.empty()) return std::nullopt;
  const std::size_t dot = place.find('.');
  return lookup_of(Json::object({{"version", "v1"},
                                 {"resource", "configmaps"},
                                 {"namespace", place.substr(0, dot)},
                                 {"name", place.substr(dot + 1)}}));
}

Json after_failure(const Json& state, std::string_view problem, bool may_pass, Instant now) {
  const std::int64_t failures = state["failures"].integer() + 1;
  const Json counted = state.with("failures", failures);
  if (may_pass && failures < quick_tries && !state["problem"]) return counted.with("retryAt", unix_micros(now + 1s));
  const Duration wait = first_long_wait * (1 << std::clamp<std::int64_t>(failures - quick_tries, 0, 5));
  return counted.with("retryAt", unix_micros(now + std::min(wait, longest_wait)))
      .with("problem", abridged(problem, 400))
      .with("failedAt", unix_micros(now));
}

Json after_fetch(const Json& state, const Outcome& outcome, std::string_view hint, Instant now) {
  if (outcome.code == 200) {
    const Import read = read_document(outcome.result["output"].str());
    if (!read.devfile) return after_failure(state, read.problem, false, now);
    return Json::object({{"devfile", read.devfile}, {"fetchedAt", unix_micros(now)}});
  }
  if (outcome.code >= 100) {
    const bool may_pass = outcome.code >= 500 || outcome.code == 408 || outcome.code == 429;
    return after_failure(state, fmt::format("the server answers {}", outcome.code), may_pass, now);
  }
  if (outcome.reason.empty()) return state;  // A restart cut it short.
  return after_failure(state, outcome.message + std::string(hint), outcome.reason != "Refused", now);
}

void fetch(const View& view, Plan& plan, const Json& authorities) {
  Items texts;
  for (const auto& [name, text] : authorities.members()) texts.push_back(text);
  const Json rules = Json::object({{"maxBytes", max_bytes},
                                   {"maxRedirects", max_redirects},
                                   {"linkLocal", view.setting(link_local_flag).boolean()},
                                   {"proxy", global_config(view).get("routing.proxyConfig")},
                                   {"authorities", Json(texts).unless_empty()}});
  plan.probe({.slot = std::string(slot),
              .verb = Verb::fetch,
              .target = view.key,
              .body = Json::object({{"url", url_of(view)}, {"timeoutMs", timeout_ms}, {"download", rules}})});
  plan.because("a workspace imports it");
}

bool is_due(const View& view, Plan& plan, const Json& state) {
  const bool is_asked_again = view.tally()[outdated(state)].integer() > 0;
  if (!state["retryAt"]) return !state["devfile"] || is_asked_again;
  const Instant retry = from_unix_micros(state["retryAt"].integer());
  if (retry <= view.now || retry > view.now + longest_wait || (state["problem"] && is_asked_again)) return true;
  plan.wake_by(retry);
  return false;
}

void decide(const View& view, Plan& plan) {
  plan.answer(Json::object());
  Json state = view.told(state_topic(view.key));
  if (const std::optional<Result> result = view.result(slot))
    state = after_fetch(state, result->outcome, plan.recall("hint").str(), view.now);

  const std::optional<Effect> lookup = authorities_lookup(view.key);
  const std::optional<Result> found = lookup ? view.result(lookup->slot) : std::nullopt;
  const bool is_answered = found && (found->outcome.ok() || found->outcome.is_absence() || is_refusal(found->outcome));
  if (found && !is_answered) state = after_failure(state, "the trusted certificates cannot be read", true, view.now);
  if (state) plan.tell(state_topic(view.key), state);

  plan.because(
      state["problem"].or_else(state["devfile"] ? "it has been downloaded" : "it is being downloaded").string());
  if (url_of(view).empty()) return;
  if (is_answered) {
    // As in upstream, the system's authorities still count.
    const bool has_them = found->outcome.ok();
    plan.remember("hint", has_them ? Json() : "; the ConfigMap in tlsCertificateConfigmapRef is missing or forbidden");
    fetch(view, plan, found->outcome.result["data"]);
  } else if (!view.is_open(slot) && is_due(view, plan, state)) {
    lookup ? plan.probe(*lookup) : fetch(view, plan, {});
  }
}

Wants wants(const View& view) {
  return {.topics = {state_topic(view.key)}, .asks = {global_config_key(view)}, .tally = true};
}

}  // namespace

const ActorKind& download_actor() {
  static const ActorKind actor{.name = kind, .on_demand = true, .wants = wants, .decide = decide};
  return actor;
}

Setting link_local_setting() {
  return {.name = link_local_flag,
          .fallback = false,
          .help = "Let devfiles import from link-local addresses, where clouds serve a node's credentials"};
}

Key download_key(std::string_view url, const Json& config) {
  const Json authorities = config.get("routing.tlsCertificateConfigmapRef");
  const std::string_view ns = authorities["namespace"].str();
  const std::string_view name = authorities["name"].str();
  std::string spelled = has_login(url) ? without_login(url, sha256_hex(url).substr(0, 32)) : std::string(url);
  std::replace(spelled.begin(), spelled.end(), '/', '|');
  // A lookup is journaled whole, and a namespace's gitconfig may quote a Secret.
  const bool is_usable = is_dns_label(ns) && is_dns_subdomain(name) && name != gitconfig_name;
  return {kind, is_usable ? fmt::format("{}.{}", ns, name) : "", spelled};
}

void want_download(const Key& download, Wants& wants) {
  wants.asks.push_back(download);
  wants.topics.push_back(state_topic(download));
}

Json last_download(const View& view, const Key& download) { return view.told(state_topic(download))["devfile"]; }

Import fresh_download(const View& view, Plan& plan, std::string_view url, const Json& config, Instant needed_since) {
  const Key download = download_key(url, config);
  const Json state = view.told(state_topic(download));
  const auto is_recent = [&](const Json& time) {
    return time && from_unix_micros(time.integer()) >= needed_since - shared_for;
  };
  Import import;
  Members counters;
  if (is_recent(state["fetchedAt"])) {
    import.devfile = state["devfile"];
  } else if (is_recent(state["failedAt"])) {
    import.problem = state["problem"].string();
  } else if (state["fetchedAt"] || state["failedAt"]) {
    counters.emplace(outdated(state), 1);
  }
  if (has_login(url)) counters.emplace(fmt::format("{}{}", url_prefix, url), 1);
  if (!counters.empty()) plan.use(download, counters);
  return import;
}

}  // namespace reckon::devworkspace
