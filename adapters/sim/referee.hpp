// The rules that hold at every moment of a run. A broken one is thrown as a Violation.
#pragma once

#include <list>
#include <map>

#include "adapters/sim/replica.hpp"
#include "adapters/sim/workload.hpp"

namespace reckon::sim {

// Every Secret in a run has this value.
inline constexpr std::string_view secret_value = "swordfish-swordfish";

class Referee {
 public:
  Referee(Stage& stage, const Workloads& workloads);

  void watch(Replica& replica);  // Before it starts.

  Duration last_write_at() const { return last_write_at_; }  // When one last left an operator.
  const std::string& last_write() const { return last_write_; }
  std::uint64_t writes() const { return writes_; }

 private:
  // A write that a synced decision asks for.
  struct Warrant {
    Effect effect;
    Fact decision;
    std::uint64_t looked_at = 0;  // The cluster's version at the last live list before it.
  };
  struct Account {
    const Disk* disk;
    std::uint64_t began_at = 0;  // The cluster's version.
    std::uint64_t looked_at = 0;
    std::map<std::string, Seq, std::less<>> first_seen;  // By uid.
    std::list<Warrant> warrants;
  };
  class Landing;

  void on_synced(Account& account, const Fact& record);
  Wire::Arrival on_sent(Account& account, const ApiRequest& request, Wire::Arrival arrive);
  void on_change(const Change& change);
  void check_owner(const Change& change) const;
  void check_siblings(const Change& change) const;

  Stage& stage_;
  const Workloads& workloads_;
  std::map<const Disk*, Account> accounts_;                 // Only looked up, never walked.
  std::map<std::string, std::uint64_t, std::less<>> born_;  // The version that made each uid.
  const Landing* landing_ = nullptr;
  Duration last_write_at_{};
  std::string last_write_;
  std::uint64_t writes_ = 0;
};

// Makes every decision of a journal again, and returns how many there are. Throws Violation.
std::uint64_t check_replay(const Disk& disk);

}  // namespace reckon::sim
