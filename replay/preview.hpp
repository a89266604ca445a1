// All that would be different, gathered by field.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "actors/common/decision.hpp"
#include "actors/common/view.hpp"
#include "replay/changes.hpp"

namespace reckon {

struct FieldDifference {
  struct Example {
    Seq decision{};
    Key actor;
    FieldChange change;   // From what was recorded to what was replayed.
    bool hidden = false;  // It may hold a Secret's values, so it has none.
  };

  std::string kind;  // Of the object written, or of the actor if this is no write.
  // A path with `[*]` for any item of a list, or one of "(created)", "(deleted)", "(not created)", "(not deleted)" and
  // "(request)". If it is no write: "reason", "messages", "notices", "wake", "memo" or "(no decider)".
  std::string field;
  bool is_write = false;
  std::uint64_t decisions = 0;
  std::set<Key> actors;
  std::vector<Example> examples;  // Of the first few actors, each from its latest decision that differs.
};

struct Restart {
  Key actor;
  Seq decision{};
  Key workload;
  std::vector<Key> pods;  // Empty if the actor does not watch them.
  std::vector<std::string> fields;
};

// Takes decisions in order. Its memory grows with the actors that differ, and not with their decisions.
class Preview {
 public:
  void add(const Record& decision, const View& view, const Decision& replayed, bool hide_values);
  void add_undecidable(const Record& decision);
  void supersede(const Key& actor) { restarts_.erase(actor); }  // It has a later decision.

  std::vector<FieldDifference> fields() const;  // Writes first, and then by how many actors differ.
  // What each actor's latest decision would do, since only that one saw the pods that run at the end.
  std::vector<Restart> restarts() const;

 private:
  void count(const Record& decision, std::string_view kind, bool is_write, const FieldChange& change, bool hidden);

  std::map<std::pair<std::string, std::string>, std::pair<Seq, FieldDifference>> fields_;  // With the latest decision.
  std::map<Key, std::vector<Restart>> restarts_;
};

}  // namespace reckon
