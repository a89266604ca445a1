// Records and file surgery for the store's tests.
#pragma once

#include <fstream>

#include "store/reader.hpp"
#include "tests/store/toy_journal.hpp"

namespace reckon {

// Bytes that do not compress, so that sizes on disk can be foreseen.
inline std::string noise(std::uint64_t seed, std::size_t size) {
  std::vector<std::uint64_t> words(size / sizeof(std::uint64_t) + 1);
  // Knuth's linear congruential generator: those of <random> are slow without optimisation.
  for (std::uint64_t& word : words) word = seed = seed * 6364136223846793005U + 1442695040888963407U;
  return {reinterpret_cast<const char*>(words.data()), size};
}

inline Record pod(std::uint64_t count, std::size_t size = 100, Instant time = toy_epoch) {
  return {.time = time,
          .type = RecordType::observation,
          .object = Key("Pod", "team", "pod-" + std::to_string(count % 7)),
          .topic = "pods",
          .body = noise(count, size)};
}

inline std::vector<Record> all_records(const JournalReader& reader) {
  std::vector<Record> records;
  reader.scan([&](const Fact& record) {
    records.push_back(*record);
    return true;
  });
  return records;
}

template <class Readable>
Json checkpoint_of(const Readable& journal) {
  Members entries;
  journal.read_checkpoint([&](std::string_view name, const Json& value) { entries.emplace(name, value); });
  return entries;
}

inline std::uint64_t disk_use(const std::string& folder) {
  std::uint64_t total = 0;
  for (const auto& entry : list_directory(folder)) total += entry.second;
  return total;
}

// Copies a folder of files. While a journal is open and idle, the copy is what SIGKILL would leave.
inline void copy_folder(const std::string& from, const std::string& to) {
  make_directories(to);
  for (const auto& entry : list_directory(from)) {
    const std::string name = "/" + entry.first;
    std::ofstream(to + name, std::ios::binary) << std::ifstream(from + name, std::ios::binary).rdbuf();
  }
}

}  // namespace reckon
