// Journals in temporary directories, for the tests of the store, of replay and of their commands.
#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "store/files.hpp"
#include "store/journal.hpp"

namespace reckon {

inline constexpr Instant toy_epoch = from_unix_micros(1'700'000'000'000'000);

class ToyDirectory {
 public:
  ToyDirectory() {
    const char* const parent = std::getenv("TMPDIR");
    root_ = std::string(parent != nullptr ? parent : "/tmp") + "/reckon-journal-XXXXXX";
    if (::mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot make " + root_);
  }
  ToyDirectory(const ToyDirectory&) = delete;
  ToyDirectory& operator=(const ToyDirectory&) = delete;
  ~ToyDirectory() { remove_tree(root_); }

  std::string path() const { return root_ + "/data"; }
  std::string folder() const { return path() + "/journal"; }
  Journal open(JournalOptions options = {.cluster = "toy"}) const {
    return Journal::open(DataDirectory::open(path()), std::move(options));
  }

 private:
  std::string root_;
};

// Gives the record the batch's next position.
inline Fact add(Batch& batch, const Journal& journal, Record record) {
  record.seq = Seq{number(journal.last()) + batch.records.size() + 1};
  if (record.time == Instant()) record.time = toy_epoch;
  return batch.records.emplace_back(std::make_shared<const Record>(std::move(record)));
}

inline void must_commit(Journal& journal, const Batch& batch, bool sync = false) {
  if (const auto failure = journal.commit(batch, sync)) throw std::runtime_error(*failure);
}

inline Fact append(Journal& journal, Record record, std::vector<Fact> references = {}) {
  Batch batch{.references = std::move(references)};
  Fact fact = add(batch, journal, std::move(record));
  must_commit(journal, batch);
  return fact;
}

}  // namespace reckon
