// What the timeline draws: a mark for each record, or for each crowd of like records.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string_view>
#include <vector>

#include "replay/history.hpp"

namespace reckon::viewer {

enum class Mark : std::uint8_t {
  other,  // A status, a timer, a read, a tally.
  message,
  look,      // A decision that writes nothing.
  write,     // Its outcome, or the version that it made.
  decision,  // One that writes.
  deletion,
  edit,  // Somebody else made the object, or changed its spec or metadata.
  failure,
};
std::string_view name_of(Mark mark);
Mark mark_of(const History& history, const Fact& record);

struct Window {
  Instant from;
  Instant to;
  Duration step;  // Like marks that fall between two multiples of it are one crowd.
};

// Remembers the marks that it has read, so that panning and zooming read each record once.
class MarkCache {
 public:
  static constexpr int default_reads = 3000;

  explicit MarkCache(const History& history) : history_(history) {}

  // {lanes: {OBJECT: [[time, seq, mark, count]]}, partial}, with the time and seq of each crowd's first record.
  // A call reads about `most_reads` records at most. If that was too few it says `partial`, and the next call goes on.
  Json marks(const std::vector<Key>& objects, const Window& window, int most_reads = default_reads);

 private:
  struct Entry {
    Seq seq;
    Instant time;
    Mark mark;
  };
  // All of an object's records after `low` and up to `high`.
  struct Lane {
    Seq low{};
    Seq high{};
    std::deque<Entry> entries;
  };

  bool cover(Lane& lane, const Key& object, Seq low, Seq high, int reads) const;
  static Json crowds(const Lane& lane, Seq low, Seq high, const Window& window);
  void forget_all_but(const std::vector<Key>& objects);

  const History& history_;
  std::map<Key, Lane> lanes_;
};

}  // namespace reckon::viewer
