// A start is a row of phases. Each adds to the pod or says what it waits for, and runs only if all before it are ready.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "actors/common/plan.hpp"
#include "actors/devfile/pod_parts.hpp"

namespace reckon::devworkspace {

// The reasons of the FailedStart condition.
inline constexpr std::string_view bad_request = "BadRequest";
inline constexpr std::string_view infrastructure_failure = "InfrastructureFailure";

struct Progress {
  enum class State : std::uint8_t { ready, waiting, failed };

  static Progress ready(std::string message = {}) { return {State::ready, std::move(message)}; }
  static Progress waiting(std::string message) { return {State::waiting, std::move(message)}; }
  static Progress failed(std::string message, std::string_view reason = infrastructure_failure) {
    return {State::failed, std::move(message), reason};
  }
  // The cause lies in the config or the namespace, not in the workspace, so it does not end a run that is under way.
  Progress from_outside(bool outside = true) const { return {state, message, reason, outside}; }
  bool is_ready() const { return state == State::ready; }
  bool has_failed() const { return state == State::failed; }

  State state{};
  std::string message;
  std::string_view reason;
  bool is_from_outside = false;
};

// What the phases of one decision read, and what each leaves for those after it.
struct Start {
  const View& view;
  Plan& plan;
  Json workspace;
  std::string id;
  Json config;

  std::vector<std::string> warnings;
  Json devfile;
  Json downloads;               // Those that went into the devfile, by URL.
  bool blames_imports = false;  // The workspace has not changed since it had a pod, so a flaw is not its own.
  PodParts pod;
  std::string shared_claim;  // Its name, if the pod mounts one.
  Json routing;              // Its status.
  Json main_url;             // As published, until the routing is ready.

  Json setting(std::string_view path) const { return config["workspace"].get(path); }
};

Progress resolve_phase(Start& start);
Progress components_phase(Start& start);
Progress storage_phase(Start& start);
Progress routing_phase(Start& start);
Progress metadata_phase(Start& start);
Progress deployment_phase(Start& start);
Progress health_phase(Start& start);

Progress mount_volumes(Start& start);  // The storage phase, but for the finalizers.
// For a start that fails after its components proved valid, and before the storage phase. Upstream has added it by
// then.
void add_storage_finalizer(const Start& start);

// Ready once the child is as we want it. A child that the server rejects fails the start; all else is waited out.
Progress progress_of(const Child& child, const ChildState& state);

}  // namespace reckon::devworkspace
