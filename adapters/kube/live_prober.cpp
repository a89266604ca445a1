#include "adapters/kube/live_prober.hpp"

#include <fmt/core.h>

#include "adapters/kube/download.hpp"
#include "adapters/kube/url.hpp"

namespace reckon {
namespace {

constexpr std::int64_t default_timeout_ms = 30'000;
constexpr std::int64_t max_timeout_ms = 86'400'000;
constexpr int max_redirects = 5;

bool same_server(const Url& from, const std::string& to) {
  const std::optional<Url> target = parse_url(to);
  return target && target->scheme == from.scheme && target->authority() == from.authority();
}

Outcome fetched(const HttpResponse& response) {
  if (!response.error.empty() && !response.oversized) return {.reason = "Failed", .message = response.error};
  return {
      .code = response.code, .retry_after = response.retry_after, .result = Json::object({{"output", response.body}})};
}

}  // namespace

LiveProber::LiveProber(EventLoop& loop, Credentials& credentials, Telemetry& telemetry, std::size_t concurrency)
    : loop_(loop),
      credentials_(credentials),
      telemetry_(telemetry),
      concurrency_(concurrency),
      client_(loop),
      next_start_(loop) {}

LiveProber::~LiveProber() {
  for (const auto& [id, probe] : probes_) loop_.cancel(probe.deadline);
}

void LiveProber::probe(const Effect& effect, std::function<void(Outcome)> done) {
  const ProbeId id = ++last_id_;
  const std::chrono::milliseconds timeout(
      std::clamp<std::int64_t>(effect.body["timeoutMs"].integer(default_timeout_ms), 0, max_timeout_ms));
  const TimerId deadline = loop_.after(timeout, [this, id, timeout] {
    const char* cause = queued_.contains(id) ? "too many other probes were running for it to start" : "no answer";
    finish(id, {.reason = "Timeout", .message = fmt::format("{} within {} s", cause, to_seconds(timeout))});
  });
  probes_.emplace(id, Probe{effect, std::move(done), loop_.now(), deadline});
  queued_.insert(id);
  next_start_.start(0s, [this] { start_queued(); });
}

void LiveProber::start_queued() {
  for (auto next = queued_.begin(); next != queued_.end() && probes_.size() - queued_.size() < concurrency_;) {
    const ProbeId id = *next++;
    const Effect& effect = probes_.at(id).effect;
    const Json rules = effect.body["download"];
    if (rules && 2 * downloading_.size() >= concurrency_) continue;
    queued_.erase(id);
    if (effect.verb == Verb::exec) {
      exec(id, true);
    } else if (rules) {
      downloading_.insert(id);
      download(id, effect.body["url"].string(), rules["maxRedirects"].integer());
    } else {
      fetch(id, effect.body["url"].string(), max_redirects);
    }
  }
}

// A pod is not trusted: it gets no credentials, and cannot send us on to anyone else.
void LiveProber::fetch(ProbeId id, const std::string& url, int redirects_left) {
  const Url server = parse_url(url).value_or(Url());
  if (!server.is_http()) {
    return finish(id, {.reason = "Failed", .message = Json(url).dump() + " is not an http or https URL"});
  }
  // Only the status of an external answer matters, and many clusters' ingresses sign their own certificates.
  const bool external = probes_.at(id).effect.body["external"].boolean();
  const Access access{.base_url = url, .proxy = external ? proxy_from_environment(server) : "", .insecure = external};
  HttpRequest request{.access = std::make_shared<const Access>(access),
                      .body_limit = probe_output_limit,
                      .connection = HttpRequest::Connection::single_use};
  probes_.at(id).fetch =
      client_.start(std::move(request), {}, [this, id, server, redirects_left](const HttpResponse& response) {
        if (redirects_left > 0 && same_server(server, response.redirect)) {
          return fetch(id, response.redirect, redirects_left - 1);
        }
        finish(id, fetched(response));
      });
}

void LiveProber::download(ProbeId id, const std::string& url, std::int64_t redirects_left) {
  const Json rules = probes_.at(id).effect.body["download"];
  if (std::string refusal = download_refusal(rules, url); !refusal.empty())
    return finish(id, {.reason = "Refused", .message = std::move(refusal)});
  probes_.at(id).fetch =
      client_.start(download_request(rules, url), {}, [this, id, rules, redirects_left](const HttpResponse& response) {
        if (redirects_left > 0 && !response.redirect.empty())
          return download(id, response.redirect, redirects_left - 1);
        finish(id, download_outcome(rules, response));
      });
}

void LiveProber::exec(ProbeId id, bool may_retry) {
  credentials_.get([this, id, may_retry](const Credentials::Snapshot& access, const std::string& error) {
    if (!probes_.contains(id)) return;
    if (!access) return finish(id, {.reason = "Failed", .message = error});
    const auto ended = [this, id, may_retry, access](Outcome outcome) {
      telemetry_.requested("GET", outcome.code);
      if (outcome.code != 401 || !may_retry) return finish(id, std::move(outcome));
      credentials_.refused(access);
      exec(id, false);
    };
    Probe& probe = probes_.at(id);
    probe.exec = std::make_unique<PodExec>(loop_, client_, access, probe.effect, ended);
  });
}

void LiveProber::finish(ProbeId id, Outcome outcome) {
  const Probe probe = std::move(probes_.extract(id).mapped());
  queued_.erase(id);
  downloading_.erase(id);
  loop_.cancel(probe.deadline);
  client_.cancel(probe.fetch);
  if (!queued_.empty()) next_start_.start(0s, [this] { start_queued(); });
  outcome.verb = probe.effect.verb;
  outcome.target = probe.effect.target;
  outcome.result =
      outcome.result.with("startedMs", unix_millis(probe.started)).with("endedMs", unix_millis(loop_.now()));
  probe.done(std::move(outcome));
}

}  // namespace reckon
