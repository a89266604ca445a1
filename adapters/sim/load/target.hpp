// What the load tester sees of a cluster and of the controller that works on it.
//
// Everything happens on the loop's thread. No callback runs inside a call to the target, and any callback may call
// the target. Kinds are named as in Keys: see `ResourceType::key_kind`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "events/json.hpp"
#include "events/key.hpp"
#include "events/time.hpp"

namespace reckon {
class EventLoop;
}

namespace reckon::load {

// On each namespace and other cluster-scoped object that a run makes. Its value names the run.
inline constexpr std::string_view run_label = "reckon/bench-run";

// What a user does.
struct Edit {
  enum class Verb : std::uint8_t { create, patch, remove };

  Verb verb{};
  Key key;
  Json body;  // The whole object, with its apiVersion, kind and metadata; a merge patch; or null.
};

struct Receipt {
  int code = 0;                 // Zero if no answer came.
  std::string message;          // Why it was refused.
  std::int64_t generation = 0;  // Of the object after a create or a patch.

  bool accepted() const { return code >= 200 && code < 300; }
};

// One change to an object of a watched kind, whoever made it.
struct Sighting {
  Key key;
  Json object;  // As it is now, or as it last was.
  bool removed = false;
  // Exact in memory. On a real cluster, a guess: neither the driver's doing nor that of Kubernetes' own controllers.
  bool by_controller = false;
};

// Counts run from the target's start and carry on across restarts. What cannot be known is left out.
struct Sample {
  std::optional<Duration> cpu;                  // User and system time.
  std::optional<std::uint64_t> resident_bytes;  // Now.
  std::optional<std::uint64_t> peak_bytes;      // Since the process started, or since `reset_peak`.
  std::optional<std::uint64_t> events;          // Watch events, and listed objects, that were sent to the controller.
  std::optional<std::uint64_t> decisions;
  std::optional<std::uint64_t> writes;  // Requests other than reads, with the refused ones, without Leases or Events.
  std::optional<std::uint64_t> refused_writes;
  std::optional<std::uint64_t> journal_bytes;  // On disk now.
  std::optional<std::uint64_t> backlog;        // Actors that wait or decide, and open effects. Zero at rest.
};

class Target {
 public:
  struct Listener {
    std::function<void(const Sighting&)> changed;
    // The run cannot go on, as when the operator has died or a CRD is missing. No other callback need follow.
    std::function<void(const std::string& why)> failed;
  };

  virtual ~Target() = default;  // Ends the operator's process and removes its files.

  // Call it first, and once. `ready` runs when the kinds are watched and the controller is at work. Only changes to
  // the run's own objects, and to those in its namespaces, need be told. Those of one object come in order.
  virtual void start(const std::vector<std::string>& kinds, Listener listener, std::function<void()> ready) = 0;

  // Takes any number at once, and queues what it cannot send yet. Edits that are open together may land in any order.
  // The sighting of an edit may come before or after its receipt.
  virtual void send(Edit edit, std::function<void(const Receipt&)> done) = 0;

  // Called a few times a second, and perhaps again before an earlier call has been answered. Always answers, also
  // while the operator is down.
  virtual void sample(std::function<void(const Sample&)> done) = 0;
  virtual void reset_peak() {}

  // Whether the operator is the target's own process. The rest is called only if so.
  virtual bool owns_operator() const = 0;
  // SIGKILL, and a new process on the same journal. `ready` runs as soon as that one's /readyz says so.
  virtual void restart(std::function<void()> ready) = 0;
  // SIGTERM. Once the process has gone, gives its data directory, which lasts as long as the target.
  virtual void stop(std::function<void(const std::string& data_directory)> stopped) = 0;
};

// The simulator's cluster, served on loopback to a child process that runs `reckon run`.
struct MemoryOptions {
  std::string executable;              // Of reckon.
  std::string system;                  // For --controllers.
  std::vector<std::string> arguments;  // Further flags of `reckon run`, such as --threads=2 or --retain-size=64Mi.
  Duration api_latency{};              // Added to each of the operator's requests.
  std::uint64_t seed = 0;
  std::string keep;  // A new or empty directory in which the journal and the log are left. Else they are temporary.
};
std::unique_ptr<Target> memory_target(EventLoop& loop, const MemoryOptions& options);

// A real API server, and whichever controller runs there.
struct ClusterOptions {
  std::string kubeconfig;  // Empty for $KUBECONFIG or ~/.kube/config.
  std::string context;     // Never empty.
  std::string run;         // The value of `run_label`. For `clean_up`, empty stands for every run.
};

class ClusterTarget : public Target {
 public:
  struct Swept {
    std::vector<Key> removed;
    std::vector<std::string> problems;  // What is left, and why.
  };

  virtual std::string server() const = 0;  // Its URL, for saying where the load will go.
  // Drops the edits that are still queued, deletes exactly the namespaces and cluster-scoped objects that carry the
  // run's label, and waits a while for them to go. It may be called without `start`, and after `failed`.
  virtual void clean_up(std::function<void(const Swept&)> done) = 0;
};
// Throws if the kubeconfig cannot be read or lacks the context. Sends nothing yet.
std::unique_ptr<ClusterTarget> cluster_target(EventLoop& loop, const ClusterOptions& options);

}  // namespace reckon::load
