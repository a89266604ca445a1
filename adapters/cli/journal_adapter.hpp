#pragma once

#include "actors/engine/ports.hpp"
#include "store/journal.hpp"

namespace reckon {

// The RocksDB journal as the engine's port.
class JournalAdapter final : public JournalPort {
 public:
  explicit JournalAdapter(Journal& journal) : journal_(journal) {}

  Seq last() const override { return journal_.last(); }
  void read_checkpoint(const std::function<void(std::string_view, const Json&)>& visit) const override {
    journal_.read_checkpoint(visit);
  }
  std::optional<std::string> commit(const Batch& batch, bool sync) override { return journal_.commit(batch, sync); }

 private:
  Journal& journal_;
};

}  // namespace reckon
