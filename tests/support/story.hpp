// Tells a story to one decider, with no engine: the test edits the cluster, and the story shows the decider what it
// wants of it, keeps its memo and answers its requests.
//
//   Story story(workspaces_system(), Key("Workspace/team/a"));
//   story.cluster.put(story.key, workspace);
//   story.hear(Key("WorkspaceKind/lab"), answer);
//   CHECK(story.settle() == Requests{"create Service/team/a", "patch-status Workspace/team/a"});
#pragma once

#include <map>
#include <string>
#include <vector>

#include "actors/common/decision.hpp"
#include "tests/support/fake_cluster.hpp"

namespace reckon {

using Requests = std::vector<std::string>;  // Each as `describe` gives it.

class Story {
 public:
  Story(const System& system, Key actor);  // The key's kind picks the decider.

  void hear(const Key& actor, const Json& answer) { answers_[actor] = answer; }  // All that it asks must have answered.

  // One decision. Its requests must be answered before the next; probes may stay open.
  const Decision& decide();
  const Decision& last() const { return last_; }
  const std::vector<Effect>& open() const { return open_; }

  // Each answers all open requests. For only some, or for good, set `cluster.refuse`.
  void succeed();                     // As the cluster does, so a stale write still conflicts.
  void fail(const Outcome& outcome);  // Applying nothing: {.code = 409, .reason = "Conflict"}, or {} for no answer.
  void lose_answers();                // Applies them, but the outcomes are unknown.
  void finish_probe(const Outcome& outcome);  // The oldest open one.

  // Decides and succeeds until a decision makes no request. Throws if that never happens.
  Requests settle();
  Requests wait(Duration time);  // Settles now, and at each time that it asks to be woken.
  void restart();                // With no journal: the memo, open effects and unseen outcomes are lost.

  Json object() const { return cluster.get(key); }
  Json status() const { return object()["status"]; }

  Key key;
  FakeCluster cluster;
  Instant now = from_unix_micros(1'800'000'000'000'000);
  Json settings;  // The system's defaults, at first.
  Json tally;
  bool all_declared = true;
  bool watching = true;  // While false, it learns of the cluster only from the answers to its requests.
  Json memo;
  std::vector<Notice> notices;  // Of all decisions so far.

 private:
  struct Known {
    const Source* source;
    Fact fact;
    std::string version;  // Newer than the fact's, if only hidden fields have changed.
  };

  const Source& source_of(const Effect& effect) const;
  Fact record(Record record);
  Fact record(RecordType type, const Source& source, const Sighting& sighting);
  Fact learn(const Source& source, const Sighting& sighting);
  void watch();
  std::vector<Fact> gather(const Wants& wants);
  std::vector<Effect> take_requests();
  FakeCluster::Reply apply(Effect effect);
  void answer(const Effect& effect, const FakeCluster::Reply& reply);

  const System* system_;
  const ActorKind* kind_ = nullptr;
  std::map<std::string, Known> known_;  // By the topic of the source and key.
  std::map<Key, Json> answers_;
  std::vector<Effect> open_;
  std::vector<Fact> outcomes_;
  Decision last_;
  Seq seq_{};
};

}  // namespace reckon
