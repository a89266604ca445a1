// The ways into a journal: what happened lately, and search.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "replay/history.hpp"

namespace reckon::viewer {

class Catalog {
 public:
  static constexpr std::size_t recent_records = 20'000;
  static constexpr std::size_t most_lanes = 200;
  static constexpr std::size_t most_results = 10;

  explicit Catalog(const History& history);  // Reads the `recent_records` newest.

  // {lanes, truncated, from, to, failures, edits}: the objects that reckon decided about last, the time in which it
  // did, and the latest failure and edit of a few objects.
  const Json& overview() const { return overview_; }

  // {objects, moreObjects, records, moment, since}: the objects whose key has all the words, or whose kind one of them
  // names; the recent decisions and outcomes that have them all, from the position `since`; and the record at the
  // moment that the text names, if it does.
  Json search(std::string_view text, Instant now);

 private:
  struct Text {
    Seq seq;
    std::string lowered;
  };
  struct Name {
    Key object;
    std::string lowered;
    bool is_actor;
  };

  const std::vector<Name>& names();
  std::vector<Key> objects_matching(const std::vector<std::string>& words, std::size_t& total);
  Items records_matching(const std::vector<std::string>& words) const;
  Json record_at(std::string_view moment, Instant now) const;

  const History& history_;
  Json overview_;
  Seq since_{};
  std::vector<Text> texts_;  // Newest first.
  std::vector<Name> names_;  // Read by the first search.
};

}  // namespace reckon::viewer
