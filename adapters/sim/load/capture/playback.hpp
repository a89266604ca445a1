// Plays a recording, and judges what becomes of its subjects.
//
// A subject is right when it has the state that its spec asks for, or has gone if it was deleted. An edit is timed if
// the recorded operator answered it with a write, and until the next write to the subject or to one of its children.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "adapters/sim/load/capture/recording.hpp"
#include "adapters/sim/load/load.hpp"

namespace reckon::load {

class Playback final : public Load, public Judge {
 public:
  // `shape` has the speed.
  Playback(Driver& driver, Recording recording, Shape shape)
      : driver_(driver), recording_(std::move(recording)), shape_(std::move(shape)) {}

  std::vector<std::string> kinds() const override;
  Judge& judge() override { return *this; }
  std::vector<ScenarioResult> outline() const override { return {{"capture", shape_}}; }
  // Makes the population, lets it settle, and measures the edits.
  void play(std::size_t index, ScenarioResult& result) override;

  void see(const Sighting& sighting) override;
  std::uint64_t unsettled() const override { return unsettled_.size(); }
  std::vector<Verdict::Wrong> wrong(std::size_t most) const override;

 private:
  struct Entry {
    std::string state;
    std::vector<Duration> waits;  // When the edits that have had no write were due.
    std::uint64_t content = 0;    // See TimedEdit. As it is now, and as it was at the last write.
    std::uint64_t written_content = 0;
    // How many more of its changes count as progress, so that one that flaps does not keep the run waiting for ever.
    std::uint8_t credit = 0;
    bool wanted = false;
    bool present = false;
    bool healthy = false;
  };

  void await_turn(const Edit& edit);
  void send(const TimedEdit& timed, Duration due);
  void answer(const Key& subject);
  void review(const Key& key, const Entry& entry);

  Driver& driver_;
  Recording recording_;
  Shape shape_;
  std::unordered_map<Key, Entry> subjects_;
  std::unordered_set<Key> unsettled_;
  std::unordered_set<Key> sending_;
  std::unordered_set<Key> present_;
  std::unordered_set<Key> leaving_;  // Deleted by the load, and still there.
  bool judges_health_ = false;
  Duration converged_at_{};
};

}  // namespace reckon::load
