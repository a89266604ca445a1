#include "store/reader.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <thread>

#include "store/contents.hpp"
#include "store/folder.hpp"
#include "store/index.hpp"
#include "store/keys.hpp"

namespace reckon {
namespace {

constexpr int most_tries = 100;
constexpr Duration pause_between_tries = 10ms;

JournalFolder find_journal(const std::string& path) {
  const auto entries = list_directory(path);
  if (JournalFolder folder(path); folder.is_marked()) return folder;
  if (entries.contains("journal")) return JournalFolder::inside(path);
  throw StoreError(StoreError::Cause::foreign, fmt::format("{} holds no reckon journal", path));
}

void allow_many_open_files() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

struct JournalReader::State {
  // The mark is read before the database, which a running operator can then only have taken further.
  explicit State(const JournalFolder& folder)
      : cluster(folder.read_cluster()),
        synced(folder.read_synced()),
        database(folder.path(), Database::Mode::snapshot),
        extent(read_extent(database, synced)),
        index(database) {}

  std::string cluster;
  Seq synced;
  Database database;
  Extent extent;
  Index index;
};

JournalReader JournalReader::open(const std::string& path) {
  const JournalFolder folder = find_journal(path);
  allow_many_open_files();
  for (int tries = 1;; ++tries) {
    const auto files = list_directory(folder.path());
    try {
      return JournalReader(std::make_unique<State>(folder));
    } catch (const StoreError&) {
      // A file that a running operator replaces just now looks like damage. Real damage holds still.
      std::this_thread::sleep_for(pause_between_tries);
      if (tries == most_tries || list_directory(folder.path()) == files) throw;
    }
  }
}

JournalReader::JournalReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
JournalReader::JournalReader(JournalReader&& other) noexcept = default;
JournalReader::~JournalReader() = default;

const std::string& JournalReader::cluster() const { return state_->cluster; }
Seq JournalReader::first() const { return state_->extent.first(); }
Seq JournalReader::last() const { return state_->extent.last; }

Fact JournalReader::get(Seq seq) const {
  if (seq > last()) return nullptr;
  if (seq >= first()) return read_record(state_->database, seq);
  for (const Seq segment : state_->extent.segments) {
    const auto key = state_->database.get(Table::index, keys::copies_in(segment) + keys::position(seq));
    if (key) return decode_stored(seq, state_->database.get(Table::records, *key).value_or(""));
  }
  return nullptr;
}

void JournalReader::scan(const Visit& visit, Seq from) const {
  scan_records(state_->database, std::max(from, first()), visit);
}

void JournalReader::scan_object(const Key& object, const Visit& visit) const {
  if (object.empty()) return scan(visit);
  for (const Seq seq : state_->index.records_of(state_->database, state_->extent, object)) {
    if (!visit(read_record(state_->database, seq))) return;
  }
}

std::vector<Seq> JournalReader::effects_of(Seq cause) const {
  return state_->index.effects_of(state_->database, state_->extent, cause);
}

void JournalReader::read_checkpoint(const std::function<void(std::string_view, const Json&)>& visit) const {
  reckon::read_checkpoint(state_->database, visit);
}

}  // namespace reckon
