// One journal on a machine that can crash. What is not synced waits in the machine's cache, and may be lost.
#pragma once

#include <memory>
#include <vector>

#include "actors/engine/ports.hpp"
#include "adapters/sim/random.hpp"
#include "store/journal.hpp"

namespace reckon::sim {

class Disk final : public JournalPort {
 public:
  // With a data directory, what is synced goes through RocksDB, and a start reads from there. A journal of another
  // `name` in that directory is set aside. The records are the same either way.
  Disk(std::string name, std::string directory) : name_(std::move(name)), directory_(std::move(directory)) {}

  void open();
  void close();                // Keeps all.
  bool crash(Random& random);  // Keeps some first part of what is not synced. Returns whether it lost any.

  Seq last() const override { return Seq{records_.size()}; }
  void read_checkpoint(const std::function<void(std::string_view, const Json&)>& visit) const override;
  std::optional<std::string> commit(const Batch& batch, bool sync) override;

  const std::vector<Fact>& records() const { return records_; }  // Those in the cache too.
  const Fact& at(Seq seq) const { return records_.at(number(seq) - 1); }
  const std::string& directory() const { return directory_; }

  std::function<bool()> is_full;
  std::function<void(const Fact&)> on_synced;

 private:
  void write_through();

  std::string name_;
  std::string directory_;
  std::optional<Journal> journal_;
  std::vector<Fact> records_;
  Members checkpoint_;
  std::vector<Batch> cached_;
};

}  // namespace reckon::sim
