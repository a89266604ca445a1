// RocksDB, tuned for a journal, as three ordered tables of bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace reckon {

enum class Table : std::uint8_t { state, records, index };

// Every call throws StoreError, as `damaged` or `system`, when RocksDB fails. One thread at a time may use it.
class Database {
 public:
  enum class Mode : std::uint8_t {
    create,
    write,
    inspect,   // Read-only, while nobody writes.
    snapshot,  // Read-only, holding every file open so that a writer may delete them meanwhile.
  };
  // Returns whether to go on. The views last for the call.
  using Visit = std::function<bool(std::string_view key, std::string_view value)>;

  // A writer's buffers are sized to suit `disk_bytes`, the space that the whole should fit in.
  Database(const std::string& path, Mode mode, std::uint64_t disk_bytes = 0);
  ~Database();

  std::optional<std::string> get(Table table, std::string_view key) const;
  void scan(Table table, std::string_view from, const Visit& visit) const;
  // Visits the keys that start with `prefix`, less that prefix.
  void scan_prefix(Table table, std::string_view prefix, const Visit& visit) const;
  std::string last_key(Table table) const;          // Empty if there is none.
  std::string last_flushed_key(Table table) const;  // The same, leaving out what is only in the write-ahead log.
  // Checks all files of the state table, and the newest of the others up to `budget_bytes`.
  void verify_checksums(std::uint64_t budget_bytes) const;

  // Changes gather until `write` applies them at once. It returns their size.
  void put(Table table, std::string_view key, std::string_view value = {});
  void remove(Table table, std::string_view key);
  std::size_t write(bool sync);

  // Throws if a flush or a compaction has failed. So does `write`, until the database is opened again.
  void check_background_work() const;
  void start_new_files();  // What is written next shares no file of records with what came before.
  // Deletes the files that hold only keys below `end`. Other such keys stay, so callers must not look there.
  void delete_files_before(Table table, std::string_view end);

  std::uint64_t size_bytes() const;  // An estimate, as the next one.
  std::uint64_t flushed_bytes(Table table, std::string_view from, std::string_view end) const;
  std::uint64_t buffer_bytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reckon
