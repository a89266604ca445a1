#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>

#include "actors/engine/ledger.hpp"
#include "actors/engine/shelf.hpp"

namespace reckon {

// Sums what the users of each actor declare, so that an actor with 100,000 users sees a few counts.
// Changes are gathered for a while before they are journaled; but an actor is never left thinking itself unused.
class Tallies {
 public:
  using OnChange = std::function<void(const Key& actor, Seq cause)>;

  Tallies(Loop& loop, Ledger& ledger, Shelf& shelf, OnChange on_change);
  Tallies(const Tallies&) = delete;
  Tallies& operator=(const Tallies&) = delete;
  ~Tallies();

  void change(const Key& actor, const Json& before, const Json& after, Seq cause, Duration delay);
  void flush();  // Journals all that is being gathered.
  void flush(const Key& actor);

  Place journaled(const Key& actor) const;  // Nowhere if the actor is unused.
  Json latest(const Key& actor) const;

 private:
  struct Gathering {
    std::map<std::string, std::int64_t, std::less<>> sums;
    std::vector<Seq> causes;
    TimerId timer{};
    Duration due{};
  };

  Gathering& gathering_for(const Key& actor);
  void journal(Key actor);

  Loop& loop_;
  Ledger& ledger_;
  Shelf& shelf_;
  OnChange on_change_;
  std::unordered_map<Key, Place> journaled_;
  std::map<Key, Gathering> gathering_;  // Most tallies are at rest, and need no more than their fact.
};

}  // namespace reckon
