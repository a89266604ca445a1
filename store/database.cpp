#include "store/database.hpp"

#include <rocksdb/cache.h>
#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/sst_partitioner.h>
#include <rocksdb/table.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <vector>

#include "store/error.hpp"
#include "store/keys.hpp"
#include "store/pinned_folder.hpp"

namespace reckon {
namespace {

constexpr std::uint64_t kibibyte = 1024;
constexpr std::uint64_t mebibyte = 1024 * kibibyte;
constexpr std::uint64_t checkpoint_per_buffer = 16;
constexpr std::uint64_t largest_kept_batch_bytes = 256 * kibibyte;

void check(const rocksdb::Status& status) {
  if (status.ok()) return;
  // A damaged MANIFEST also shows as a missing file, an unknown table or an unsupported feature.
  if (status.IsCorruption() || status.IsPathNotFound() || status.IsNotFound() || status.IsInvalidArgument() ||
      status.IsNotSupported()) {
    throw StoreError::damage(status.ToString());
  }
  const char* const what = status.IsNoSpace() ? "the journal's disk is full: " : "cannot use the journal: ";
  throw StoreError(StoreError::Cause::system, what + status.ToString());
}

// RocksDB's own log would cost disk and CPU, and every failure reaches us as a status anyway.
class Silence : public rocksdb::Logger {
 public:
  Silence() : Logger(rocksdb::HEADER_LEVEL) {}
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

// Keeps the first failure of a flush or compaction. We recover by opening again, so RocksDB is told not to try.
class FailureWatch : public rocksdb::EventListener {
 public:
  void OnBackgroundError(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status* status) override {
    const std::lock_guard lock(mutex_);
    if (failure_.ok()) failure_ = *status;
  }
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*status*/,
                            bool* automatic) override {
    *automatic = false;
  }
  rocksdb::Status failure() const {
    const std::lock_guard lock(mutex_);
    return failure_;
  }

 private:
  mutable std::mutex mutex_;
  rocksdb::Status failure_;
};

rocksdb::DBOptions database_options(Database::Mode mode, std::uint64_t disk_bytes, std::uint64_t buffer_bytes) {
  rocksdb::DBOptions options;
  options.create_if_missing = options.create_missing_column_families = mode == Database::Mode::create;
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.atomic_flush = true;  // The files always hold whole batches, and each flush frees a whole log.
  options.max_total_wal_size = 2 * buffer_bytes;
  options.max_manifest_file_size = std::max(disk_bytes / 256, 64 * kibibyte);
  options.allow_fallocate = false;
  options.writable_file_max_buffer_size = 64 * kibibyte;
  options.allow_concurrent_memtable_write = false;
  options.max_background_jobs = 2;
  options.max_file_opening_threads = 1;
  options.max_open_files = mode == Database::Mode::snapshot ? 256 : 64;
  // A reader pays only for the files that it reads. It still learns at once if one is missing.
  options.skip_checking_sst_file_sizes_on_db_open = mode == Database::Mode::snapshot;
  options.table_cache_numshardbits = 0;
  options.skip_stats_update_on_db_open = true;
  options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
  options.info_log = std::make_shared<Silence>();
  return options;
}

rocksdb::ColumnFamilyOptions shared_table_options(std::uint64_t buffer_bytes) {
  rocksdb::BlockBasedTableOptions blocks;
  blocks.block_cache = rocksdb::NewLRUCache(2 * mebibyte, 0);
  blocks.block_size = 32 * kibibyte;  // Neighbouring records repeat each other, which LZ4 sees only within a block.
  rocksdb::ColumnFamilyOptions options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(blocks));
  options.write_buffer_size = buffer_bytes;
  options.compression = rocksdb::kLZ4Compression;
  options.ttl = options.periodic_compaction_seconds = 0;
  options.level0_slowdown_writes_trigger = 48;
  options.level0_stop_writes_trigger = 64;
  return options;
}

// In the order of `Table`.
std::vector<rocksdb::ColumnFamilyDescriptor> describe_tables(std::uint64_t buffer_bytes) {
  const rocksdb::ColumnFamilyOptions shared = shared_table_options(buffer_bytes);

  // Overwritten at random and read only at a start: merge as seldom as twice its size on disk allows.
  rocksdb::ColumnFamilyOptions state = shared;
  state.compaction_style = rocksdb::kCompactionStyleUniversal;
  state.compaction_options_universal.max_size_amplification_percent = 100;
  state.level0_file_num_compaction_trigger = 8;

  // Files never overlap, so each moves to the last level at once, unread, and stays there until it is deleted.
  rocksdb::ColumnFamilyOptions records = shared;
  records.num_levels = 2;
  records.level0_file_num_compaction_trigger = 1;

  // A merge rewrites the current segment's entries alone, since no file of the last level spans two segments.
  rocksdb::ColumnFamilyOptions index = shared;
  index.num_levels = 2;
  index.level0_file_num_compaction_trigger = 16;
  index.sst_partitioner_factory = rocksdb::NewSstPartitionerFixedPrefixFactory(keys::position_bytes);

  return {{rocksdb::kDefaultColumnFamilyName, state}, {"records", records}, {"index", index}};
}

}  // namespace

struct Database::State {
  std::uint64_t buffer_bytes = 0;
  std::uint64_t largest_buffer_bytes = 0;
  std::uint64_t bytes_since_fitting = 0;
  std::shared_ptr<FailureWatch> watch = std::make_shared<FailureWatch>();
  std::unique_ptr<rocksdb::Env> pinned;
  std::unique_ptr<rocksdb::DB> db;
  std::vector<rocksdb::ColumnFamilyHandle*> tables;
  rocksdb::WriteBatch changes;

  rocksdb::ColumnFamilyHandle* handle(Table table) const { return tables[static_cast<std::size_t>(table)]; }

  std::unique_ptr<rocksdb::Iterator> iterate(Table table) const {
    rocksdb::ReadOptions options;
    options.fill_cache = table == Table::index;  // The others are scanned once.
    return std::unique_ptr<rocksdb::Iterator>(db->NewIterator(options, handle(table)));
  }

  // Each flush adds files, and the more there are of the checkpoint, the more often all of it is merged. So the buffers
  // grow with the checkpoint, and a small cluster does not pay for a large one's.
  void fit_buffers() {
    std::uint64_t checkpoint_bytes = 0;
    db->GetIntProperty(handle(Table::state), rocksdb::DB::Properties::kLiveSstFilesSize, &checkpoint_bytes);
    const std::uint64_t fitting = std::min(checkpoint_bytes / checkpoint_per_buffer, largest_buffer_bytes);
    bytes_since_fitting = 0;
    if (fitting < 2 * buffer_bytes) return;
    buffer_bytes = std::bit_floor(fitting);
    for (rocksdb::ColumnFamilyHandle* table : tables)
      check(db->SetOptions(table, {{"write_buffer_size", std::to_string(buffer_bytes)}}));
    check(db->SetDBOptions({{"max_total_wal_size", std::to_string(2 * buffer_bytes)}}));
  }

  std::vector<rocksdb::LiveFileMetaData> files() const {
    std::vector<rocksdb::LiveFileMetaData> all;
    db->GetLiveFilesMetaData(&all);
    return all;
  }
};

Database::Database(const std::string& path, Mode mode, std::uint64_t disk_bytes) : state_(std::make_unique<State>()) {
  state_->largest_buffer_bytes = std::clamp(disk_bytes / 32, 128 * kibibyte, 16 * mebibyte);
  state_->buffer_bytes = std::min(state_->largest_buffer_bytes, mebibyte);
  rocksdb::DBOptions options = database_options(mode, disk_bytes, state_->buffer_bytes);
  options.listeners.push_back(state_->watch);
  if (mode == Mode::snapshot) {
    state_->pinned = pin_folder(path);
    options.env = state_->pinned.get();
  }
  const auto tables = describe_tables(state_->buffer_bytes);
  rocksdb::DB* db = nullptr;
  check(mode == Mode::create || mode == Mode::write
            ? rocksdb::DB::Open(options, path, tables, &state_->tables, &db)
            : rocksdb::DB::OpenForReadOnly(options, path, tables, &state_->tables, &db));
  state_->db.reset(db);
}

Database::~Database() {
  for (rocksdb::ColumnFamilyHandle* table : state_->tables) state_->db->DestroyColumnFamilyHandle(table);
}

std::optional<std::string> Database::get(Table table, std::string_view key) const {
  std::string value;
  const rocksdb::Status status = state_->db->Get({}, state_->handle(table), key, &value);
  if (status.IsNotFound()) return std::nullopt;
  check(status);
  return value;
}

void Database::scan(Table table, std::string_view from, const Visit& visit) const {
  const auto entry = state_->iterate(table);
  entry->Seek(from);
  while (entry->Valid() && visit(entry->key().ToStringView(), entry->value().ToStringView())) entry->Next();
  check(entry->status());
}

void Database::scan_prefix(Table table, std::string_view prefix, const Visit& visit) const {
  scan(table, prefix, [&](std::string_view key, std::string_view value) {
    return key.starts_with(prefix) && visit(key.substr(prefix.size()), value);
  });
}

std::string Database::last_key(Table table) const {
  const auto entry = state_->iterate(table);
  entry->SeekToLast();
  check(entry->status());
  return entry->Valid() ? entry->key().ToString() : std::string();
}

std::string Database::last_flushed_key(Table table) const {
  std::string last;
  for (const auto& file : state_->files()) {
    if (file.column_family_name == state_->handle(table)->GetName()) last = std::max(last, file.largestkey);
  }
  return last;
}

void Database::verify_checksums(std::uint64_t budget_bytes) const {
  auto files = state_->files();
  std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) { return a.file_number > b.file_number; });
  const rocksdb::Options options = state_->db->GetOptions();
  std::uint64_t spent = 0;
  for (const auto& file : files) {
    if (file.column_family_name != rocksdb::kDefaultColumnFamilyName) {
      if (spent >= budget_bytes) continue;
      spent += file.size;
    }
    check(rocksdb::VerifySstFileChecksum(options, rocksdb::EnvOptions(), file.db_path + file.name));
  }
}

void Database::put(Table table, std::string_view key, std::string_view value) {
  check(state_->changes.Put(state_->handle(table), key, value));
}

void Database::remove(Table table, std::string_view key) { check(state_->changes.Delete(state_->handle(table), key)); }

std::size_t Database::write(bool sync) {
  rocksdb::WriteOptions options;
  options.sync = sync;
  rocksdb::Status status = state_->watch->failure();
  if (status.ok()) status = state_->db->Write(options, &state_->changes);
  const std::size_t size = state_->changes.GetDataSize();
  state_->changes.Clear();
  // Clearing keeps the memory, which suits the usual batch but not the huge one of a first list.
  if (size > largest_kept_batch_bytes) state_->changes = rocksdb::WriteBatch();
  check(status);
  state_->bytes_since_fitting += size;
  if (state_->bytes_since_fitting >= state_->buffer_bytes) state_->fit_buffers();
  return size;
}

void Database::check_background_work() const { check(state_->watch->failure()); }

void Database::start_new_files() {
  rocksdb::FlushOptions options;
  options.wait = false;
  options.allow_write_stall = true;  // Otherwise this call would wait for earlier flushes.
  check(state_->db->Flush(options, state_->tables));
}

void Database::delete_files_before(Table table, std::string_view end) {
  const rocksdb::Slice limit(end);
  check(rocksdb::DeleteFilesInRange(state_->db.get(), state_->handle(table), nullptr, &limit, false));
}

std::uint64_t Database::size_bytes() const {
  std::uint64_t files = 0;
  std::uint64_t logs = 0;  // The write-ahead logs hold what the buffers do.
  state_->db->GetAggregatedIntProperty(rocksdb::DB::Properties::kLiveSstFilesSize, &files);
  state_->db->GetAggregatedIntProperty(rocksdb::DB::Properties::kCurSizeAllMemTables, &logs);
  return files + logs;
}

std::uint64_t Database::flushed_bytes(Table table, std::string_view from, std::string_view end) const {
  const rocksdb::Range range(from, end);
  std::uint64_t size = 0;
  check(state_->db->GetApproximateSizes(rocksdb::SizeApproximationOptions(), state_->handle(table), &range, 1, &size));
  return size;
}

std::uint64_t Database::buffer_bytes() const { return state_->buffer_bytes; }

}  // namespace reckon
