#include "adapters/sim/disk.hpp"

namespace reckon::sim {

void Disk::open() {
  if (directory_.empty()) return;
  journal_.emplace(Journal::open(DataDirectory::open(directory_), {.cluster = name_}));
  if (journal_->last() != last()) throw std::runtime_error("the journal opened with other records than it was given");
}

void Disk::close() {
  write_through();
  journal_.reset();
}

bool Disk::crash(Random& random) {
  const std::size_t kept = random.one_in(2) ? 0 : random.below(cached_.size() + 1);
  const bool loses = kept < cached_.size();
  for (; cached_.size() > kept; cached_.pop_back()) records_.resize(records_.size() - cached_.back().records.size());
  close();
  return loses;
}

void Disk::read_checkpoint(const std::function<void(std::string_view, const Json&)>& visit) const {
  if (journal_) return journal_->read_checkpoint(visit);
  for (const auto& [name, value] : checkpoint_) visit(name, value);
}

std::optional<std::string> Disk::commit(const Batch& batch, bool sync) {
  if (is_full && is_full()) return "No space left on device";
  for (const Fact& record : batch.records) {
    if (record->seq != next(last())) throw std::logic_error("the journal's positions have a gap");
    records_.push_back(record);
  }
  cached_.push_back(batch);
  if (sync) write_through();
  return std::nullopt;
}

void Disk::write_through() {
  for (const Batch& batch : std::exchange(cached_, {})) {
    // No real machine crashes here, so there is no need for a real sync.
    if (const auto failure = journal_ ? journal_->commit(batch, false) : std::nullopt)
      throw std::runtime_error(*failure);
    for (const auto& [name, value] : batch.checkpoint) {
      if (value) {
        checkpoint_.insert_or_assign(name, value);
      } else {
        checkpoint_.erase(name);
      }
    }
    if (!on_synced) continue;
    for (const Fact& record : batch.records) on_synced(record);
  }
}

}  // namespace reckon::sim
