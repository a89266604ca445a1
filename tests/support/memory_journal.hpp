#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/engine/ports.hpp"

namespace reckon {

// A journal that knows what is synced.
class MemoryJournal final : public JournalPort {
 public:
  Seq last() const override { return Seq{records.size()}; }
  Seq last_synced() const { return Seq{synced_records_}; }
  Fact at(Seq seq) const { return records.at(number(seq) - 1); }

  void read_checkpoint(const std::function<void(std::string_view, const Json&)>& visit) const override {
    for (const auto& [name, value] : checkpoint) visit(name, value);
  }

  std::optional<std::string> commit(const Batch& batch, bool sync) override {
    if (failure) return failure;
    for (const Fact& record : batch.records) {
      if (record->seq != next(last())) throw std::logic_error("the journal's positions have a gap");
      records.push_back(record);
    }
    for (const auto& [name, value] : batch.checkpoint) checkpoint[name] = value;
    std::erase_if(checkpoint, [](const auto& entry) { return entry.second.is_null(); });
    if (sync) {
      synced_records_ = records.size();
      synced_checkpoint_ = checkpoint;
    }
    return std::nullopt;
  }

  void lose_unsynced() {
    records.resize(synced_records_);
    checkpoint = synced_checkpoint_;
  }

  std::vector<Fact> records;
  Members checkpoint;
  std::optional<std::string> failure;  // While set, no commit succeeds.

 private:
  std::size_t synced_records_ = 0;
  Members synced_checkpoint_;
};

}  // namespace reckon
