// Makes one recorded decision again, by this build and perhaps with other settings.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "actors/common/decision.hpp"
#include "actors/common/system.hpp"
#include "replay/fact_cache.hpp"

namespace reckon {

using FindKind = std::function<const ActorKind*(std::string_view name)>;  // Null for an unknown kind.

// A capture has left out some of the record: it was sensitive, or is a shared actor's and concerns others.
bool is_censored(const Record& record);
bool is_abridged(const Record& record);

class Rerunner {
 public:
  // `settings` replace the recorded ones of the same names. `systems` say which sources go with which settings, and
  // what a setting is that the recording build did not have.
  Rerunner(const JournalReader& journal, FindKind find_kind, Json settings, std::vector<const System*> systems);

  const ActorKind* kind_of(const Record& decision) const { return find_kind_(decision.object.kind()); }
  void keep(const Fact& fact) { facts_.keep(fact); }  // One that a decision may soon refer to.

  bool can_rerun(const Record& decision);  // Whether neither it nor anything that it saw was left out.
  // What the actor would see: the new settings, and each message as its sender would now send it. Throws StoreError if
  // the source lacks a record that it saw.
  View view_of(const Record& decision) { return view_of(decision, 0); }

  // Sentences on what the new settings or this build would know that the journal does not.
  const std::set<std::string>& caveats() const { return caveats_; }
  void note_unknown_wants(const Record& decision, const View& view);

 private:
  struct Start {
    Fact record;
    std::set<std::string_view> unwatched;  // The ids of sources.
  };

  View recorded_view(const Record& decision);
  View view_of(const Record& decision, int depth);
  const Start& restarted(const Fact& start);
  Fact resent(const Fact& message, int depth);  // Null if it would not be sent.

  FactCache facts_;
  FindKind find_kind_;
  Json settings_;
  std::vector<const System*> systems_;
  std::unordered_map<Seq, Start> starts_;
  std::unordered_map<Seq, Fact> messages_;
  std::set<std::string> caveats_;
};

}  // namespace reckon
