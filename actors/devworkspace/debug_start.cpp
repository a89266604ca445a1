#include "actors/devworkspace/debug_start.hpp"

#include "actors/devfile/lifecycle.hpp"
#include "actors/devworkspace/status.hpp"

namespace reckon::devworkspace {

bool is_kept_for_debugging(const View& view, Plan& plan, const Json& config) {
  const Json workspace = view.object();
  if (!is_debug_start(workspace)) return false;
  const Json failure = workspace.get("status.conditions").find("type", "FailedStart");
  const std::optional<Instant> failed_at = parse_time(failure["lastTransitionTime"].str());
  const std::optional<Duration> timeout = progress_timeout(config);
  if (!failed_at || !timeout) return false;
  const Instant deadline = *failed_at + *timeout + 1s;  // Transitions are timed to the second before.
  if (deadline <= view.now) return false;
  plan.wake_by(deadline);
  plan.because("it has failed, and its pod is kept for debugging");
  return true;
}

}  // namespace reckon::devworkspace
