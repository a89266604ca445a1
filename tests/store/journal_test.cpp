#include "store/journal.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <future>
#include <thread>

#include "store/database.hpp"
#include "tests/store/samples.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

unsigned mode_of(const std::string& path) {
  struct stat status {};
  REQUIRE(::stat(path.c_str(), &status) == 0);
  return status.st_mode & 0777U;
}

std::vector<Seq> positions_of(const JournalReader& reader, const char* object) {
  std::vector<Seq> positions;
  reader.scan_object(Key(object), [&](const Fact& record) {
    positions.push_back(record->seq);
    return true;
  });
  return positions;
}

// While it lives, no file of this process grows past `bytes`: writes fail as on a full disk, some of them halfway.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FullDisk() {
    ::setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

}  // namespace

TEST_CASE("records, the checkpoint and the digest key outlive the process") {
  const ToyDirectory directory;
  Batch batch{.checkpoint = {{"kept", "old"}, {"removed", 1}}};
  std::string key;
  {
    Journal journal = directory.open();
    CHECK(journal.last() == Seq::none);
    add(batch, journal, pod(1));
    add(batch, journal, pod(2));
    must_commit(journal, batch, true);
    must_commit(journal, {.checkpoint = {{"kept", "new"}, {"removed", nullptr}}});
    key = journal.digest_key();
  }
  const Journal journal = directory.open();
  CHECK_FALSE(journal.set_aside());
  CHECK(journal.last() == Seq{2});
  CHECK(checkpoint_of(journal) == R"({"kept": "new"})"_json);
  CHECK(all_records(JournalReader::open(directory.path())) == std::vector{*batch.records[0], *batch.records[1]});
  CHECK(key.size() == 32);
  CHECK(journal.digest_key() == key);
  CHECK(ToyDirectory().open().digest_key() != key);
}

TEST_CASE("a batch out of order and a retention below the minimum are refused") {
  const ToyDirectory directory;
  CHECK_THROWS_WITH(directory.open({.retain_size = minimum_retain_size - 1}), Contains("at least 4Mi"));
  CHECK_THROWS_WITH(directory.open({.retain_for = 0s}), Contains("positive"));
  Journal journal = directory.open();
  const Fact first = append(journal, pod(1));
  CHECK_THROWS_WITH(journal.commit({.records = {first}}, false), "record 1 was offered for position 2");
}

TEST_CASE("the data directory is private whatever the umask") {
  const ToyDirectory directory;
  ::umask(0);
  make_directories(directory.path() + "/lost+found");
  const Journal journal = directory.open();
  CHECK(mode_of(directory.path()) == 0700);
  CHECK(mode_of(directory.folder()) == 0700);
  CHECK(mode_of(directory.path() + "/digest.key") == 0600);
  for (const auto& entry : list_directory(directory.folder())) {
    CHECK(mode_of(directory.folder() + "/" + entry.first) == 0600);
  }
}

TEST_CASE("a second operator is locked out until the first is gone") {
  const ToyDirectory directory;
  std::optional<DataDirectory> first = DataDirectory::open(directory.path());
  CHECK_THROWS_WITH(DataDirectory::open(directory.path(), 0s), Contains("is locked by another"));
  auto second = std::async(std::launch::async, [&] { return DataDirectory::open(directory.path(), 10min).path(); });
  first.reset();
  CHECK(second.get() == directory.path());
}

TEST_CASE("a directory with other people's files is refused and left alone") {
  const ToyDirectory directory;
  make_directories(directory.path());
  replace_file(directory.path() + "/thesis.tex", "text");
  ::chmod(directory.path().c_str(), 0755);
  CHECK_THROWS_WITH(directory.open(), Contains("foreign") && Contains("thesis.tex"));
  CHECK(list_directory(directory.path()).size() == 1);
  CHECK(mode_of(directory.path()) == 0755);
  CHECK_THROWS_WITH(DataDirectory::open(directory.path() + "/thesis.tex"), Contains("cannot create the directory"));
}

TEST_CASE("what a kill during creation leaves behind still opens") {
  const ToyDirectory directory;
  make_directories(directory.path() + "/journal.new");
  for (const char* name : {"/reckon.lock", "/digest.key.new", "/journal.new/CURRENT"}) {
    replace_file(directory.path() + name, "");
  }
  Journal journal = directory.open();
  CHECK_FALSE(journal.set_aside());
  CHECK(append(journal, pod(1))->seq == Seq{1});
}

TEST_CASE("the indexes find an object's records and a cause's effects, across segments") {
  const ToyDirectory directory;
  Journal journal = directory.open();
  append(journal, {.object = Key("Pod/team/a")});
  append(journal, {.object = Key("Pod/team/ab"), .causes = {Seq{1}}});
  journal.expire(toy_epoch + 24h);
  append(journal, {.object = Key("Pod/team/a"), .causes = {Seq{1}, Seq{2}}});
  const JournalReader reader = JournalReader::open(directory.path());
  CHECK(positions_of(reader, "pOD/team/a") == std::vector{Seq{1}, Seq{3}});
  CHECK(positions_of(reader, "Pod/team/A").empty());
  CHECK(reader.effects_of(Seq{1}) == std::vector{Seq{2}, Seq{3}});
  CHECK(reader.effects_of(Seq{3}).empty());
  CHECK(reader.get(Seq{4}) == nullptr);
}

TEST_CASE("the indexes agree with a scan, whether their entries are stored or in the tail") {
  const ToyDirectory directory;
  std::vector<Seq> of_object;
  std::vector<Seq> of_cause;
  for (int runs = 0; runs < 3; ++runs) {
    Journal journal = directory.open();
    for (std::uint64_t count = 0; count < 200; ++count) {
      Record record = pod(count, 8000);
      if (journal.last() > Seq{300}) record.causes = {Seq{255 + count % 3}};
      const Fact fact = append(journal, record);
      if (fact->object.name() == "pod-3") of_object.push_back(fact->seq);
      if (fact->causes == std::vector{Seq{256}}) of_cause.push_back(fact->seq);
    }
  }
  const JournalReader reader = JournalReader::open(directory.path());
  CHECK(positions_of(reader, "Pod/team/pod-3") == of_object);
  CHECK(reader.effects_of(Seq{256}) == of_cause);
}

TEST_CASE("a full disk fails commits, and the grown batch goes in whole once there is space") {
  const ToyDirectory directory;
  std::optional<Journal> journal = directory.open();
  std::vector<Record> expected{*append(*journal, pod(1, 1000))};
  Batch batch{.checkpoint = {{"name", 1}}};
  std::vector<std::optional<std::string>> failures;
  {
    const FullDisk full(GENERATE(0, 20, 1500, 40000));
    for (int tries = 0; tries < 3; ++tries) {
      expected.push_back(*add(batch, *journal, pod(tries, 50000)));
      failures.push_back(journal->commit(batch, true));
      journal->expire(toy_epoch + 24h);
    }
  }
  for (const auto& failure : failures) CHECK_THAT(failure.value_or(""), Contains("File too large"));
  CHECK_FALSE(journal->damaged());
  CHECK(journal->last() == Seq{1});
  must_commit(*journal, batch, true);
  journal.reset();
  CHECK_FALSE(directory.open().set_aside());
  CHECK(all_records(JournalReader::open(directory.path())) == expected);
}

TEST_CASE("a batch that was written although its commit failed is not written twice") {
  const ToyDirectory directory;
  Journal journal = directory.open();
  Batch batch;
  add(batch, journal, pod(1));
  // A sync that fails after its write went through cannot be provoked, so a twin stands in for its result.
  const ToyDirectory twin;
  {
    Journal other = twin.open();
    must_commit(other, batch, true);
  }
  std::optional<std::string> failure;
  {
    const FullDisk full(0);
    failure = journal.commit(batch, true);
  }
  REQUIRE(failure);
  remove_tree(directory.folder());
  copy_folder(twin.folder(), directory.folder());
  add(batch, journal, pod(2));
  must_commit(journal, batch, true);
  const JournalReader reader = JournalReader::open(directory.path());
  CHECK(all_records(reader) == std::vector{*batch.records[0], *batch.records[1]});
}

TEST_CASE("opening on a full disk is an error, not damage") {
  const ToyDirectory directory;
  {
    Journal journal = directory.open();
    append(journal, pod(1));
  }
  std::optional<StoreError::Cause> cause;
  try {
    const FullDisk full(0);
    directory.open();
  } catch (const StoreError& error) {
    cause = error.cause();
  }
  CHECK(cause == StoreError::Cause::system);
  CHECK(directory.open().last() == Seq{1});
}

TEST_CASE("age drops whole segments, and spares the checkpoint and what retained decisions saw") {
  const ToyDirectory directory;
  Journal journal = directory.open({.cluster = "toy", .retain_for = 8h});
  must_commit(journal, {.checkpoint = {{"name", 1}}});
  const Fact seen = append(journal, pod(1));
  const Fact unseen = append(journal, pod(2, mebibyte));
  journal.expire(toy_epoch + 2h);
  const Fact decision = append(journal, pod(3, 100, toy_epoch + 2h), {seen});
  journal.expire(toy_epoch + 8h);
  CHECK(JournalReader::open(directory.path()).first() == Seq{1});

  journal.expire(toy_epoch + 9h);
  const JournalReader reader = JournalReader::open(directory.path());
  CHECK(all_records(reader) == std::vector{*decision});
  REQUIRE(reader.get(seen->seq));
  CHECK(*reader.get(seen->seq) == *seen);
  CHECK(reader.get(unseen->seq) == nullptr);

  // Files go once RocksDB's own thread has placed them.
  for (int waits = 0; waits < 6000 && disk_use(directory.folder()) > mebibyte / 2; ++waits) {
    std::this_thread::sleep_for(10ms);
    journal.expire(toy_epoch + 11h);
  }
  CHECK(disk_use(directory.folder()) <= mebibyte / 2);
  journal.expire(toy_epoch + 11h);
  const JournalReader empty = JournalReader::open(directory.path());
  CHECK(empty.first() == Seq{4});
  CHECK(empty.last() == Seq{3});
  CHECK(checkpoint_of(empty) == R"({"name": 1})"_json);
}

TEST_CASE("a segment stores an older fact once, also across a restart") {
  const ToyDirectory directory;
  Fact large;
  for (int runs = 0; runs < 3; ++runs) {
    Journal journal = directory.open();
    if (runs == 0) {
      large = append(journal, pod(1, mebibyte));
      append(journal, pod(2), {large});
      journal.expire(toy_epoch + 24h);
    }
    for (int count = 0; count < 3; ++count) append(journal, pod(count), {large, large});
  }
  CHECK(directory.open().size_bytes() / mebibyte == 2);
}

TEST_CASE("under churn of ten times the limit, the disk stays near it and readers see whole journals") {
  const ToyDirectory directory;
  const JournalOptions options{.cluster = "toy", .retain_size = 8 * mebibyte};
  std::optional<Journal> journal = directory.open(options);
  const Fact settings = append(*journal, {.type = RecordType::start, .body = "settings"});

  const auto is_whole = [&] {
    const JournalReader reader = JournalReader::open(directory.path());
    const Fact seen = reader.get(settings->seq);
    return seen && *seen == *settings &&
           all_records(reader).size() == number(reader.last()) + 1 - number(reader.first());
  };
  std::future<bool> reading;
  std::uint64_t peak = 0;
  for (std::uint64_t count = 1; count <= 10000; ++count) {
    Batch batch{.references = {settings}};
    const Fact fact = add(batch, *journal, pod(count, 8400));
    batch.checkpoint[fact->object.text()] = fact->body;
    must_commit(*journal, batch);
    if (count % 50 == 0) peak = std::max(peak, disk_use(directory.folder()));
    if (count % 500 == 0) {
      if (reading.valid()) CHECK(reading.get());
      reading = std::async(std::launch::async, is_whole);
    }
    if (count == 5000) {
      journal.reset();
      journal.emplace(directory.open(options));
    }
  }
  CHECK(reading.get());
  CHECK(peak < options.retain_size * 3 / 2);
  CHECK(journal->size_bytes() == Approx(disk_use(directory.folder())).epsilon(0.3));
  const JournalReader reader = JournalReader::open(directory.path());
  CHECK(reader.last() == Seq{10001});
  CHECK((number(reader.last()) - number(reader.first())) * 8400 > options.retain_size / 2);
}

TEST_CASE("the write buffers grow with the checkpoint, and lose nothing as they do") {
  const ToyDirectory directory;
  std::filesystem::create_directories(directory.path());
  Database database(directory.path(), Database::Mode::create, 1024 * mebibyte);
  const Json body = pod(1, mebibyte / 4).body;
  int count = 0;
  for (; count < 1000 && database.buffer_bytes() == mebibyte; ++count) {
    database.put(Table::state, std::to_string(count), body.bytes());
    database.write(false);
  }
  CHECK(count >= 128);
  CHECK(database.buffer_bytes() == 2 * mebibyte);
  CHECK(database.get(Table::state, "0") == body.bytes());
}

TEST_CASE("a checkpoint larger than the limit is kept whole, with the newest records") {
  const ToyDirectory directory;
  Journal journal = directory.open({.cluster = "toy", .retain_size = minimum_retain_size});
  for (std::uint64_t count = 1; count <= 100; ++count) {
    Batch batch;
    batch.checkpoint[std::to_string(count)] = add(batch, journal, pod(count, 65536))->body;
    must_commit(journal, batch);
  }
  const JournalReader reader = JournalReader::open(directory.path());
  CHECK(checkpoint_of(reader).size() == 100);
  CHECK(reader.first() > Seq{50});
  CHECK(reader.first() <= reader.last());
}

}  // namespace reckon
