#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <limits>

#include "store/capture_file.hpp"
#include "store/capture_reader.hpp"
#include "store/capture_writer.hpp"
#include "tests/store/samples.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

std::vector<Record> records_of(const Items& bodies) {
  std::vector<Record> records;
  for (const Json& body : bodies) {
    Record& record = records.emplace_back(pod(records.size()));
    record.seq = Seq{2 * records.size()};
    record.body = body;
  }
  return records;
}

std::string written(const std::vector<Record>& records, bool compress = false) {
  std::string bytes;
  CaptureWriter writer([&](std::string_view more) { bytes += more; }, compress, Json::object({{"cluster", "toy"}}));
  for (const Record& record : records) writer.write(record);
  writer.finish();
  return bytes;
}

JournalReader read(std::string_view bytes, const capture::Limits& limits = {}) {
  const auto next_piece = [&] {
    return std::exchange(bytes, bytes.substr(std::min<std::size_t>(bytes.size(), 97))).substr(0, 97);
  };
  return JournalReader(read_capture("c", next_piece, limits));
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  for (std::size_t start = 0; start < text.size(); start += lines.back().size())
    lines.push_back(text.substr(start, text.find('\n', start) + 1 - start));
  return lines;
}

std::string sealed(const std::string& line) {
  capture::Chain chain;
  const std::string header = chain.seal(R"({"format":"reckon-capture","version":1})");
  return header + chain.seal(line);
}

// The same questions go to a journal and to its capture.
void check_searches(const JournalReader& reader) {
  const auto positions = [&](const Key& object, bool back, Seq from) {
    std::vector<std::uint64_t> found;
    const auto visit = [&](const Fact& record) { return found.emplace_back(number(record->seq)), found.size() < 3; };
    back ? reader.scan_object_back(object, visit, from) : reader.scan_object(object, visit, from);
    return found;
  };
  CHECK(positions(Key("pOD/a/x"), true, Seq{7}) == std::vector<std::uint64_t>{5, 1});
  CHECK(positions(Key("pod/a/x"), false, Seq{2}) == std::vector<std::uint64_t>{5, 9});
  CHECK(positions({}, true, JournalReader::newest) == std::vector<std::uint64_t>{12, 11, 10});
  CHECK(reader.effects_of(Seq{1}) == std::vector{Seq{5}, Seq{9}});

  CHECK(reader.position_at(toy_epoch) == Seq::none);
  CHECK(reader.position_at(toy_epoch + 2h + 1s) == Seq{2});
  CHECK(reader.position_at(toy_epoch + 10h) == Seq{10});
  CHECK(reader.position_at(toy_epoch + 2000h) == Seq{6});

  CHECK(reader.kinds() == std::vector<std::string>{"Node", "Pod"});
  CHECK(reader.keys_named("POD", "x") == std::vector{Key("Pod/a/x"), Key("Pod/b/x")});
  CHECK(reader.keys_named("node", "x") == std::vector{Key("Node/x")});
  CHECK(reader.keys_named("pod", "z").empty());
  std::vector<Key> keys;
  reader.scan_keys("pod", "a/", [&](const Key& key) { return keys.push_back(key), true; });
  CHECK(keys == std::vector{Key("Pod/a/x"), Key("Pod/a/y")});
}

}  // namespace

TEST_CASE("a journal and its capture are searched alike: backwards, by name, and by a time that has jumped") {
  const ToyDirectory directory;
  Journal journal = directory.open({.cluster = "toy", .retain_for = 8000h});
  const std::vector<const char*> names{"Node/x", "Pod/a/x", "Pod/a/y", "Pod/b/x"};
  for (int seq = 1; seq <= 12; ++seq) {
    append(journal, {.time = toy_epoch + (seq == 6 ? 1000h : seq * 1h),
                     .object = Key(names[static_cast<std::size_t>(seq % 4)]),
                     .causes = seq > 1 && seq % 4 == 1 ? std::vector{Seq{1}} : std::vector<Seq>()});
    if (seq == 6) journal.expire(toy_epoch + 2000h);  // Begins a segment.
  }
  const JournalReader reader = JournalReader::open(directory.path());
  check_searches(reader);
  check_searches(read(written(all_records(reader))));
}

TEST_CASE("every value survives a capture exactly") {
  using Reals = std::numeric_limits<double>;
  const std::vector<Record> records = records_of(
      {1.0, -0.0, 0.1, 1e300, Reals::denorm_min(), Reals::infinity(), Reals::quiet_NaN(), INT64_MAX, INT64_MIN,
       std::string("a\0\n\"\xE2\x80\xA8", 7), noise(1, 300), Json::object({{"\xFF", 1}}), R"({"a": null})"_json});
  const JournalReader reader = read(written(records, GENERATE(false, true)));
  CHECK(all_records(reader) == records);
  CHECK(reader.is_capture());
  CHECK(reader.cut_short().empty());
  CHECK(reader.get(Seq{3}) == nullptr);
}

TEST_CASE("a capture that is cut at any byte gives its whole records, and says where it ends") {
  const std::vector<Record> records = records_of({"one", "two", "three"});
  const std::string bytes = written(records, GENERATE(false, true));
  std::size_t most = 0;
  bool has_header = false;
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    try {
      const JournalReader reader = read(bytes.substr(0, size));
      const std::vector<Record> whole = all_records(reader);
      REQUIRE(std::equal(whole.begin(), whole.end(), records.begin()));
      REQUIRE(whole.size() >= std::exchange(most, whole.size()));
      if (whole.size() == 2) REQUIRE_THAT(reader.cut_short(), Contains("after line 3: it ends with record 4"));
      if (whole.size() < 3) REQUIRE_FALSE(reader.cut_short().empty());
      has_header = true;
    } catch (const StoreError& error) {
      REQUIRE_FALSE(has_header);
      REQUIRE_THAT(error.what(), Contains("cut short before its first line ends"));
    }
  }
  CHECK(most == 3);
}

TEST_CASE("CRLF, a byte order mark and blank lines change nothing") {
  const std::vector<Record> records = records_of({"one", "two"});
  std::string text = "\xEF\xBB\xBF";
  for (const std::string& line : lines_of(written(records))) text += line.substr(0, line.size() - 1) + "\r\n \r\n\n";
  CHECK(all_records(read(text)) == records);
  CHECK(read(text).cut_short().empty());
}

TEST_CASE("a capture that is not as it was written is refused, with the line and the cause") {
  const std::vector<Record> records = records_of({"one", "two"});
  const std::string text = written(records);
  const std::vector<std::string> line = lines_of(text);
  const auto edited = [&](const char* from, const char* to) {
    return std::string(text).replace(text.find(from), std::string_view(from).size(), to);
  };
  std::string flipped = written(records, true);
  flipped.back() ^= 1;
  const std::vector<std::pair<std::string, const char*>> cases{
      {edited("two", "tw0"), "c, line 3: the checksum"},
      {edited("toy", "boy"), "line 1: the checksum"},
      {line[0] + line[2] + line[1] + line[3], "line 2: the checksum"},
      {line[0] + line[1] + line[3], "line 3: the checksum"},
      {text + line[1], "line 5: there is more"},
      {edited("\"version\":1", "\"version\":2"), "line 1: the capture has format 2, which is newer"},
      {"apiVersion: v1", "neither a data directory nor a capture"},
      {"\xFF\xFE{", "UTF-16"},
      {flipped, "the zstd data is damaged"},
      {written({records[1], records[0]}), "line 3: record 2 is out of order"},
      {sealed(R"({"end":true,"records":1})"), "line 2: its count"},
      {sealed(R"({"seq":1,"time":"2026-01-01T00:00:00Z","type":"timer","causes":[1]})"),
       "a cause does not come before"},
      {sealed("{\"body\":" + std::string(9999, '[') + std::string(9999, ']') + "}"), "line 2: JSON is nested more"}};
  for (const auto& [bytes, message] : cases) CHECK_THROWS_WITH(read(bytes), Contains(message));
}

TEST_CASE("a capture is refused at its limits") {
  const std::vector<Record> records = records_of({std::string(100'000, 'x')});
  CHECK_THROWS_WITH(read(written(records), {.line_bytes = 999}), Contains("line 2: it is longer than the limit"));
  CHECK_THROWS_WITH(read(std::string(2000, '\n'), {.line_bytes = 999}), Contains("blank lines"));
  CHECK_THROWS_WITH(read(written(records, true), {.text_bytes = 999}), Contains("limit of 999 bytes of text"));
  CHECK_THROWS_WITH(read(written(records, true), {.expansion = 10, .free_text_bytes = 999}), Contains("expands more"));
}

TEST_CASE("a capture's file is private, appears only when whole, and never replaces its source") {
  const ToyDirectory directory;
  directory.open();
  const std::string path = directory.path() + "/capture";
  const auto before = list_directory(directory.path());
  CaptureFile(path, directory.path()).write("half");
  CHECK(list_directory(directory.path()) == before);

  CaptureFile file(path, directory.path());
  file.write("whole");
  CHECK_FALSE(path_exists(path));
  file.commit();
  struct stat status {};
  REQUIRE(::stat(path.c_str(), &status) == 0);
  CHECK((status.st_mode & 0777U) == 0600);

  REQUIRE(::symlink(path.c_str(), (path + ".link").c_str()) == 0);
  CHECK_THROWS_WITH(CaptureFile(path + ".link", path), Contains("that is its source"));
  for (const char* part : {"/digest.key", "/journal/CURRENT"})
    CHECK_THROWS_WITH(CaptureFile(directory.path() + part, path), Contains("part of a data directory"));
  CHECK(read_small_file(path) == "whole");
}

TEST_CASE("an unfinished capture has no name that a killed export could leave behind") {
  const ToyDirectory directory;
  directory.open();
  const auto before = list_directory(directory.path());
  const int unnamed = ::open(directory.path().c_str(), O_WRONLY | O_TMPFILE, 0600);
  if (unnamed >= 0) ::close(unnamed);
  const CaptureFile file(directory.path() + "/capture", directory.path());
  file.write("half");
  CHECK(list_directory(directory.path()).size() == before.size() + (unnamed >= 0 ? 0U : 1U));
}

TEST_CASE("a capture of format 1 still opens") {
  const JournalReader reader = JournalReader::open("tests/store/capture-1.jsonl");
  CHECK(reader.cut_short().empty());
  CHECK(reader.size() == 3);
  CHECK(reader.first() == Seq{3});
  CHECK(reader.get(Seq{1})->type == RecordType::start);
  CHECK(reader.get(Seq{4})->body == "\xFF");
}

}  // namespace reckon
