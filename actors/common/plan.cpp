#include "actors/common/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/converge.hpp"
#include "actors/common/names.hpp"
#include "actors/common/stamp.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

constexpr Duration retry_after_fault = 5min;
constexpr Duration rest_after_altered_status = 5s;
constexpr Duration longest_hold_while_getting_on = 20s;
constexpr Duration longest_wait_for_roll = 15s;
constexpr std::size_t short_uid_size = 8;

std::string slot_for(const Source& source, std::string_view name) {
  return fmt::format("{}/{}", source.resource.kind, name);
}

void forget_child(Slot& slot) {
  for (const std::string_view key : {"name", "wanted", "had", "sent"}) slot.note(key, {});
}

// A write has just succeeded, or this decision makes a first attempt at a request; and nothing has failed.
bool gets_on(const std::map<std::string, Slot, std::less<>>& slots, const Decision& decision) {
  bool has_moved = !decision.effects.empty();
  for (const auto& [name, slot] : slots) {
    if (slot.note("failures")) return false;
    has_moved = has_moved || (slot.has_written() && name != "status");
  }
  return has_moved;
}

// A hold begins again with each step that the actor takes, up to a limit. On a busy server every step is slow, and
// reporting each one would make it slower still.
Instant end_of_hold(Slot& publishing, Instant now, Duration hold, bool is_getting_on) {
  publishing.note("heldSince", publishing.note("heldSince").or_else(unix_micros(now)));
  if (is_getting_on) publishing.note("gotOnAt", unix_micros(now));
  const Instant since = from_unix_micros(publishing.note("heldSince").integer());
  if (since > now) return now;  // The clock has gone back.
  const Instant step = from_unix_micros(publishing.note("gotOnAt").integer());
  return std::max(since + hold, std::min(step + hold, since + longest_hold_while_getting_on));
}

}  // namespace

Plan::Plan(const ActorKind& kind, const View& view) : kind_(kind), view_(view) {
  const Json subject = view.object();
  if (kind.on_demand) {
    memo_ = view.memo;  // Such an actor outlives its object, and may have none.
  } else if (subject) {
    // An object made again under the same name inherits nothing.
    const Json uid = object_uid(subject).substr(0, short_uid_size);
    memo_ = view.memo["uid"] == uid ? view.memo : Json::object({{"uid", uid}});
    rests_on(object_uid(subject), object_generation(subject));
  }
  for (const Fact& fact : view.outcomes) {
    if (fact->type == RecordType::outcome && memo_["slots"][fact->topic]) slot(fact->topic);
  }
}

Slot& Plan::slot(const std::string& name) {
  return slots_.try_emplace(name, view_, decision_, name, memo_["slots"][name]).first->second;
}

void Plan::answer(const Json& value) { decision_.messages[answer_topic(view_.key)] = value; }

void Plan::tell(const std::string& topic, const Json& value) { decision_.messages[topic] = value; }

void Plan::use(const Key& actor, const Json& counters) { decision_.messages[use_topic(actor)] = counters; }

void Plan::rests_on(std::string_view uid, std::int64_t generation) {
  sources_ = sources_.with(uid.substr(0, short_uid_size), generation);
}

ChildState Plan::ensure(const Child& child) {
  const Source& source = *child.kind->source;
  ChildState state = converge(view_, *this, slot(slot_for(source, child.generated ? "*" : child.name)), child);
  ensured_.emplace_back(source.resource.kind, view_.key.ns(), child.generated ? state.name : child.name);
  return state;
}

std::string Plan::prune(const ChildKind& kind) {
  std::string problem;
  for (const Fact& fact : view_.observed(*kind.source)) {
    const bool wanted = std::find(ensured_.begin(), ensured_.end(), fact->object) != ensured_.end();
    if (wanted || !is_controlled_by(fact->body, view_.object())) continue;
    if (Stamp(fact->body).is_ahead_of(sources_)) continue;
    if (std::string refusal = remove(*kind.source, fact); !refusal.empty()) problem = std::move(refusal);
  }
  // One that we made and no longer see may only have lost its label, and must not outlive our wish for it.
  for (const auto& [slot_name, notes] : memo_["slots"].members()) {
    const Key key(kind.source->resource.kind, view_.key.ns(), notes["name"].str());
    const bool wanted = std::find(ensured_.begin(), ensured_.end(), key) != ensured_.end();
    if (slot_name != slot_for(*kind.source, key.name()) || wanted || view_.observed(*kind.source, key.ns(), key.name()))
      continue;
    Slot& missing = slot(std::string(slot_name));
    const Fact found = missing.has_read() ? missing.result()->answer : nullptr;
    if (!missing.has_read()) {
      if (missing.is_due(true)) missing.read(*kind.source, key);
    } else if (found && is_controlled_by(found->body, view_.object()) && !is_terminating(found->body)) {
      missing.change(Verb::remove, *kind.source, found, {});
    } else {
      forget_child(missing);
      missing.settle();
    }
  }
  return problem;
}

std::string Plan::remove(const Source& source, const Fact& object) {
  if (is_terminating(object->body)) return {};
  Slot& removal = slot(slot_for(source, object->object.name()));
  forget_child(removal);
  removal.change(Verb::remove, source, object, {});
  return removal.problem();
}

std::string Plan::amend(const Source& source, const Fact& object, const Json& merge_patch) {
  const Json patch = merge_patch_between(object->body, apply_merge_patch(object->body, merge_patch));
  Slot& change = slot(slot_for(source, object->object.name()));
  patch.empty() ? change.settle() : change.change(Verb::patch, source, object, patch);
  return change.problem();
}

void Plan::forget_requests() {
  slots_.clear();
  if (memo_["slots"]) memo_ = memo_.with("slots", {});
}

bool Plan::call_roll(const std::vector<const Source*>& sources) {
  const auto slot_of = [](const Source* source) { return fmt::format("roll/{}", source->id); };
  Slot& pace = slot("roll");
  std::size_t answered = 0;
  std::size_t whole = 0;
  for (const Source* source : sources) {
    const std::optional<Result> result = view_.result(slot_of(source));
    answered += result ? 1 : 0;
    whole += result && result->outcome.ok() && result->outcome.result["unheard"] == 0 ? 1 : 0;
  }
  if (whole == sources.size()) {
    pace.settle();
    return true;
  }
  if (answered > 0) pace.fail({}, longest_wait_for_roll);
  if (!pace.is_due(true)) return false;
  for (const Source* source : sources) {
    decision_.effects.push_back({.slot = slot_of(source),
                                 .verb = Verb::list,
                                 .source = std::string(source->id),
                                 .target = Key(source->resource.kind, view_.key.ns(), "*")});
  }
  return false;
}

bool Plan::write_subject(const std::string& slot_name, Verb verb, const Json& patch) {
  if (patch.empty()) return true;
  if (subject_busy_) return false;
  const std::size_t before = decision_.effects.size();
  slot(slot_name).change(verb, subject_source(), view_.subject, patch);
  subject_busy_ = decision_.effects.size() != before;
  return false;
}

bool Plan::edit(const Json& merge_patch) {
  const Json subject = view_.object();
  return write_subject("edit", Verb::patch, merge_patch_between(subject, apply_merge_patch(subject, merge_patch)));
}

bool Plan::set_finalizer(std::string_view name, bool present) {
  const Json finalizers = view_.object().get("metadata.finalizers");
  if (finalizers.contains(name) == present) return true;
  if (present && is_terminating(view_.object())) return false;  // The server allows no new finalizer then.
  Items wanted = finalizers.to_items();
  std::erase(wanted, Json(name));
  if (present) wanted.emplace_back(name);
  return write_subject("finalizers", Verb::patch, Json::object({{"metadata", Json::object({{"finalizers", wanted}})}}));
}

bool Plan::publish(const Json& status, Duration hold) {
  Slot& publishing = slot("status");
  const Json live = view_.object()["status"];
  const Json wanted = digest(status);
  // A schema or a webhook may alter what we write. Its answer counts as published, and the next write is in no hurry.
  if (publishing.has_written() && publishing.result()->answer) {
    const Json answered = digest(publishing.result()->answer->body["status"]);
    const bool altered = answered != publishing.note("sent");
    publishing.note("had", altered ? answered : Json());
    publishing.note("heldSince", altered ? Json(unix_micros(view_.now)) : Json());
  }
  if (live == status || (publishing.note("sent") == wanted && publishing.note("had") == digest(live))) {
    publishing.settle();
    publishing.note("heldSince", {});
    publishing.note("gotOnAt", {});
    if (live == status) publishing.note("sent", {});
    return true;
  }
  if (publishing.note("had")) hold = std::max(hold, rest_after_altered_status);
  if (hold > 0s) {
    const Instant end = end_of_hold(publishing, view_.now, hold, gets_on(slots_, decision_));
    if (view_.now < end) {
      wake_by(end);
      return false;
    }
  }
  publishing.note("sent", wanted);
  publishing.note("had", {});
  return write_subject("status", Verb::patch_status, Json::object({{"status", merge_patch_between(live, status)}}));
}

void Plan::probe(Effect effect) {
  if (!view_.is_open(effect.slot)) decision_.effects.push_back(std::move(effect));
}

void Plan::remember(std::string_view key, const Json& value) {
  if (recall(key) != value) memo_ = memo_.with("own", memo_["own"].with(key, value).unless_empty());
}

bool Plan::read_subject() {
  Slot& reading = slot("subject");
  if (reading.is_due(true)) {
    reading.read(subject_source(), view_.subject->object);
    reading_subject_ = true;
  }
  return reading_subject_;
}

bool Plan::subject_was_read() {
  Slot& reading = slot("subject");
  if (!reading.has_read()) return false;
  if (!reading_subject_) reading.settle();
  return true;
}

void Plan::abandon(std::string_view error) {
  decision_.effects.clear();
  slots_.clear();
  because(fmt::format("the decider failed: {}", abridged(error)));
  announce({.warning = true, .reason = "DeciderFailed", .message = abridged(error)});
  wake_by(view_.now + retry_after_fault);
}

Decision Plan::finish() && {
  Members notes = memo_["slots"].to_members();
  for (auto& [name, used] : slots_) {
    used.close();
    notes[name] = used.notes();
  }
  std::erase_if(notes, [](const auto& entry) { return entry.second.empty(); });
  const Json memo = memo_.with("slots", Json(notes).unless_empty());
  if (memo["slots"] || memo["own"]) decision_.memo = memo;
  return std::move(decision_);
}

}  // namespace reckon
