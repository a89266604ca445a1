#include "store/reader.hpp"

#include <algorithm>

#include "store/archive.hpp"
#include "store/capture_reader.hpp"
#include "store/files.hpp"
#include "store/keys.hpp"

namespace reckon {
namespace {

constexpr std::size_t names_at_once = 1024;

Fact first_of(const Archive& archive, Seq from, Direction direction) {
  Fact found;
  archive.scan(from, direction, [&](const Fact& record) {
    found = record;
    return false;
  });
  return found;
}

// The last record in [from, end) that is not after `time`. Times must ascend there.
Fact search(const Archive& archive, std::uint64_t from, std::uint64_t end, Instant time) {
  Fact found;
  while (from < end) {
    const std::uint64_t middle = from + (end - from) / 2;
    const Fact record = first_of(archive, Seq{middle}, Direction::backwards);
    if (record && number(record->seq) >= from) {
      if (record->time > time) {
        end = number(record->seq);
        continue;
      }
      found = record;
    }
    from = middle + 1;
  }
  return found;
}

std::string first_name_from(const Archive& archive, const std::string& from) {
  const std::vector<std::string> names = archive.names_from(from, 1);
  return names.empty() ? std::string() : names.front();
}

// The index has kinds in lower case, so the spelling comes from a record.
Key spelled(const Archive& archive, const std::string& name) {
  Key key;
  archive.scan_object(name, JournalReader::newest, Direction::backwards, [&](const Fact& record) {
    key = record->object;
    return false;
  });
  return key;
}

// Sorts after every name that begins with `part` and a slash.
std::string past_all_under(std::string_view part) { return std::string(part) + static_cast<char>('/' + 1); }

}  // namespace

JournalReader JournalReader::open(const std::string& path, const OnProgress& progress) {
  const bool is_journal = path != "-" && is_directory(path);
  return JournalReader(is_journal ? open_journal_archive(path) : read_capture_file(path, progress));
}

JournalReader::JournalReader(std::unique_ptr<const Archive> archive) : archive_(std::move(archive)) {}
JournalReader::JournalReader(JournalReader&& other) noexcept = default;
JournalReader::~JournalReader() = default;

const std::string& JournalReader::cluster() const { return archive_->summary().cluster; }
Seq JournalReader::first() const { return archive_->summary().first; }
Seq JournalReader::last() const { return archive_->summary().last; }
std::uint64_t JournalReader::size() const { return archive_->summary().size; }
const Json& JournalReader::capture_header() const { return archive_->summary().capture_header; }
const std::string& JournalReader::cut_short() const { return archive_->summary().cut_short; }

Fact JournalReader::get(Seq seq) const { return archive_->get(seq); }
void JournalReader::scan(const Visit& visit, Seq from) const { archive_->scan(from, Direction::forwards, visit); }
void JournalReader::scan_back(const Visit& visit, Seq from) const { archive_->scan(from, Direction::backwards, visit); }

void JournalReader::scan_object(const Key& object, const Visit& visit, Seq from) const {
  if (object.empty()) return scan(visit, from);
  archive_->scan_object(keys::object_name(object), from, Direction::forwards, visit);
}

void JournalReader::scan_object_back(const Key& object, const Visit& visit, Seq from) const {
  if (object.empty()) return scan_back(visit, from);
  archive_->scan_object(keys::object_name(object), from, Direction::backwards, visit);
}

std::vector<Seq> JournalReader::effects_of(Seq cause) const { return archive_->effects_of(cause); }

Seq JournalReader::position_at(Instant time) const {
  std::vector<Seq> ends = archive_->clock_resets();
  ends.push_back(next(last()));
  Fact best;
  Seq from = first();
  for (const Seq end : ends) {
    const Fact found = search(*archive_, number(from), number(end), time);
    if (found && (!best || found->time >= best->time)) best = found;
    from = end;
  }
  return best ? best->seq : Seq::none;
}

std::vector<std::string> JournalReader::kinds() const {
  std::vector<std::string> kinds;
  for (std::string name = first_name_from(*archive_, ""); !name.empty();) {
    kinds.emplace_back(spelled(*archive_, name).kind());
    const std::size_t slash = name.find('/');
    const std::string from = slash == std::string::npos ? name + '\1' : past_all_under(name.substr(0, slash));
    name = first_name_from(*archive_, from);
  }
  return kinds;
}

void JournalReader::scan_keys(std::string_view kind, std::string_view prefix, const VisitKey& visit) const {
  const std::string wanted = keys::object_name(Key(kind, "", prefix));
  std::string spelling;
  std::string from = wanted;
  // Most searches end after a few names, so the first helpings are small.
  for (std::size_t most = 4;; most = std::min(most * 4, names_at_once)) {
    const std::vector<std::string> names = archive_->names_from(from, most);
    for (const std::string& name : names) {
      if (!name.starts_with(wanted)) return;
      if (spelling.empty()) spelling = spelled(*archive_, name).kind();
      if (!visit(Key(spelling + name.substr(kind.size())))) return;
    }
    if (names.size() < most) return;
    from = names.back() + '\1';
  }
}

std::vector<Key> JournalReader::keys_named(std::string_view kind, std::string_view name) const {
  const std::string of_kind = keys::object_name(Key(kind, "", ""));
  std::vector<Key> found;
  for (std::string at = first_name_from(*archive_, of_kind); at.starts_with(of_kind);) {
    const std::string ns(Key(at).ns());
    const std::string wanted = keys::object_name(Key(kind, ns, name));
    if (at < wanted) {
      at = first_name_from(*archive_, wanted);
      continue;
    }
    if (at == wanted) found.push_back(spelled(*archive_, at));
    if (ns.empty()) break;  // Then no object of this kind has one.
    at = first_name_from(*archive_, past_all_under(of_kind + ns));
  }
  return found;
}

void JournalReader::read_checkpoint(const std::function<void(std::string_view, const Json&)>& visit) const {
  archive_->read_checkpoint(visit);
}

}  // namespace reckon
