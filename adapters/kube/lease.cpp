#include "adapters/kube/lease.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "adapters/kube/log.hpp"
#include "events/digest.hpp"
#include "events/label_syntax.hpp"

namespace reckon {
namespace {

constexpr Resource leases{"coordination.k8s.io/v1", "Lease", "leases"};
constexpr std::chrono::seconds watch_timeout = 5min;
constexpr int release_tries = 3;
constexpr int micro_time_digits = 6;

std::string_view holder_of(const Json& record) { return record.get("spec.holderIdentity").str(); }

// Sets who holds the Lease and for how long, and keeps all else, known to us or not.
Json held_by(const Json& record, std::string_view holder, Duration duration, Instant now) {
  const Json time = format_time(now, micro_time_digits);
  Json spec = record["spec"]
                  .with("holderIdentity", holder)
                  .with("leaseDurationSeconds", std::chrono::ceil<std::chrono::seconds>(duration).count())
                  .with("renewTime", time);
  if (holder != holder_of(record)) {
    const bool takes_over = record["spec"] && !holder.empty();
    spec = spec.with("acquireTime", time)
               .with("leaseTransitions", spec["leaseTransitions"].integer() + (takes_over ? 1 : 0));
  }
  return record.with("spec", spec);
}

Json blank_lease(const LeaseOptions& options) {
  return Json::object({{"apiVersion", leases.api_version},
                       {"kind", leases.kind},
                       {"metadata", Json::object({{"namespace", options.ns}, {"name", options.name}})}});
}

}  // namespace

void LeaseOptions::check() const {
  if (!is_dns_label(ns) || !is_dns_subdomain(name) || identity.empty()) {
    throw std::invalid_argument(
        fmt::format("leader election needs an identity and a valid namespace and name, not {}/{}", ns, name));
  }
  if (retry <= 0s || renew_deadline * 5 <= retry * 6 || lease <= renew_deadline) {
    throw std::invalid_argument("leader election needs lease duration > renew deadline > 1.2 x retry period > 0");
  }
}

Lease::Lease(Loop& loop, Api& api, LeaseOptions options, LeaseCallbacks callbacks)
    : loop_(loop),
      options_(std::move(options)),
      callbacks_(std::move(callbacks)),
      request_(api),
      watch_(api),
      next_step_(loop),
      deadline_(loop) {
  options_.check();
  next_step_.start(0s, [this] { read(); });
}

bool Lease::is_ours(const Json& record) const { return holder_of(record) == options_.identity; }

void Lease::exchange(const Json& record, std::function<void(const Json&, const Status&)> done) {
  ApiRequest request{
      .path = leases.path(options_.ns, options_.name), .timeout = options_.renew_deadline / 2, .urgent = true};
  if (record) {
    const bool exists = !record.get("metadata.resourceVersion").empty();
    request.method = exists ? "PUT" : "POST";
    if (!exists) request.path = leases.path(options_.ns);
    request.content_type = "application/json";
    request.body = record.dump();
  }
  claiming_ = is_ours(record);
  request_.send(std::move(request), [this, done = std::move(done)](const ApiResponse& response) {
    claiming_ = false;
    if (!is_whole_success(response)) return done({}, failure_of(response));
    Json answer;
    try {
      answer = parse_json(response.body);
    } catch (const JsonError& error) {
      return done({}, {.message = error.what()});
    }
    if (answer.get("metadata.resourceVersion").empty()) return done({}, {.message = "it is not a Lease"});
    done(answer, {});
  });
}

void Lease::read() {
  exchange({}, [this](const Json& record, const Status& status) {
    if (!record && status.code != 404) return retry_after_failure("get", status);
    observe(record);
    decide();
  });
}

// A Lease that is deleted stays taken for its term, since its holder may not have noticed.
void Lease::observe(const Json& record) {
  const bool changed = record["spec"] != record_["spec"];
  record_ = record;
  if (!record || !changed) return;
  const std::chrono::seconds stated(static_cast<std::int32_t>(record.get("spec.leaseDurationSeconds").integer()));
  const Duration term = stated > 0s ? stated : options_.lease;
  free_at_ = loop_.uptime() + (holder_of(record).empty() || is_ours(record) ? 0s : term);
}

void Lease::decide() {
  if (holding_ && record_ && !is_ours(record_)) return lose("the Lease has changed hands");
  const Duration remaining = free_at_ - loop_.uptime();
  if (remaining <= 0s) return claim();
  trouble_.reset();
  if (may_watch_ && !watch_.pending()) watch();
  next_step_.start(watch_.pending() ? remaining : std::min(remaining, options_.retry / 2), [this] { read(); });
}

// Takes or renews the Lease. The record's resourceVersion makes this fail if anyone else has written since.
void Lease::claim() {
  if (holding_ && !leading()) return expire();
  next_step_.cancel();
  has_claimed_ = true;
  const std::string_view verb = record_ ? "update" : "create";
  exchange(held_by(record_.or_else(blank_lease(options_)), options_.identity, options_.lease, loop_.now()),
           [this, verb, sent_at = loop_.uptime()](const Json& record, const Status& status) {
             record ? on_claimed(record, sent_at) : on_claim_failed(verb, status);
           });
}

void Lease::on_claimed(const Json& record, Duration sent_at) {
  observe(record);
  trouble_.reset();
  just_conflicted_ = false;
  // Once `leading` has been false it must not turn true again unannounced.
  if (holding_ && !leading()) return expire();
  leading_until_ = sent_at + options_.renew_deadline;
  const Duration now = loop_.uptime();
  if (now >= leading_until_) return read();
  watch_.cancel();
  deadline_.start(leading_until_ - now, [this] { expire(); });
  next_step_.start(sent_at + options_.retry - now, [this] { claim(); });
  if (std::exchange(holding_, true)) return;
  log::info("acquired the Lease", {{"lease", options_.name}, {"identity", options_.identity}});
  callbacks_.on_acquired();
}

void Lease::on_claim_failed(std::string_view verb, const Status& status) {
  const bool outdated = status.code == 409 || (status.code == 404 && record_);
  if (!outdated) return retry_after_failure(verb, status);
  next_step_.start(std::exchange(just_conflicted_, true) ? options_.retry / 4 : 0s, [this] { read(); });
}

void Lease::retry_after_failure(std::string_view verb, const Status& status) {
  next_step_.start(options_.retry, [this] { read(); });
  if (std::exchange(trouble_, status.code) == status.code) return;
  const std::string message = describe_failure(describe_action(verb, leases, options_.ns), status);
  if (is_refusal(status.code) || status.code == 404) return callbacks_.on_refused(message);
  log::warn(message, {{"lease", options_.name}});
}

void Lease::expire() { lose("the Lease was not renewed in time"); }

void Lease::lose(std::string_view why) {
  holding_ = claiming_ = false;
  request_.cancel();
  deadline_.cancel();
  next_step_.start(0s, [this] { read(); });
  log::warn("no longer the leader", {{"lease", options_.name}, {"why", why}});
  callbacks_.on_lost();
}

// With no resourceVersion a watch begins with the present state, so it has no cursor that could expire.
void Lease::watch() {
  const std::string path = fmt::format("{}?watch=true&timeoutSeconds={}&fieldSelector={}", leases.path(options_.ns),
                                       watch_timeout.count(), url_escape("metadata.name=" + options_.name));
  const auto on_line = [this](std::string_view line) {
    on_watch_event(line);
    return watch_.pending();
  };
  lines_.reset();
  watch_.stream(
      {.path = path, .timeout = watch_timeout + 15s},
      [this, on_line](std::string_view chunk) {
        if (!lines_.feed(chunk, on_line)) on_watch_end(0);
      },
      [this](const ApiResponse& response) { on_watch_end(response.code); });
}

void Lease::on_watch_event(std::string_view line) {
  Json event;
  try {
    event = parse_json(line);
  } catch (const JsonError&) {
    return on_watch_end(0);
  }
  const std::string_view type = event["type"].str();
  if (type != "ADDED" && type != "MODIFIED" && type != "DELETED") return on_watch_end(0);
  if (claiming_) return;  // Its answer decides.
  request_.cancel();      // A read's answer could be older than this event.
  observe(type == "DELETED" ? Json() : event["object"]);
  decide();
}

void Lease::on_watch_end(int code) {
  watch_.cancel();
  if (code == 403) {
    may_watch_ = false;
    log::info("polling the Lease, for lack of permission to watch it", {{"lease", options_.name}});
  }
  if (!request_.pending()) next_step_.start(options_.retry / 2, [this] { read(); });
}

void Lease::release(std::function<void()> done) {
  holding_ = false;
  request_.cancel();
  watch_.cancel();
  deadline_.cancel();
  next_step_.start(0s, [this, done = std::move(done)] { has_claimed_ ? vacate(release_tries, done) : done(); });
}

// It reads first, because a renewal that was cancelled may have landed.
void Lease::vacate(int tries_left, const std::function<void()>& done) {
  exchange({}, [this, tries_left, done](const Json& record, const Status& /*status*/) {
    if (!is_ours(record)) return done();
    exchange(held_by(record, "", 1s, loop_.now()), [this, tries_left, done](const Json& freed, const Status& status) {
      if (status.code == 409 && tries_left > 1) return vacate(tries_left - 1, done);
      if (!freed) log::warn(describe_failure(describe_action("update", leases, options_.ns), status));
      done();
    });
  });
}

}  // namespace reckon
