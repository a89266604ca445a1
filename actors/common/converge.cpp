#include "actors/common/converge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/drift.hpp"
#include "actors/common/names.hpp"
#include "actors/common/plan.hpp"
#include "actors/common/stamp.hpp"
#include "events/intake.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

// No watch tells us when an unlabelled object gives up its name, so we look again this often.
constexpr Duration longest_wait_for_name = 20s;
// A stamp from newer sources means that our watches lag. One that they never reach was not written by us.
constexpr Duration longest_wait_for_sources = 2min;

Json with_annotation(const Json& object, std::string_view key, const Json& value) {
  return object.with_path("metadata.annotations", object.get("metadata.annotations").with(key, value));
}

// The slot's notes: `name` of the child that we made or found, the naming `attempt`, and, from when it was last
// right, the digests of what we `wanted`, of its `basis` and of what it `had`.
class Convergence {
 public:
  Convergence(const View& view, Plan& plan, Slot& slot, const Child& child)
      : view_(view),
        plan_(plan),
        slot_(slot),
        child_(child),
        kind_(*child.kind),
        source_(*kind_.source),
        owner_(view.object()),
        wanted_(digest(child.object)) {}

  ChildState run() {
    note_answer();
    const std::vector<Fact> ours = find_ours();
    if (ours.empty()) {
      make();
    } else if (ours.size() == 1) {
      keep(ours.front());
    } else {
      for (const Fact& fact : ours) plan_.spare(fact->object);
      return {.problem = fmt::format("It owns more than one {}, such as {} and {}; delete all but one",
                                     source_.resource.kind, ours[0]->object.name(), ours[1]->object.name())};
    }
    state_.problem = slot_.problem();
    state_.refused = slot_.was_refused();
    return state_;
  }

 private:
  // The server's answer counts as converged, so a webhook that rewrites our object cannot cause a loop.
  void note_answer() {
    const Json sent = slot_.note("sent");
    if (!slot_.result() || !sent) return;
    slot_.note("sent", {});
    if (slot_.has_written() && slot_.result()->answer && sent == wanted_) accept(slot_.result()->answer->body);
  }

  void accept(const Json& live) {
    slot_.note("wanted", wanted_);
    slot_.note("had", footprint(live));
    if (child_.basis) slot_.note("basis", digest(child_.basis));
  }

  // A digest of the live values of all that we set, and of which keys those are: a write whose answer was lost may have
  // added one that we no longer want.
  Json footprint(const Json& live) const {
    Items parts;
    for (const std::string_view path : kind_.owned) parts.push_back(live.get(path));
    for (const std::string_view path : kind_.immutable) parts.push_back(live.get(path));
    const Stamp stamp(live);
    for (const std::string_view map : shared_maps(kind_)) {
      parts.emplace_back(stamp.keys_set(map));
      for (const auto& [key, value] : child_.object.get(map).members()) parts.push_back(live.get(map)[key]);
    }
    return digest(parts);
  }

  Fact just_read() const { return slot_.has_read() ? slot_.result()->answer : nullptr; }

  std::vector<Fact> find_ours() const {
    const auto is_foreign = [&](const Fact& fact) {
      const bool is_ours = child_.ownerless ? !controller_of(fact->body) : is_controlled_by(fact->body, owner_);
      return !is_ours || (!child_.generated && fact->object.name() != child_.name);
    };
    std::vector<Fact> ours = view_.observed(source_);
    if (ours.empty() && view_.subject && view_.subject->topic == source_.id) ours.push_back(view_.subject);
    std::erase_if(ours, is_foreign);
    // One that has lost its label is in no watch.
    if (const Fact read = just_read(); ours.empty() && read && !is_foreign(read)) ours.push_back(read);
    return ours;
  }

  Key key_for(std::string_view name) const { return {source_.resource.kind, view_.key.ns(), name}; }

  // The other owner's object that has this name, as far as is known.
  Fact occupant(std::string_view name) const {
    const Fact read = just_read();
    return read && read->object.name() == name ? read : view_.observed(source_, view_.key.ns(), name);
  }

  std::string free_name() {
    for (std::int64_t attempt = slot_.note("attempt").integer();; ++attempt) {
      std::string name = child_.name + derived_suffix(object_uid(owner_), attempt);
      if (occupant(name)) continue;
      slot_.note("attempt", attempt != 0 ? Json(attempt) : Json());
      return name;
    }
  }

  bool has_looked() const { return slot_.has_read() && (child_.ownerless || plan_.subject_was_read()); }

  Json owner_references() const {
    if (child_.ownerless) return child_.object.get("metadata.ownerReferences");
    return Json::array({owner_reference(plan_.subject_source().resource, owner_)});
  }

  void look(std::string_view name) {
    if (slot_.is_due(wanted_) && (child_.ownerless || plan_.read_subject())) slot_.read(source_, key_for(name));
  }

  // It has no owner at all, and its stamp says that it was rendered from some generation of ours.
  bool is_our_orphan(const Json& live) const {
    // An owner that is going may still need a child, such as a Job that cleans up, once the garbage collector is done.
    const bool is_disowning = is_terminating(owner_) && owner_.get("metadata.finalizers").contains("orphan");
    if (child_.ownerless || is_disowning || !live.get("metadata.ownerReferences").empty()) return false;
    for (const auto& [short_uid, generation] : plan_.sources().members()) {
      if (object_uid(owner_).starts_with(short_uid)) return Stamp(live).is_ahead_of(Json().with(short_uid, 0));
    }
    return false;
  }

  // The owner is read first, so that a deletion that orphans its children is not undone.
  void adopt(const Fact& orphan) {
    if (!has_looked()) return look(child_.name);
    if (!slot_.is_due(wanted_)) return;  // The reads' intent too, so that a refusal slows both.
    slot_.send({.verb = Verb::patch,
                .source = std::string(source_.id),
                .target = orphan->object,
                .uid = std::string(object_uid(orphan->body)),
                .version = orphan->note["version"].string(),
                .body = Json().with_path("metadata.ownerReferences", owner_references())});
  }

  void make() {
    slot_.note("done", {});  // Whatever was done has been undone.
    if (const Fact other = child_.generated ? nullptr : occupant(child_.name))
      return is_our_orphan(other->body) ? adopt(other) : report_occupant();
    // A child that is missing may only have lost its label, or have gone because its owner is going. And a create
    // that failed may have been applied. Look at both before making it again.
    if (const Json known = slot_.note("name"); known && !has_looked()) return look(known.str());
    const std::string name = child_.generated ? free_name() : child_.name;
    if (!slot_.is_due(wanted_)) return;
    slot_.note("name", name);
    slot_.note("sent", wanted_);
    const Json object = stamped(child_.object);
    const Json metadata = object["metadata"]
                              .with("name", name)
                              .with("namespace", view_.key.ns())
                              .with("ownerReferences", owner_references());
    slot_.send({.verb = Verb::create,
                .source = std::string(source_.id),
                .target = key_for(name),
                .body = object.with("metadata", metadata)});
  }

  void report_occupant() {
    slot_.note("occupied", true);
    slot_.fail(fmt::format("{} {} exists and belongs to someone else; remove or rename it", source_.resource.kind,
                           child_.name),
               longest_wait_for_name);
    const bool watched = view_.observed(source_, view_.key.ns(), child_.name) != nullptr;
    if (watched) {
      slot_.note("retryAt", {});  // Its deletion will wake us.
    } else if (slot_.is_due(wanted_)) {
      slot_.read(source_, key_for(child_.name));
    }
  }

  Json stamped(const Json& object) const {
    return with_annotation(object, stamp_annotation, Stamp::text_for(child_, plan_.sources()));
  }

  void keep(const Fact& fact) {
    const Json& live = fact->body;
    state_.name = fact->object.name();
    state_.live = live;
    slot_.note("name", state_.name);
    if (slot_.note("occupied")) {  // Another replica has since made it, so no answer has cleared that problem.
      slot_.note("occupied", {});
      slot_.settle();
    }
    const bool same_wish = slot_.note("wanted") == wanted_;
    if (same_wish && slot_.note("had") == footprint(live)) return keep_as_it_is(fact);

    // With the memo we know that somebody has changed the child. Without it, the stamp says what to tolerate.
    const Stamp stamp(live);
    const Tolerance tolerance{same_wish ? Json(true) : stamp.claimed(wanted_), same_wish || stamp.wanted() == wanted_};
    const auto differs = [&](std::string_view path) { return !satisfies(live, child_.object, path, tolerance); };
    if (std::any_of(kind_.immutable.begin(), kind_.immutable.end(), differs)) {
      if (!is_terminating(live) && !awaits_sources(stamp)) slot_.change(Verb::remove, source_, fact, {});
      return;
    }
    Json target = live;
    for (const std::string_view path : kind_.owned) {
      if (differs(path)) target = target.with_path(path, child_.object.get(path));
    }
    for (const std::string_view map : shared_maps(kind_)) target = with_our_keys(target, map, stamp);

    if (target == live) {
      accept(live);
      return keep_as_it_is(fact);
    }
    if (must_defer(stamp)) return defer(fact, target);
    if (awaits_sources(stamp)) return;
    // With no memo, what differs from our own stamped wish may be a webhook's doing. The answer will tell, and until
    // then the owner's status must not call the child outdated.
    // Nor must a fresh stamp turn that write into a change.
    const bool may_be_in_vain = !same_wish && stamp.wanted() == wanted_;
    state_.current = may_be_in_vain && slot_.problem().empty();
    slot_.note("sent", wanted_);
    slot_.change(Verb::patch, source_, fact, merge_patch_between(live, may_be_in_vain ? target : stamped(target)));
  }

  // An edit that alters nothing must still reach the stamp while changes wait. Without the memo, it would otherwise
  // pass for the cause of the next change, which would then not wait.
  void keep_as_it_is(const Fact& fact) {
    if (!child_.patient || !child_.basis) return rest();
    const Stamp stamp(fact->body);
    const Json basis = digest(child_.basis);
    if (!stamp.basis() || stamp.basis() == basis || stamp.is_ahead_of(plan_.sources())) return rest();
    state_.current = true;
    slot_.note("basis", basis);
    slot_.change(Verb::patch, source_, fact, merge_patch_between(fact->body, stamped(fact->body)));
  }

  void rest() {
    state_.current = true;
    slot_.settle();
    slot_.note("behindSince", {});
    if (child_.basis) slot_.note("basis", digest(child_.basis));
  }

  Json with_our_keys(const Json& object, std::string_view map, const Stamp& stamp) const {
    const Json before = object.get(map);
    Members after = before.to_members();
    for (const Json& key : stamp.keys_set(map)) after.erase(key.string());
    for (const auto& [key, value] : child_.object.get(map).members()) after[std::string(key)] = value;
    // An emptied map stays a map: a null in the patch would take along the keys that the source hides from us.
    return (before.empty() && after.empty()) ? object : object.with_path(map, after);
  }

  bool must_defer(const Stamp& stamp) const {
    const Json basis = slot_.note("basis").or_else(stamp.basis());
    // The stamp is newer than the memo if another replica has written the child.
    const bool is_repair = slot_.note("wanted") == wanted_ || stamp.wanted() == wanted_;
    return child_.patient && !is_repair && (!basis || basis == digest(child_.basis));
  }

  // Only the child's own labels are still kept up, since the watch depends on them.
  void defer(const Fact& fact, const Json& target) {
    state_.deferred = target.with("metadata", {}) != fact->body.with("metadata", {});
    slot_.note("sent", {});  // The answer to this patch will not show what we want.
    const Json patch = merge_patch_between(fact->body, fact->body.with("metadata", target["metadata"]));
    if (patch.empty()) return rest();
    slot_.change(Verb::patch, source_, fact, patch);
  }

  bool awaits_sources(const Stamp& stamp) {
    if (!stamp.is_ahead_of(plan_.sources())) return false;
    slot_.note("behindSince", slot_.note("behindSince").or_else(unix_micros(view_.now)));
    const Instant deadline = from_unix_micros(slot_.note("behindSince").integer()) + longest_wait_for_sources;
    if (deadline > view_.now) plan_.wake_by(deadline);
    return deadline > view_.now;
  }

  const View& view_;
  Plan& plan_;
  Slot& slot_;
  const Child& child_;
  const ChildKind& kind_;
  const Source& source_;
  Json owner_;
  Json wanted_;
  ChildState state_;
};

}  // namespace

Json owner_reference(const Resource& resource, const Json& owner) {
  return Json::object({{"apiVersion", resource.api_version},
                       {"kind", resource.kind},
                       {"name", object_name(owner)},
                       {"uid", object_uid(owner)},
                       {"controller", true},
                       {"blockOwnerDeletion", true}});
}

ChildState converge(const View& view, Plan& plan, Slot& slot, const Child& child) {
  return Convergence(view, plan, slot, child).run();
}

}  // namespace reckon
