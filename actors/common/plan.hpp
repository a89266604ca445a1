// What a decider writes on. It declares what should be; the plan works out which requests that takes, keeps their
// back-off in the memo, and asks for nothing when nothing differs.
//
// An actor decides again once its requests are answered, so a decider may return as soon as it has to wait for one.
#pragma once

#include <map>
#include <string>

#include "actors/common/child.hpp"
#include "actors/common/decision.hpp"
#include "actors/common/slot.hpp"
#include "actors/common/system.hpp"

namespace reckon {

class Plan {
 public:
  Plan(const ActorKind& kind, const View& view);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  void because(std::string reason) { decision_.reason = std::move(reason); }
  void wake_by(Instant time) { decision_.wake_by(time); }
  void announce(Notice notice) { decision_.notices.push_back(std::move(notice)); }

  // Messages. Send them first, so that they stand even if the rest of the decider fails.
  void answer(const Json& value);                    // To those who ask this actor.
  void use(const Key& actor, const Json& counters);  // Adds {counter: count} to that actor's tally.
  // A part of its answer that concerns only those who want this topic. They must ask it too, or may decide too early.
  void tell(const std::string& topic, const Json& value);

  // Children. `rests_on` names an object besides the subject from which they are rendered.
  void rests_on(std::string_view uid, std::int64_t generation);
  ChildState ensure(const Child& child);
  // Deletes the subject's children of this kind that were not ensured above. Returns a problem, if there is one.
  std::string prune(const ChildKind& kind);
  std::string remove(const Source& source, const Fact& object);
  // Changes a part of a child without saying what the rest should be. Returns a problem, if there is one.
  std::string amend(const Source& source, const Fact& object, const Json& merge_patch);
  void forget_requests();  // With their failures and back-off, for an actor that has nothing more to ask.

  // Lists these sources live, in the actor's namespace. Returns true in the one decision that learns that every
  // object there has been heard from as it now is, so that the tally leaves nobody out.
  bool call_roll(const std::vector<const Source*>& sources);

  // The subject. It takes one write a decision, since a second would conflict: the first call that needs one has it.
  // Each returns whether the subject already is so.
  bool edit(const Json& merge_patch);
  bool set_finalizer(std::string_view name, bool present);
  // A status that is likely to change again can be held back for a while, in the hope of saving a write.
  bool publish(const Json& status, Duration hold = 0s);

  bool is_writing_subject() const { return subject_busy_; }
  std::string edit_problem() { return slot("edit").problem(); }

  // Starts a `fetch` or `exec`, unless one is under way in this slot. The view will have its result.
  void probe(Effect effect);

  // The decider's own part of the memo. It is kept until changed, and dropped with the subject or an on-demand actor.
  Json recall(std::string_view key) const { return memo_["own"][key]; }
  void remember(std::string_view key, const Json& value);

  // For `converge`.
  const Source& subject_source() const { return *kind_.subject; }
  const Json& sources() const { return sources_; }
  bool read_subject();  // Returns false while that has to wait.
  bool subject_was_read();
  void spare(const Key& child) { ensured_.push_back(child); }  // From `prune`.

  // For `step`.
  void abandon(std::string_view error);
  Decision finish() &&;

 private:
  Slot& slot(const std::string& name);
  bool write_subject(const std::string& slot_name, Verb verb, const Json& patch);

  const ActorKind& kind_;
  const View& view_;
  Json memo_;
  Json sources_;
  std::map<std::string, Slot, std::less<>> slots_;
  std::vector<Key> ensured_;
  bool subject_busy_ = false;
  bool reading_subject_ = false;
  Decision decision_;
};

}  // namespace reckon
