// What fills a journal: totals, the noisiest objects, refusals and write loops.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "replay/history.hpp"

namespace reckon {

struct Noise {
  Key object;
  std::uint64_t records = 0;
  std::uint64_t decisions = 0;
  std::uint64_t writes = 0;  // That its decisions asked for.
  std::uint64_t bytes = 0;   // Of its records' bodies.
};

// The failed requests of one verb, for one object, that had the same status.
struct Refusals {
  Key target;
  std::string verb;
  std::string latest;  // The server's last answer.
  std::uint64_t count = 0;
  Seq last{};
};

// The same fields of one object, written again and again though nothing that they depend on had changed.
struct WriteLoop {
  Key target;
  Key owner;
  std::vector<std::string> fields;  // Empty if the object is created or deleted each time.
  std::vector<std::string> rivals;  // The field managers that changed it in between.
  std::uint64_t writes = 0;
  Seq first{};
  Seq last{};
  Instant began{};
  Instant ended{};
};

struct Statistics {
  std::uint64_t records = 0;
  Instant began{};
  Instant ended{};
  std::map<std::string, std::uint64_t> types;   // Records, by type.
  std::map<std::string, std::uint64_t> writes;  // Those that the server accepted, by verb.
  std::uint64_t conflicts = 0;                  // Writes that lost a race, which is routine.
  std::uint64_t unanswered = 0;
  std::uint64_t refused = 0;  // All other writes that failed.
  std::uint64_t withheld = 0;
  std::vector<Noise> noisiest;  // These three are the worst few, worst first.
  std::vector<Refusals> refusals;
  std::vector<WriteLoop> loops;
  std::uint64_t loops_in_all = 0;
};

// A loop is this many writes, each within that time of the one before.
inline constexpr std::uint64_t writes_in_a_loop = 5;
inline constexpr Duration longest_pause_in_a_loop = 10min;

// Takes records in order. Its memory grows with the objects, and not with the records.
class Census {
 public:
  explicit Census(const History& history) : history_(history) {}

  void add(const Record& record);
  Statistics finish(std::size_t top) &&;

 private:
  using Loops = std::map<std::pair<Key, std::vector<std::string>>, WriteLoop>;  // By target and fields.

  void add_decision(const Record& decision);
  void add_outcome(const Record& outcome);
  void add_write(const Record& outcome);
  bool has_new_grounds(const Record& decision, const Loops& loops) const;
  void end(WriteLoop loop);

  const History& history_;
  Statistics totals_;
  std::unordered_map<Key, Noise> noise_;
  std::map<std::tuple<Key, std::string, std::int64_t>, Refusals> refusals_;
  std::unordered_map<Key, Loops> open_;  // By owner.
};

// {records, began, ended, types, writes, conflicts, unanswered, refused, withheld, noisiest, refusals, loops,
// loopsInAll}
Json to_json(const Statistics& statistics);

}  // namespace reckon
