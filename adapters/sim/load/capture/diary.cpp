#include "adapters/sim/load/capture/diary.hpp"

#include <algorithm>
#include <utility>

#include "actors/common/decision.hpp"
#include "adapters/sim/load/capture/devfiles.hpp"
#include "events/effect.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "replay/summary.hpp"

namespace reckon::load {
namespace {

constexpr std::string_view claim_kind = "PersistentVolumeClaim";

// Of an observation or a deletion.
const Role* role_of(const Record& record) {
  for (const Role& role : all_roles()) {
    if (role.source == record.topic && role.kind == record.object.kind()) return &role;
  }
  return nullptr;
}

// A workspace's own claim comes and goes with it.
bool is_child(const Key& key, const Json& object) { return key.kind() == claim_kind && controller_of(object); }

}  // namespace

Diary::Life& Diary::life_of(const Key& key, const Role& role) {
  Life& life = lives[key];
  life.role = &role;
  return life;
}

void Diary::note_context(const Record& record) {
  if (record.type == RecordType::start) {
    settings = record.body["settings"];
  } else if (record.type == RecordType::observation && record.object.kind() == "Namespace") {
    // Two sources each keep a part of a namespace.
    Json& known = namespaces[std::string(record.object.name())];
    for (const std::string_view part : {"metadata.labels", "metadata.annotations"}) {
      if (const Json value = record.body.get(part)) known = known.with_path(part, value);
    }
  } else if (record.type == RecordType::message && !is_whole_ && record.topic == answer_topic(record.object)) {
    // A part of a journal may know a shared object only by what its actor told its users.
    const Role* role = role_for(record.object.kind());
    if (role == nullptr || role->from_answer == nullptr || lives.contains(record.object)) return;
    if (const Json object = role->from_answer(record.body)) lives[record.object] = {role, object, object};
  } else if (record.type == RecordType::message) {
    note_download(record);
  }
}

// A stand-in is there from the start and never changes, since an edit would restart pods that new content did not.
void Diary::note_download(const Record& message) {
  const std::optional<StandIn> stand_in = stand_in_for_download(message);
  if (!stand_in) return;
  Life& life = life_of(stand_in->key, *role_for(template_kind));
  if (!life.initial) life.latest = life.initial = stand_in->object;
  life.is_outdated |= life.initial != stand_in->object;
}

void Diary::add_earlier(const Record& record) {
  note_context(record);
  const Role* role = role_of(record);
  if (record.type != RecordType::observation || role == nullptr || !record.body) return;
  Life& life = life_of(record.object, *role);
  life.latest = record.body.detached();
  life.initial = is_child(record.object, life.latest) || is_terminating(life.latest) ? Json() : life.latest;
}

void Diary::add(const Record& record) {
  elapsed_ += std::max(record.time - time_.value_or(record.time), Duration());
  time_ = record.time;
  note_context(record);
  if (record.type == RecordType::listed) listed_.insert(record.topic);
  if (record.type == RecordType::decision) decided(record);
  if (record.type == RecordType::outcome) refused(record.body);
  const Role* role = role_of(record);
  if (role == nullptr) return;
  if (record.type == RecordType::observation) observe(record, *role);
  if (record.type == RecordType::deletion) {
    Life& life = life_of(record.object, *role);
    remove(record.object, life);
    life.latest = {};
  }
}

void Diary::observe(const Record& record, const Role& role) {
  if (!record.body) {
    censored.insert(record.object);
    return;
  }
  const Key& key = record.object;
  const Json object = record.body.detached();
  const bool is_new_name = !lives.contains(key) || (lives[key].role == nullptr && !lives[key].operator_creates);
  Life& life = life_of(key, role);
  // One that is known only from an answer has no uid.
  if (!object_uid(life.latest).empty() && object_uid(life.latest) != object_uid(object)) {
    remove(key, life);
    life.latest = {};
  }

  if (life.latest) {
    change(key, life, object);
  } else if (is_child(key, object) || is_terminating(object) || std::exchange(life.operator_creates, false)) {
    life.undecided_edit.reset();
  } else if (is_new_name && (has_a_past(object) || (is_whole_ && !has_decided_ && !listed_.contains(role.source)))) {
    meet(key, life, object);
  } else {
    life.has_failed = false;
    emit(key, life, Edit::Verb::create, role.content(object), role.content(object));
  }
  life.latest = object;
  if (role.subject != nullptr && !role.subject->lasting_failure.empty())
    life.has_failed |= role.subject->state(object) == role.subject->lasting_failure;
}

// In a part of a journal, an object at rest first shows when it is edited.
void Diary::meet(const Key& key, Life& life, const Json& object) {
  const SubjectKind* subject = life.role->subject;
  const bool may_be_edit = !is_whole_ && subject != nullptr && subject->before_edit != nullptr;
  life.latest = life.initial = may_be_edit ? subject->before_edit(object).or_else(object) : object;
  change(key, life, object);
}

void Diary::change(const Key& key, Life& life, const Json& object) {
  if (is_terminating(object)) return remove(key, life);
  if (key.kind() == claim_kind) return;  // What the journal has of one is Kubernetes' doing.
  const Json before = life.role->content(life.latest);
  const Json after = life.role->content(object);
  if (before == after) return;
  const Json ours = std::exchange(life.operator_patch, {});
  if (ours && life.role->content(apply_merge_patch(life.latest, ours)) == after) return;
  Json patch = merge_patch_between(before, after);
  // To drop the last label is not to drop the name.
  if (before["metadata"] && !after["metadata"])
    patch = patch.with("metadata", merge_patch_between(before["metadata"], Json::object()));
  emit(key, life, Edit::Verb::patch, patch, after);
}

// At the first sign of a deletion.
void Diary::remove(const Key& key, Life& life) {
  const bool is_ours = std::exchange(life.operator_removes, false);
  if (!life.latest || is_terminating(life.latest) || is_child(key, life.latest) || is_ours) return;
  life.was_deleted = true;
  emit(key, life, Edit::Verb::remove, {}, {});
}

void Diary::emit(const Key& key, Life& life, Edit::Verb verb, const Json& body, const Json& content) {
  if (life.role->subject != nullptr) life.undecided_edit = edits.size();
  edits.push_back({.at = elapsed_, .edit = {verb, key, body}, .content = content.hash()});
}

// A shadow's withheld effects count too: they are what the controller in charge is likely to do.
void Diary::decided(const Record& decision) {
  has_decided_ = true;
  if (const auto found = lives.find(decision.object); found != lives.end()) {
    if (const auto edit = std::exchange(found->second.undecided_edit, std::nullopt))
      edits[*edit].causes_write = has_writes(decision);
  }
  for (const Json& encoded : decision.body.get("made.effects").items()) {
    const Effect effect = decode_effect(encoded);
    if (effect.verb == Verb::create && effect.target.kind() == claim_kind) lives[effect.target].operator_creates = true;
    const auto found = lives.find(effect.target);
    if (found == lives.end()) continue;
    if (effect.verb == Verb::remove) found->second.operator_removes = true;
    if (effect.verb == Verb::patch) found->second.operator_patch = effect.body.detached();
  }
}

void Diary::refused(const Json& outcome) {
  if (!outcome) return;
  const Outcome result = decode_outcome(outcome);
  const auto found = lives.find(result.target);
  if (found == lives.end() || result.ok() || result.code == Outcome::unknown) return;
  if (result.verb == Verb::create) found->second.operator_creates = false;
  if (result.verb == Verb::remove) found->second.operator_removes = false;
  if (result.verb == Verb::patch) found->second.operator_patch = {};
}

}  // namespace reckon::load
