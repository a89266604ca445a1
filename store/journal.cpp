#include "store/journal.hpp"

#include <fmt/core.h>

#include <atomic>

#include "store/writer.hpp"

namespace reckon {
namespace {

// How much of the history is read at each start, newest first. Replay checks the rest as it reads it.
constexpr std::uint64_t verified_history_bytes = std::uint64_t{256} << 20U;

// Read-only, so that a journal which fails is set aside just as it was found.
void inspect(const JournalFolder& folder, const std::string& cluster) {
  if (const std::string owner = folder.read_cluster(); owner != cluster) {
    throw StoreError(StoreError::Cause::foreign, fmt::format("the journal belongs to another cluster: {}, not {}",
                                                             Json(owner).dump(), Json(cluster).dump()));
  }
  folder.refuse_if_condemned();
  const Database database(folder.path(), Database::Mode::inspect);
  read_extent(database, folder.read_synced());
  database.verify_checksums(verified_history_bytes);
}

std::string move_aside(const JournalFolder& folder, const std::string& data_directory) {
  for (int count = 1;; ++count) {
    std::string path = fmt::format("{}/set-aside-{}", data_directory, count);
    if (path_exists(path)) continue;
    rename_path(folder.path(), path);
    return path;
  }
}

// A journal is made under another name, so that one under its own name is either whole or damaged.
JournalFolder draft_journal(const JournalFolder& folder, const std::string& cluster) {
  JournalFolder draft(folder.path() + ".new");
  remove_tree(draft.path());
  make_directories(draft.path());
  JournalWriter::create(draft);
  draft.write_label(cluster);
  return draft;
}

void require_consecutive(const Batch& batch, Seq last) {
  for (const Fact& record : batch.records) {
    last = next(last);
    if (record->seq != last) {
      throw std::logic_error(fmt::format("record {} was offered for position {}", number(record->seq), number(last)));
    }
  }
}

}  // namespace

struct Journal::State {
  State(DataDirectory locked, JournalOptions given) : directory(std::move(locked)), options(std::move(given)) {}

  DataDirectory directory;
  JournalOptions options;
  JournalFolder folder = JournalFolder::inside(directory.path());
  std::optional<SetAside> set_aside;
  std::optional<JournalWriter> writer;  // Absent after a failure.
  Seq last{};
  std::optional<std::string> damage;
  std::atomic<std::uint64_t> size_bytes = 0;

  // Continues the journal that is there, or says why it never can be.
  std::optional<std::string> resume() {
    try {
      inspect(folder, options.cluster);
      writer.emplace(folder, options, Seq::none);
      return std::nullopt;
    } catch (const StoreError& error) {
      if (error.cause() == StoreError::Cause::system) throw;
      return error.what();
    }
  }

  // The draft comes first, so that a full disk moves nothing aside unreported.
  void start_afresh(const std::optional<std::string>& flaw) {
    const JournalFolder draft = draft_journal(folder, options.cluster);
    if (flaw) set_aside = {move_aside(folder, directory.path()), *flaw};
    rename_path(draft.path(), folder.path());
    writer.emplace(folder, options, Seq::none);
  }

  void note_damage(const StoreError& error) {
    if (error.cause() != StoreError::Cause::damaged) return;
    damage = error.what();
    try {
      folder.condemn(*damage);
    } catch (const StoreError& unwritten) {
      *damage += fmt::format(" ({})", unwritten.what());
    }
  }

  // Returns why the work failed, if it did. The next piece of work then starts from what is on disk.
  template <class Work>
  std::optional<std::string> attempt(Work work) {
    if (damage) return damage;
    try {
      if (!writer) writer.emplace(folder, options, last);
      work(*writer);
      size_bytes = writer->size_bytes();
      return std::nullopt;
    } catch (const StoreError& error) {
      writer.reset();
      note_damage(error);
      return error.what();
    }
  }
};

Journal Journal::open(DataDirectory directory, JournalOptions options) {
  if (options.retain_size < minimum_retain_size) throw std::invalid_argument("the size to retain must be at least 4Mi");
  if (options.retain_for <= 0s) throw std::invalid_argument("the time to retain must be positive");
  auto state = std::make_unique<State>(std::move(directory), std::move(options));
  const auto flaw = path_exists(state->folder.path()) ? state->resume() : std::nullopt;
  if (!state->writer) state->start_afresh(flaw);
  state->last = state->writer->last();
  state->size_bytes = state->writer->size_bytes();
  return Journal(std::move(state));
}

Journal::Journal(std::unique_ptr<State> state) : state_(std::move(state)) {}
Journal::Journal(Journal&& other) noexcept = default;

Journal::~Journal() {
  if (state_ && state_->writer) state_->attempt([](JournalWriter& writer) { writer.append({}, true); });
}

const std::optional<SetAside>& Journal::set_aside() const { return state_->set_aside; }
const std::string& Journal::digest_key() const { return state_->directory.digest_key(); }
std::uint64_t Journal::size_bytes() const { return state_->size_bytes; }
Seq Journal::last() const { return state_->last; }
bool Journal::damaged() const { return state_->damage.has_value(); }

void Journal::read_checkpoint(const std::function<void(std::string_view, const Json&)>& visit) const {
  if (!state_->writer) throw StoreError(StoreError::Cause::system, "the journal is closed until a commit succeeds");
  try {
    reckon::read_checkpoint(state_->writer->database(), visit);
  } catch (const StoreError& error) {
    state_->note_damage(error);
    throw;
  }
}

std::optional<std::string> Journal::commit(const Batch& batch, bool sync) {
  require_consecutive(batch, state_->last);
  if (auto failure = state_->attempt([&](JournalWriter& writer) { writer.append(batch, sync); })) return failure;
  state_->last = state_->writer->last();
  // The batch is in, whatever happens here.
  state_->attempt([](JournalWriter& writer) { writer.retain_by_size(); });
  return std::nullopt;
}

void Journal::expire(Instant now) {
  // Without a writer, a batch may be waiting for its second try.
  if (state_->writer) state_->attempt([&](JournalWriter& writer) { writer.retain_by_age(now); });
}

}  // namespace reckon
