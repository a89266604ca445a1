#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "actors/engine/ports.hpp"
#include "actors/engine/telemetry.hpp"

namespace reckon {

// Numbers the records and gathers them into group commits. Only an effect is worth a sync; the rest lingers.
// While the journal cannot be written, the batch is kept and offered again, and no effect leaves.
class Ledger {
 public:
  // `on_health` hears when the journal stops being writable, with the cause, and when it is so again, with none.
  Ledger(Loop& loop, JournalPort& journal, Telemetry& telemetry,
         std::function<void(const std::optional<std::string>&)> on_health);
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger() { loop_.cancel(timer_); }

  Fact append(Record record);  // Gives it its seq and time.
  void refer(const Fact& fact);
  void save(std::string name, Json value);  // In the checkpoint, together with the records so far. Null removes.
  void when_synced(std::function<void()> release);
  void hurry();  // No other decision is about to join this sync, so it need not wait for company.

  void commit();
  bool writable() const { return writable_; }
  bool has_room() const;
  Seq last() const { return last_; }

 private:
  void commit_within(Duration delay);

  Loop& loop_;
  JournalPort& journal_;
  Telemetry& telemetry_;
  std::function<void(const std::optional<std::string>&)> on_health_;
  Seq last_;
  Batch batch_;
  std::vector<std::function<void()>> waiting_;
  bool writable_ = true;
  TimerId timer_{};
  Duration due_{};
};

}  // namespace reckon
