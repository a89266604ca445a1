#include "actors/common/slot.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/names.hpp"
#include "actors/common/refusal.hpp"
#include "actors/common/stamp.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

constexpr Duration first_wait = 500ms;
constexpr Duration longest_transient_wait = 30s;
constexpr Duration longest_refused_wait = 5min;
constexpr Duration longest_wait_with_new_intent = 3s;
constexpr std::int64_t immediate_retries = 2;
constexpr std::int64_t failures_worth_reporting = 5;

Duration back_off(std::int64_t failures, Duration longest) {
  return std::min(first_wait * (std::int64_t{1} << std::clamp<std::int64_t>(failures - 1, 0, 20)), longest);
}

std::string describe(const Outcome& outcome) {
  const bool reading = outcome.verb == Verb::read;
  const std::string_view action = outcome.verb == Verb::create   ? "create"
                                  : outcome.verb == Verb::remove ? "delete"
                                                                 : "update";
  return fmt::format("Cannot {} {} {}: {}", reading ? "read" : action, outcome.target.kind(), outcome.target.name(),
                     abridged(outcome.message));
}

}  // namespace

Slot::Slot(const View& view, Decision& decision, std::string name, const Json& notes)
    : view_(view), decision_(decision), name_(std::move(name)), result_(view.result(name_)), notes_(notes) {
  if (result_) digest_outcome(result_->outcome);
}

bool Slot::has_read() const {
  return result_ && result_->outcome.verb == Verb::read && (result_->outcome.ok() || result_->outcome.is_absence());
}

bool Slot::has_written() const { return result_ && is_write(result_->outcome.verb) && result_->outcome.ok(); }

void Slot::digest_outcome(const Outcome& outcome) {
  if (outcome.code == Outcome::stale) return;
  if (has_read()) return note("doubt", {});
  note("refused", is_refusal(outcome) ? Json(true) : Json());
  if (has_written() || (outcome.verb == Verb::remove && outcome.is_absence())) {
    const Json intent = note("intent");
    settle();
    return note("done", intent);
  }
  if (is_refusal(outcome)) return fail(describe(outcome), longest_refused_wait);

  const std::int64_t failures = note("failures").integer() + 1;
  note("failures", failures);
  if (outcome.code != 429) note("doubt", true);
  if (failures >= failures_worth_reporting && outcome.code != 409 && outcome.code != 429)
    note("problem", describe(outcome));
  wait(std::max(outcome.retry_after,
                failures > immediate_retries ? back_off(failures - immediate_retries, longest_transient_wait) : 0s));
}

void Slot::fail(std::string_view problem, Duration longest_wait) {
  const std::int64_t failures = note("failures").integer() + 1;
  note("failures", failures);
  note("problem", problem);
  wait(back_off(failures, longest_wait));
}

void Slot::wait(Duration delay) {
  note("retryAt", delay > 0s ? Json(unix_micros(view_.now + delay)) : Json());
  // An intent may be new each time, as a status that holds the present time is. That must not undo all back-off.
  const bool keeps_failing = note("failures").integer() > immediate_retries;
  note("restUntil", keeps_failing ? Json(unix_micros(view_.now + longest_wait_with_new_intent)) : Json());
}

void Slot::settle() {
  if (!note("intent") && !note("done") && !note("failures")) return;
  for (const std::string_view key :
       {"intent", "done", "seen", "doubt", "failures", "problem", "refused", "restUntil", "retryAt"})
    note(key, {});
}

void Slot::close() {
  if (result_ && !asked_ && (note("done") || (has_read() && notes_.size() == 1))) settle();
}

bool Slot::is_due(const Json& intent) {
  asked_ = true;
  if (sent_) return false;  // Outcomes come back by slot, so it has one request at a time.
  // An edit to the owner's spec is how people ask for another try.
  const Json fresh = digest(Json::array({intent, object_generation(view_.object())}));
  // The server took this very write and nothing changed: repeating it would loop.
  if (note("done") == fresh) return false;
  Instant retry_at = from_unix_micros(note("retryAt").integer());
  const bool clock_went_back = retry_at > view_.now + 2 * longest_refused_wait;
  if (note("intent") != fresh) {
    retry_at = std::min(retry_at, from_unix_micros(note("restUntil").integer()));
    note("refused", {});  // That was the verdict on another request.
  }
  if (retry_at > view_.now && !clock_went_back) {
    decision_.wake_by(retry_at);
    return false;
  }
  if (note("intent") != fresh) note("retryAt", {});  // Or the request would wait, after the read that may come first.
  note("intent", fresh);
  return true;
}

void Slot::send(Effect effect) {
  sent_ = true;
  effect.slot = name_;
  decision_.effects.push_back(std::move(effect));
}

void Slot::read(const Source& source, const Key& target) {
  send({.verb = Verb::read, .source = std::string(source.id), .target = target});
}

void Slot::change(Verb verb, const Source& source, const Fact& seen, const Json& patch) {
  const Json version = seen->note["version"];
  if (!is_due(Json::array({version, patch}))) return;
  if (note("doubt") && note("seen") == version) return read(source, seen->object);
  note("doubt", {});
  note("seen", version);
  send({.verb = verb,
        .source = std::string(source.id),
        .target = seen->object,
        .uid = std::string(object_uid(seen->body)),
        .version = version.string(),
        .body = patch});
}

void Slot::note(std::string_view key, const Json& value) {
  if (notes_[key] != value) notes_ = notes_.with(key, value);
}

}  // namespace reckon
