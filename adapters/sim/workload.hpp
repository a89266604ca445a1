// What a system brings to the simulator: the things that its users do, and its own rules.
#pragma once

#include <memory>
#include <span>

#include "adapters/sim/stage.hpp"

namespace reckon::sim {

inline constexpr std::string_view team = "team";  // The namespace in which users work.

// A rule that does not hold. It ends the run.
struct Violation : std::runtime_error {
  Violation(std::string_view broken, const std::string& detail) : std::runtime_error(detail), rule(broken) {}
  std::string_view rule;
};

namespace rule {
inline constexpr std::string_view one_child = "no duplicate child";
inline constexpr std::string_view own_objects = "no write to another owner's object";
inline constexpr std::string_view claims = "no shared claim deleted while a workspace was known to use it";
inline constexpr std::string_view finalizers = "no finalizer dropped early";
inline constexpr std::string_view journal_first = "no effect without a synced decision";
inline constexpr std::string_view secrets = "no Secret value in the journal";
inline constexpr std::string_view same_end = "the cluster ends as a fault-free run does";
inline constexpr std::string_view bounded = "the cluster comes to rest in time";
inline constexpr std::string_view at_rest = "nothing is written at rest";
inline constexpr std::string_view replays = "the journal replays";
inline constexpr std::string_view no_error = "the operator does not fail";
}  // namespace rule

// What the operator knew when it decided on a write.
class Knowledge {
 public:
  virtual ~Knowledge() = default;
  // Whether its journal had this object by then, or should have had, since it is older than the journal.
  virtual bool had_seen(const Json& object) const = 0;
  // The same, or whether the object was there before the operator last asked the server directly.
  virtual bool could_see(const Json& object) const = 0;
};

struct Action {
  std::size_t weight = 1;
  // Says what it did, for the list of steps; nothing if there was nothing to do.
  std::function<std::string(Random&)> perform;
};

// One serves one run. All that it draws must come from the `Random` that it is handed.
class Workload {
 public:
  explicit Workload(Stage& stage) : stage_(stage), server_(stage.server) {}
  virtual ~Workload() = default;

  virtual std::string_view subject() const = 0;  // The kind whose objects have outlines and are deleted at random.
  virtual std::vector<std::string_view> givens() const = 0;    // Other kinds that users write, in a workable order.
  virtual std::vector<std::string_view> children() const = 0;  // Kinds that the operator makes.

  virtual Json prepare(Random& random) = 0;  // Makes what is there at the start, and returns settings.
  virtual std::string create(Random& random, std::string_view name) = 0;
  virtual std::vector<Action> actions() = 0;

  // Sees every change, in the fault-free run too, and may play other programs: through the timeline, never at once.
  virtual void observe(const Change& /*change*/) {}
  // Sees each of the operator's writes. Throws Violation.
  virtual void check_write(const Change& /*change*/, const Knowledge& /*knowledge*/) {}
  virtual bool is_only_child(std::string_view /*kind*/) const { return true; }  // Of its kind, for its owner.

  // The rest is for when faults have stopped.
  virtual void check_end() {}                          // Throws Violation.
  virtual bool awaits_clock() const { return false; }  // For a time that a wrong clock has put far off.
  virtual bool may_linger(const Json& /*terminating*/) const { return false; }
  // What must equal the fault-free run's; null if that rightly depends on the past.
  virtual Json outline(const Json& subject) const = 0;

  Json settings;  // As the operator has them.

 protected:
  Stage& stage_;
  ApiServer& server_;
};

struct WorkloadKind {
  std::string_view system;
  std::unique_ptr<Workload> (*make)(Stage& stage);
};
std::span<const WorkloadKind> all_workloads();  // One for each system.

using Workloads = std::vector<std::unique_ptr<Workload>>;

}  // namespace reckon::sim
