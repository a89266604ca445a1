#include <unistd.h>

#include <algorithm>

#include "tests/store/samples.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

struct Found {
  std::string path;
  std::uint64_t size = 0;
};

// The largest file with `part` in its name, or with a `rank` of 1 the second largest.
Found find_file(const std::string& folder, std::string_view part, std::size_t rank = 0) {
  std::vector<Found> files;
  for (const auto& entry : list_directory(folder)) {
    if (entry.first.find(part) != std::string::npos) files.push_back({folder + "/" + entry.first, entry.second});
  }
  std::sort(files.begin(), files.end(), [](const Found& a, const Found& b) { return a.size > b.size; });
  return files.at(rank);
}

void flip(const Found& file) {
  std::fstream bytes(file.path, std::ios::in | std::ios::out | std::ios::binary);
  const auto middle = static_cast<std::streamoff>(file.size / 2);
  const int byte = bytes.seekg(middle).get();
  bytes.seekp(middle).put(static_cast<char>(byte ^ 0x10));
}

void cut(const Found& file, std::uint64_t size) {
  REQUIRE(::truncate(file.path.c_str(), static_cast<off_t>(size)) == 0);
}
void halve(const Found& file) { cut(file, file.size / 2); }
void lose(const Found& file) { remove_tree(file.path); }

// Twenty records and a checkpoint in files, and twenty more records in the log.
void fill(const ToyDirectory& directory) {
  for (std::uint64_t run = 0; run < 2; ++run) {
    Journal journal = directory.open();
    must_commit(journal, {.checkpoint = {{"name", noise(run, 10000)}}});
    for (std::uint64_t count = 0; count < 20; ++count) append(journal, pod(run * 20 + count, 1000));
  }
}

void check_set_aside(const ToyDirectory& directory, const std::string& reason, const char* cluster = "toy") {
  const auto files = list_directory(directory.folder());
  Journal journal = directory.open({.cluster = cluster});
  const SetAside aside = journal.set_aside().value_or(SetAside());
  REQUIRE_THAT(aside.reason, Contains(reason));
  CHECK(list_directory(aside.path) == files);
  CHECK(checkpoint_of(journal).empty());
  CHECK(append(journal, pod(1))->seq == Seq{1});
}

// What tests/store/format-1 holds. That journal is never made again: every later build must read it as it is.
Record fixture_record(std::uint64_t seq) {
  return {.seq = Seq{seq},
          .time = toy_epoch + (seq == 1 ? 0h : 24h),
          .type = static_cast<RecordType>((seq + 10) % 12),
          .object = Key(seq % 2 == 0 ? "Toy/team/even" : "ToyKind/odd"),
          .topic = "topic-" + std::to_string(seq),
          .causes = seq == 1 ? std::vector<Seq>() : std::vector{Seq{seq - 1}},
          .body = R"({"array": [null, false, true, -300, 1.5, "é"], "object": {}})"_json,
          .note = seq};
}

}  // namespace

TEST_CASE("a damaged journal is set aside as it was found, and a fresh one starts") {
  struct Harm {
    const char* name;
    const char* file;
    void (*apply)(const Found&);
    std::size_t rank = 0;
  };
  const Harm harm = GENERATE(
      Harm{"flip", ".log", flip}, Harm{"halve", ".log", halve}, Harm{"lose", ".log", lose}, Harm{"flip", ".sst", flip},
      Harm{"halve", ".sst", halve}, Harm{"lose", ".sst", lose}, Harm{"flip the checkpoint's", ".sst", flip, 1},
      Harm{"flip", "MANIFEST", flip}, Harm{"halve", "MANIFEST", halve}, Harm{"lose", "MANIFEST", lose},
      Harm{"flip", "CURRENT", flip}, Harm{"lose", "CURRENT", lose}, Harm{"halve", "reckon.json", halve});
  CAPTURE(harm.name, harm.file);
  const ToyDirectory directory;
  fill(directory);
  harm.apply(find_file(directory.folder(), harm.file, harm.rank));
  const auto read_all = [&] {
    const JournalReader reader = JournalReader::open(directory.path());
    all_records(reader);
    checkpoint_of(reader);
  };
  CHECK_THROWS_WITH(read_all(), Contains("the journal is damaged"));
  check_set_aside(directory, "the journal is damaged");
}

TEST_CASE("journals of another cluster or a newer format are set aside, each under its own name") {
  const ToyDirectory directory;
  fill(directory);
  check_set_aside(directory, R"(another cluster: "toy", not "other")", "other");
  replace_file(directory.folder() + "/reckon.json", R"({"format": 2})");
  CHECK_THROWS_WITH(JournalReader::open(directory.path()), Contains("format 2, which is newer"));
  check_set_aside(directory, "format 2, which is newer");
  CHECK(JournalReader::open(directory.path() + "/set-aside-1").last() == Seq{40});
  CHECK(path_exists(directory.path() + "/set-aside-2"));
}

TEST_CASE("a log that a crash tore after the last sync is not damage") {
  const ToyDirectory running;
  Journal journal = running.open();
  append(journal, pod(1));
  must_commit(journal, {}, true);
  append(journal, pod(2));
  append(journal, pod(3));

  const ToyDirectory crashed;
  copy_folder(running.folder(), crashed.folder());
  const Found log = find_file(crashed.folder(), ".log");
  cut(log, log.size - 30);
  CHECK(JournalReader::open(crashed.path()).last() == Seq{2});
  const Journal resumed = crashed.open();
  CHECK_FALSE(resumed.set_aside());
  CHECK(resumed.last() == Seq{2});
}

TEST_CASE("damage that a compaction finds stops commits, and the next start sets the journal aside") {
  const ToyDirectory directory;
  fill(directory);
  {
    Journal journal = directory.open({.cluster = "toy", .retain_size = minimum_retain_size});
    for (const auto& entry : list_directory(directory.folder())) {
      // The checkpoint's two files, which are told from the others by their size.
      if (entry.second > 10000 && entry.second < 15000 && entry.first.ends_with(".sst")) {
        flip({directory.folder() + "/" + entry.first, entry.second});
      }
    }
    for (std::uint64_t count = 0; count < 5000 && !journal.damaged(); ++count) {
      journal.commit({.checkpoint = {{"name", noise(count, 65536)}}}, false);
    }
    REQUIRE(journal.damaged());
    CHECK_THAT(journal.commit({}, true).value_or(""), Contains("checksum mismatch"));
  }
  CHECK(path_exists(directory.folder() + "/DAMAGED"));
  check_set_aside(directory, "checksum mismatch");
}

TEST_CASE("a reader says why there is no journal") {
  const ToyDirectory directory;
  CHECK_THROWS_WITH(JournalReader::open(directory.path()), Contains("No such file or directory"));
  make_directories(directory.path());
  CHECK_THROWS_WITH(JournalReader::open(directory.path()), Contains("holds no reckon journal"));
}

TEST_CASE("a data directory that is named journal is not taken for a damaged one") {
  const ToyDirectory directory;
  copy_folder("tests/store/format-1", directory.folder() + "/journal");
  CHECK_NOTHROW(JournalReader::open(directory.path()));
}

TEST_CASE("a journal of format 1 opens whole, and reading it changes nothing") {
  const ToyDirectory directory;
  copy_folder("tests/store/format-1", directory.folder());
  const auto files = list_directory(directory.folder());
  std::vector<Record> expected;
  for (std::uint64_t seq = 2; seq <= 13; ++seq) expected.push_back(fixture_record(seq));
  {
    const JournalReader reader = JournalReader::open(directory.path());
    CHECK(all_records(reader) == expected);
    REQUIRE(reader.get(Seq{1}));
    CHECK(*reader.get(Seq{1}) == fixture_record(1));
    CHECK(reader.effects_of(Seq{7}) == std::vector{Seq{8}});
    int even = 0;
    reader.scan_object(Key("Toy/team/even"), [&](const Fact& /*record*/) { return ++even > 0; });
    CHECK(even == 6);
  }
  CHECK(list_directory(directory.folder()) == files);
  const Journal journal = directory.open();
  CHECK(journal.last() == Seq{13});
  CHECK(checkpoint_of(journal) == R"({"flushed": 1, "logged": 2})"_json);
}

}  // namespace reckon
