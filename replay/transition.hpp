// What one observation or deletion changed, and who changed it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "replay/changes.hpp"
#include "replay/history.hpp"

namespace reckon {

struct Transition {
  enum class Type : std::uint8_t {
    made,
    first_seen,  // It existed before, in a version that the source lacks.
    edited,      // Its spec or metadata.
    progressed,  // Only its status; or anything of a pod or an Event, which people do not edit.
    terminating,
    gone,
    unlabelled,  // It left the watch, and came back.
    hidden,      // The record is censored.
  };

  Type type{};
  Fact record;
  Fact before;  // Null unless it is of the same object, by uid.
  Changes changes;

  bool is_end() const { return type == Type::terminating || type == Type::gone; }
  bool is_deliberate() const {
    return type == Type::made || type == Type::edited || type == Type::unlabelled || is_end();
  }
};
Transition transition_of(const History& history, const Fact& version);

struct Author {
  std::string
      manager;  // Empty if unknown. Managers that the API server's records cannot tell apart are joined by "or".
  std::optional<Instant> time;
};
// For a change that is not reckon's own. Kubernetes records nobody for a deletion, nor for only removing fields.
Author author_of(const Transition& transition);

struct OwnWrite {
  Fact decision;
  Json effect;
  Fact outcome;  // Null if there is none. If the decision was withheld, somebody else did as it would have done.
};
std::optional<OwnWrite> write_behind(const History& history, const Transition& transition);

// Visits an actor's decisions up to `from`, newest first, each followed by the observations and deletions that led to
// it. Returns false if it gave up after `most` decisions.
bool walk_back(const History& history, const Key& actor, Seq from, int most, const History::Visit& visit);

bool is_pod(const Key& object);
bool is_workload(const Key& object);
// Whether a request or somebody's change makes a workload start, stop or replace its pods.
bool moves_pods(const Json& effect);
bool moves_pods(const Transition& transition);
// "Container main restarted: OOMKilled, exit code 137", if a pod's change shows that. Otherwise empty.
std::string container_restart(const Transition& transition);

}  // namespace reckon
