// Turns effects into requests to the API server, and its answers into outcomes.
#pragma once

#include <deque>
#include <list>
#include <optional>

#include "adapters/kube/retry_delay.hpp"
#include "adapters/kube/scoped.hpp"
#include "events/intake.hpp"

namespace reckon {
// The store has a Writer too, and the linker must not take one for the other.
inline namespace kube {

// Sends requests in the order given, and each only once. After a 429, or a 5xx with Retry-After, it sends nothing until
// that time has passed.
//
// An outcome's reason is the server's, but for these:
//   Denied                 An admission webhook refused, with whatever code it chose.
//   NamespaceTerminating   A 403 with that cause.
//   NotServed              A 404 that names no object: the resource or the route is missing, and the object may exist.
// A success that cannot be read is `Outcome::unknown`.
class Writer {
 public:
  // The sighting is the object as the server now has it. A failure has none, nor has a removal that is complete.
  using Done = std::function<void(Outcome, std::optional<Sighting>)>;

  // `may_write` is asked at the last moment before each write. If it says no, the outcome is `Outcome::stale`.
  Writer(Loop& loop, Api& api, std::function<bool()> may_write);

  // For any verb but a probe. `done` runs later, and never once the writer is destroyed; the intake must last until
  // then.
  void perform(const Effect& effect, const Source& source, const Intake& intake, Done done);

  static constexpr std::size_t max_in_flight = 32;

 private:
  struct Job {
    Effect effect;
    const Source* source;
    const Intake* intake;
    Done done;
  };

  void send_queued();
  void send(Job job);
  void hold(Duration retry_after);
  void report_withheld();

  Api& api_;
  std::function<bool()> may_write_;
  std::deque<Job> queued_, withheld_;
  std::list<ScopedRequest> in_flight_;
  Loop& loop_;
  RetryDelay hold_delay_;
  Duration held_until_{};
  ScopedTimer hold_, withheld_report_;
};

}  // namespace kube
}  // namespace reckon
