// The controller of Jobs. It counts the pods that exist, and replaces a failed one with no delay.
#include <algorithm>

#include "adapters/sim/cluster/controllers.hpp"
#include "adapters/sim/cluster/reporting.hpp"
#include "adapters/sim/cluster/workloads.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

struct Tally {
  std::int64_t active = 0;
  std::int64_t ready = 0;
  std::int64_t succeeded = 0;
  std::int64_t failed = 0;
};

Tally tally_of(const Items& pods) {
  Tally tally;
  for (const Json& pod : pods) {
    if (has_ended(pod)) {
      ++(pod.get("status.phase").str() == "Succeeded" ? tally.succeeded : tally.failed);
    } else if (!is_terminating(pod)) {
      ++tally.active;
      if (holds(pod, "Ready")) ++tally.ready;
    }
  }
  return tally;
}

// An end is announced by one condition and then confirmed by another.
Json ending(std::string_view first, std::string_view last, std::string_view reason, std::string_view message,
            Instant now) {
  return with_condition(with_condition({}, {first, true, reason, message}, now), {last, true, reason, message}, now);
}

}  // namespace

void tend_job(Site& site, const Json& job) {
  if (holds(job, "Complete") || holds(job, "Failed")) return;
  const Json spec = job["spec"];
  const Tally tally = tally_of(claim_children(site, job, "Pod"));
  const Instant now = site.server.now();
  Json status = Json::object({{"startTime", job.get("status.startTime").or_else(format_time(now))},
                              {"active", unless_zero(tally.active)},
                              {"ready", tally.ready},
                              {"succeeded", unless_zero(tally.succeeded)},
                              {"failed", unless_zero(tally.failed)}});
  const std::int64_t lacking = spec["completions"].integer(1) - tally.succeeded;
  if (tally.failed > spec["backoffLimit"].integer()) {
    status = status.with("conditions",
                         ending("FailureTarget", "Failed", "BackoffLimitExceeded", "too many pods failed", now));
  } else if (lacking <= 0) {
    status = status.with("completionTime", format_time(now))
                 .with("conditions",
                       ending("SuccessCriteriaMet", "Complete", "CompletionsReached", "enough pods succeeded", now));
  } else if (tally.active < std::min(lacking, spec["parallelism"].integer()) && !is_terminating(job) &&
             !spec["suspend"].boolean()) {
    create_child(site, job, pod_from_template(job));
  }
  write_status(site.server, job, status, controller_manager);
}

}  // namespace reckon::sim
