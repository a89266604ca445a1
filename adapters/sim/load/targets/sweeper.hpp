// Removes what runs of the load tester have put on a real cluster, and nothing else.
#pragma once

#include <array>
#include <list>
#include <map>
#include <set>

#include "adapters/kube/scoped.hpp"
#include "adapters/sim/load/target.hpp"

namespace reckon::load {

// All that a run may make outside its namespaces, in the order of removal: a kind may be protected while it is in use.
inline constexpr std::array<std::string_view, 2> swept_kinds{"Namespace", "WorkspaceKind"};

// In rounds: it lists by `run_label`, and deletes each object only as it was listed, by uid and version. So one that
// has lost the label, or another of the same name, is safe. It removes no finalizer.
class Sweeper {
 public:
  // An empty `run` stands for all. It gives up once nothing has gone for `patience`, or sooner if the server only
  // refuses or is silent, and tells what is left.
  Sweeper(Loop& loop, Api& api, std::string run, std::vector<std::string_view> kinds, Duration patience,
          std::function<void(const ClusterTarget::Swept&)> done);

 private:
  void begin_round();
  void list(std::size_t kind);
  void on_list(std::size_t kind, const ApiResponse& response);
  void delete_more();
  void end_round();
  void finish();

  Loop& loop_;
  Api& api_;
  std::string run_;
  std::vector<std::string_view> kinds_;  // Some of `swept_kinds`.
  Duration patience_;
  std::function<void(const ClusterTarget::Swept&)> done_;

  std::set<Key> seen_;
  std::map<Key, Json> present_;          // As of each kind's latest list.
  std::map<Key, std::string> refusals_;  // Of the latest deletion.
  std::vector<std::string> unlisted_;    // Why this round's lists failed.
  bool may_pass_ = false;                // Whether asking again may mend one of those.
  int blind_rounds_ = 0;
  std::vector<Key> to_delete_;
  Duration progressed_at_;
  ScopedRequest list_;
  std::list<ScopedRequest> deletions_;
  ScopedTimer next_round_;
};

}  // namespace reckon::load
