#include "actors/engine/ledger.hpp"

#include <algorithm>

namespace reckon {
namespace {

// What a crash loses of an unsynced batch comes again from the watches.
constexpr Duration linger = 250ms;
constexpr Duration sync_linger = 5ms;
constexpr Duration retry_interval = 1s;
constexpr std::size_t full_batch_records = 256;
constexpr std::size_t max_held_records = 4096;

}  // namespace

Ledger::Ledger(Loop& loop, JournalPort& journal, Telemetry& telemetry,
               std::function<void(const std::optional<std::string>&)> on_health)
    : loop_(loop), journal_(journal), telemetry_(telemetry), on_health_(std::move(on_health)), last_(journal.last()) {}

Fact Ledger::append(Record record) {
  record.seq = last_ = next(last_);
  record.time = loop_.now();
  std::sort(record.causes.begin(), record.causes.end());
  record.causes.erase(std::unique(record.causes.begin(), record.causes.end()), record.causes.end());
  batch_.records.push_back(std::make_shared<const Record>(std::move(record)));
  commit_within(batch_.records.size() < full_batch_records ? linger : 0s);
  return batch_.records.back();
}

void Ledger::refer(const Fact& fact) {
  if (fact && (batch_.records.empty() || fact->seq < batch_.records.front()->seq)) batch_.references.push_back(fact);
}

void Ledger::save(std::string name, Json value) {
  batch_.checkpoint.insert_or_assign(std::move(name), std::move(value));
  commit_within(linger);
}

void Ledger::when_synced(std::function<void()> release) {
  waiting_.push_back(std::move(release));
  commit_within(sync_linger);
}

void Ledger::hurry() {
  if (!waiting_.empty()) commit_within(0s);
}

bool Ledger::has_room() const {
  return batch_.records.size() + batch_.checkpoint.size() < max_held_records || writable_;
}

void Ledger::commit_within(Duration delay) {
  const Duration due = loop_.uptime() + delay;
  if (timer_ != TimerId::none && (due_ <= due || !writable_)) return;
  loop_.cancel(timer_);
  due_ = due;
  timer_ = loop_.after(delay, [this] { commit(); });
}

void Ledger::commit() {
  loop_.cancel(std::exchange(timer_, TimerId::none));
  if (batch_.empty() && waiting_.empty()) return;
  const bool sync = !waiting_.empty();
  const Duration began = loop_.uptime();
  const std::optional<std::string> failure = journal_.commit(batch_, sync);
  const bool was_writable = std::exchange(writable_, !failure);
  if (failure) {
    commit_within(retry_interval);
  } else {
    telemetry_.committed(sync, loop_.uptime() - began);
    batch_ = {};
    for (const auto& release : std::exchange(waiting_, {})) release();
  }
  if (was_writable != writable_) on_health_(failure);
}

}  // namespace reckon
