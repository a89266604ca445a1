#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <thread>

#include "store/archive.hpp"
#include "store/contents.hpp"
#include "store/folder.hpp"
#include "store/index.hpp"
#include "store/keys.hpp"

namespace reckon {
namespace {

constexpr int most_tries = 100;
constexpr Duration pause_between_tries = 10ms;

JournalFolder find_journal(const std::string& path) {
  if (JournalFolder folder(path); folder.is_marked()) return folder;
  if (list_directory(path).contains("journal")) {
    // That may be a data directory's own name, as after `bench --keep`.
    const JournalFolder folder = JournalFolder::inside(path);
    const JournalFolder deeper = JournalFolder::inside(folder.path());
    return !folder.is_marked() && deeper.is_marked() ? deeper : folder;
  }
  throw StoreError(StoreError::Cause::foreign, fmt::format("{} holds no reckon journal", path));
}

void allow_many_open_files() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

class JournalArchive final : public Archive {
 public:
  // The mark is read before the database, which a running operator can then only have taken further.
  explicit JournalArchive(const JournalFolder& folder)
      : summary_{.cluster = folder.read_cluster()},
        synced_(folder.read_synced()),
        database_(folder.path(), Database::Mode::snapshot),
        extent_(read_extent(database_, synced_)),
        index_(database_, extent_) {
    summary_.first = extent_.first();
    summary_.last = extent_.last;
    summary_.size = number(next(extent_.last)) - number(extent_.first());
  }

  const Summary& summary() const override { return summary_; }

  Fact get(Seq seq) const override {
    if (seq > extent_.last) return nullptr;
    if (seq >= extent_.first()) return read_record(database_, seq);
    for (const Seq segment : extent_.segments) {
      const auto key = database_.get(Table::index, keys::copies_in(segment) + keys::position(seq));
      if (key) return decode_stored(seq, database_.get(Table::records, *key).value_or(""));
    }
    return nullptr;
  }

  void scan(Seq from, Direction direction, const Visit& visit) const override {
    if (direction == Direction::forwards) return scan_records(database_, std::max(from, extent_.first()), visit);
    for (std::uint64_t seq = number(std::min(from, extent_.last)); seq >= number(extent_.first()); --seq) {
      if (!visit(read_record(database_, Seq{seq}))) return;
    }
  }

  void scan_object(const std::string& name, Seq from, Direction direction, const Visit& visit) const override {
    index_.visit_records(database_, extent_, name, from, direction,
                         [&](Seq seq) { return visit(read_record(database_, seq)); });
  }

  std::vector<Seq> effects_of(Seq cause) const override { return index_.effects_of(database_, extent_, cause); }
  std::vector<Seq> clock_resets() const override { return index_.clock_resets(database_, extent_); }

  std::vector<std::string> names_from(const std::string& from, std::size_t most) const override {
    return index_.names_from(database_, extent_, from, most);
  }

  void read_checkpoint(const std::function<void(std::string_view, const Json&)>& visit) const override {
    reckon::read_checkpoint(database_, visit);
  }

 private:
  Summary summary_;
  Seq synced_;
  Database database_;
  Extent extent_;
  Index index_;
};

}  // namespace

std::unique_ptr<Archive> open_journal_archive(const std::string& path) {
  const JournalFolder folder = find_journal(path);
  allow_many_open_files();
  std::map<std::string, std::uint64_t> files;
  for (int tries = 1;; ++tries) {
    try {
      return std::make_unique<JournalArchive>(folder);
    } catch (const StoreError&) {
      // A file that a running operator replaces just now looks like damage. Real damage holds still.
      std::this_thread::sleep_for(pause_between_tries);
      const auto before = std::exchange(files, list_directory(folder.path()));
      if (tries == most_tries || files == before) throw;
    }
  }
}

}  // namespace reckon
