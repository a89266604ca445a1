// A journal's folder, and the small files that reckon keeps there beside RocksDB's.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "events/record.hpp"
#include "store/files.hpp"

namespace reckon {

inline constexpr std::int64_t journal_format = 1;

class JournalFolder {
 public:
  explicit JournalFolder(std::string path) : path_(std::move(path)) {}
  static JournalFolder inside(const std::string& data_directory) { return JournalFolder(data_directory + "/journal"); }

  const std::string& path() const { return path_; }

  // The label says what the journal is, so that it can be refused before RocksDB touches it.
  bool is_marked() const;
  void write_label(const std::string& cluster) const;
  std::string read_cluster() const;  // Throws StoreError unless the label is whole, and of a format that we know.

  // A verdict of damage, left for the next process to act on.
  void condemn(const std::string& why) const;
  void refuse_if_condemned() const;

  // The newest position known to have been synced. RocksDB cannot tell a log that was cut short from one that a
  // crash tore, but a journal that ends before this has lost something.
  Seq read_synced() const;
  File open_synced() const;
  static void write_synced(const File& file, Seq seq);

 private:
  std::string path_;
};

}  // namespace reckon
