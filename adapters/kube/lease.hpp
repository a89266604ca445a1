// Leader election on a coordination.k8s.io/v1 Lease, which may be shared with client-go's candidates.
#pragma once

#include <optional>
#include <string>

#include "adapters/kube/failure.hpp"
#include "adapters/kube/line_splitter.hpp"
#include "adapters/kube/scoped.hpp"

namespace reckon {

struct LeaseOptions {
  std::string ns;
  std::string name;
  std::string identity;           // Of this process, and of no other before or after it.
  Duration lease = 15s;           // How long others wait after the last renewal that they saw.
  Duration renew_deadline = 10s;  // How long a renewal entitles us to lead.
  Duration retry = 2s;            // Between renewals.

  // Throws std::invalid_argument unless lease > renew_deadline > 1.2 * retry > 0 and all three names are valid.
  void check() const;
};

struct LeaseCallbacks {
  std::function<void()> on_acquired;
  std::function<void()> on_lost;  // It is then a candidate again. Not called for `release`.
  OnRefused on_refused;           // Also if the Lease's namespace does not exist.
};

// Stands for election from the loop's next turn. Only `release`'s callback may destroy it.
class Lease {
 public:
  // Throws as `LeaseOptions::check` does.
  Lease(Loop& loop, Api& api, LeaseOptions options, LeaseCallbacks callbacks);

  // Counted from when the last successful renewal was sent, so it turns false on time even if no timer has run.
  bool leading() const { return holding_ && loop_.uptime() < leading_until_; }

  // Stops leading at once, leaves the election for good, and frees the Lease if it is ours. `done` runs when that has
  // succeeded or failed; a Lease that could not be freed expires.
  void release(std::function<void()> done);

 private:
  void read();
  void observe(const Json& record);
  void decide();
  void claim();
  void on_claimed(const Json& record, Duration sent_at);
  void on_claim_failed(std::string_view verb, const Status& status);
  void lose(std::string_view why);
  void expire();
  void retry_after_failure(std::string_view verb, const Status& status);

  void watch();
  void on_watch_event(std::string_view line);
  void on_watch_end(int code);

  void vacate(int tries_left, const std::function<void()>& done);

  // Passes on the Lease in the answer, or else null and why. With no `record`, the request is a read.
  void exchange(const Json& record, std::function<void(const Json&, const Status&)> done);
  bool is_ours(const Json& record) const;

  Loop& loop_;
  LeaseOptions options_;
  LeaseCallbacks callbacks_;

  Json record_;         // The Lease as last seen, whole; null if there is none.
  Duration free_at_{};  // When its holder's time is up, on our own clock: the holder's may be anything.
  bool holding_ = false;
  Duration leading_until_{};
  bool has_claimed_ = false;  // Whether the Lease could name us.
  bool claiming_ = false;
  bool just_conflicted_ = false;
  bool may_watch_ = true;
  std::optional<int> trouble_;  // The code of the failure that was last reported, until a success.

  LineSplitter lines_;
  ScopedRequest request_, watch_;
  ScopedTimer next_step_, deadline_;
};

}  // namespace reckon
