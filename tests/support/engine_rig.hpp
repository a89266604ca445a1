// The real engine on simulated time, between a journal and a cluster in memory.
//
//   EngineRig rig({&workspaces_system()});
//   rig.cluster.put(key, object);
//   rig.start();
//   rig.run(1s);
//
// Each stage between a view and the echo of its write can be held, so that a test chooses their order.
// An effect that leaves before its decision is synced throws.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>

#include "actors/engine/engine.hpp"
#include "tests/support/fake_cluster.hpp"
#include "tests/support/fake_loop.hpp"
#include "tests/support/memory_journal.hpp"

namespace reckon {

class EngineRig : World, Workers {
 public:
  explicit EngineRig(const std::vector<const System*>& systems);

  void start();  // A new process: each feed resumes from its cursor, or lists.
  void stop();   // The journal keeps all. What was on its way is lost, as in a crash.
  void crash();  // Of the machine: the journal keeps only what was synced.
  void run(Duration time = 0s);
  void lead(bool leading);
  void relist(std::string_view source_id);  // As after a 410: the events that were missed never come.
  void finish_probe(Outcome outcome);       // The oldest open one.

  Engine& engine() { return *engine_; }
  // These commit what lingers first. An empty key stands for all.
  std::vector<Fact> records(RecordType type, const Key& object = {});
  std::size_t decisions(const Key& actor = {}) { return records(RecordType::decision, actor).size(); }
  std::vector<Seq> decisions_that_replay_differently();
  std::vector<std::string> take_requests() { return std::exchange(requests_, {}); }  // Those that have left, described.

  FakeLoop loop;
  FakeCluster cluster;
  MemoryJournal journal;
  EngineOptions options;  // For the next start.

  bool hold_turns = false;     // Views wait to be decided on.
  bool hold_requests = false;  // They have left, but do not reach the cluster.
  bool hold_answers = false;
  bool hold_watches = false;                // Lists too.
  std::set<std::string_view> held_sources;  // The same, for some sources.
  bool echo_first = false;                  // Whether the echo of a write comes before its answer.
  std::set<std::string_view> unserved;      // The sources whose resource the cluster lacks.

  std::vector<Notice> notices;
  std::optional<std::string> journal_failure;  // As the engine last reported it.

 private:
  struct Request {
    Effect effect;
    Done done;
    FakeCluster::Reply reply;
  };
  struct Watch {
    Feed* feed;
    bool open = false;
    std::size_t position = 0;  // In the cluster's history.
  };

  bool leading() const override { return leading_; }
  void perform(const Effect& effect, Done done) override;
  void report(const Record& record, const Turn& turn, const ActorKind& kind) override;
  void on_journal_health(const std::optional<std::string>& failure) override;

  void connect(std::function<void(Turn)> on_turn) override { on_turn_ = std::move(on_turn); }
  void spawn(ActorId actor, Mind mind) override { minds_.insert_or_assign(actor, std::move(mind)); }
  void deliver(ActorId actor, View view) override;
  void retire(ActorId actor) override { minds_.erase(actor); }

  void discard();
  void pump_soon();
  void pump();
  void answer(const Request& request);
  void feed_watches();
  void list(Watch& watch) const;
  void catch_up(Watch& watch) const;

  Telemetry telemetry_;
  bool leading_ = true;
  std::function<void(Turn)> on_turn_;
  std::map<ActorId, Mind> minds_;
  std::deque<std::pair<ActorId, View>> views_;
  std::deque<Request> sent_, applied_, probes_;
  std::vector<Watch> watches_;
  std::vector<std::string> requests_;
  Seq reported_{};
  int pumps_ = 0;  // Since the test last called `run`.
  bool pump_due_ = false;
  std::unique_ptr<Engine> engine_;
};

}  // namespace reckon
