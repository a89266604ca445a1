// The part of a journal that is about some objects, and about nobody else.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "store/reader.hpp"

namespace reckon {

// The positions of what a decision saw; none for any other record, or for a decision that was censored.
std::vector<Seq> positions_seen(const Record& record);

// Has the records of the objects and of their children, all that their decisions saw, and the story behind each message
// that they heard. The sender of a message may serve others too, so its records are abridged to what was heard.
class Excerpt {
 public:
  // Looks at the timeline from `since` to `until`. Throws StoreError.
  Excerpt(const JournalReader& source, const std::vector<Key>& objects, Seq since, Seq until,
          const JournalReader::OnProgress& progress = {});

  const std::set<Seq>& positions() const { return positions_; }  // Some may be before `since`.
  // One of those records, as it may be shown. It refers to no record that the excerpt lacks.
  Fact cut(const Fact& record) const;

 private:
  void scan(const Key& object, const JournalReader::Visit& visit) const;
  void add_member(const Key& member, std::vector<Key>& waiting);
  void read_decision(const Record& decision, std::vector<Key>& waiting);
  void add_causes();
  void add_versions(const Key& object, bool with_writers);
  void add_backstory(Seq start);

  bool is_private(const Record& decision) const;
  Json abridged_decision(const Record& decision) const;
  Json own_counters(const Record& tally) const;
  Json own_settings(const Json& settings) const;

  const JournalReader& source_;
  Seq since_;
  Seq until_;
  std::set<Seq> positions_;
  std::set<Seq> whole_;    // Those of them that are not abridged.
  std::set<Seq> causes_;   // Of the members' records.
  std::set<Key> members_;  // The objects, their other actors, and those of their children that are actors.
  std::set<Key> children_;
  std::set<Key> seen_objects_;
  std::set<Key> senders_;
  std::set<std::string> heard_topics_;
  std::set<std::string, std::less<>> counters_;  // That members declared.
};

}  // namespace reckon
