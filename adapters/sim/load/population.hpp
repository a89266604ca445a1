// The objects of a synthetic load, what users do to them, and whether they are right.
//
// Each subject has a place, from zero up, which decides its namespace. A name is never used twice. Memory depends on
// how many subjects there are, and not on how many there have been.
#pragma once

#include <unordered_map>

#include "adapters/sim/load/driver.hpp"
#include "adapters/sim/load/subject.hpp"

namespace reckon::load {

class Population final : public Judge {
 public:
  Population(Driver& driver, const Recipe& recipe, std::size_t places)
      : driver_(driver), recipe_(recipe), places_(places) {}

  std::vector<std::string> kinds() const;  // To watch.
  std::size_t size() const { return places_.size(); }
  std::size_t namespaces() const { return (size() + subjects_per_namespace - 1) / subjects_per_namespace; }
  bool is_paused(std::size_t place) const { return entries_.at(places_.at(place)).subject.wish.paused; }

  // Each sends at once, behind the subject's earlier edits. Latency is counted from `due`.
  void create(std::size_t place, Duration due);
  void change(std::size_t place, bool paused, Duration due);
  void remove(std::size_t place);
  void change_all(Duration due);

  // Between these two, the namespace's subjects may be in any state.
  Key delete_shared_claim(std::size_t ns, Duration due);
  void restore_shared_claim(std::size_t ns);
  std::vector<Key> subjects_in(std::size_t ns) const;

  // One more subject, which has no place and is left out of the meters.
  void add_newcomer();
  const Latencies& first_writes() const { return first_writes_; }  // Of the present newcomers.
  bool remove_newcomers();                                         // Returns whether there were any.

  // These two leave out the newcomers.
  bool has_converged() const { return unsettled_ == unsettled_newcomers_; }
  Duration converged_at() const { return converged_at_; }

  void see(const Sighting& sighting) override;
  std::uint64_t unsettled() const override { return unsettled_; }
  std::vector<Verdict::Wrong> wrong(std::size_t most) const override;

 private:
  using Id = std::uint64_t;
  struct Entry {
    Subject subject;
    std::vector<Errand> queued;
    std::uint32_t ns = 0;
    // How many more of its changes count as progress, so that one that flaps does not keep the run waiting for ever.
    std::uint8_t credit = 0;
    bool sending = false;
    bool settled = true;
    bool newcomer = false;
    bool excused = false;
  };

  Key key_of(Id id, const Entry& entry) const;
  Key shared_claim(std::size_t ns) const;
  std::vector<Id> ids_in(std::size_t ns) const;
  Id add(std::size_t ns, bool newcomer, Duration due);
  void remove_subject(Id id);
  void send(Id id, std::vector<Errand> errands);
  void send_queued(Id id);
  void review(Id id, Entry& entry);

  Driver& driver_;
  const Recipe& recipe_;
  std::unordered_map<Id, Entry> entries_;
  std::vector<Id> places_;
  std::vector<Id> newcomers_;
  Latencies first_writes_;
  Id last_id_ = 0;
  std::uint32_t shared_edition_ = 0;
  std::uint64_t unsettled_ = 0;
  std::uint64_t unsettled_newcomers_ = 0;
  Duration converged_at_{};
};

}  // namespace reckon::load
