// A machine that runs the production operator, one process after another.
#pragma once

#include <list>

#include "actors/common/system.hpp"
#include "adapters/sim/disk.hpp"
#include "adapters/sim/wire.hpp"

namespace reckon::sim {

struct ReplicaOptions {
  std::string name;
  std::vector<const System*> systems;
  Json settings;
  bool elects = false;
  std::string directory;    // For its journal; empty to keep that in memory alone.
  std::string why_offline;  // If set, probes and downloads fail with this message, and get no made-up answer.
};

// It must last as long as the timeline runs.
class Replica {
 public:
  Replica(Stage& stage, Weather& weather, ReplicaOptions options);
  ~Replica();

  void start();    // Unless it is running.
  void stop();     // At once; its journal keeps all that was committed.
  void abandon();  // The same, with nobody looking on.
  // Of the machine, once the process has taken that many more steps, or has rested for a second.
  void crash_after(std::size_t steps, bool loses_journal, Duration downtime);
  void fill_disk(Duration time) { full_until_ = stage_.timeline.elapsed() + time; }
  void move_clock(Duration jump) { skew_ += jump; }

  bool is_running() const;
  bool is_busy() const;       // With inputs that it has not decided on, or requests that are open.
  bool has_sleepers() const;  // Actors that wait for a time.
  Wire* wire();               // Null unless it is running.
  const std::list<Disk>& disks() const { return disks_; }  // The last is in use; the others were lost.

  std::function<void(Disk&)> on_new_disk;
  std::function<void(Disk&, Wire&)> on_start;

 private:
  struct Process;
  struct Crash {
    std::size_t steps;
    bool loses_journal;
    Duration downtime;
  };

  void crash();

  Stage& stage_;
  Weather& weather_;
  ReplicaOptions options_;
  Duration skew_{};
  Duration full_until_{};
  bool needs_disk_ = true;
  std::optional<Crash> crash_;
  std::list<Disk> disks_;
  std::vector<std::unique_ptr<Process>> processes_;
};

// Every system's settings at their defaults, but for `changes`.
Json settings_with(const Json& changes);

}  // namespace reckon::sim
