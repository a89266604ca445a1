// Failed requests, in words for the person who runs reckon.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "actors/engine/ports.hpp"
#include "events/intake.hpp"

namespace reckon {

// Hears of a refused credential or a missing permission, once for each episode.
using OnRefused = std::function<void(const std::string& message)>;

inline bool is_refusal(int code) { return code == 401 || code == 403; }
inline bool is_whole_success(const ApiResponse& response) {
  return response.code >= 200 && response.code < 300 && response.error.empty();
}

// Why a request failed. An answer that is missing, or a success that was cut short, has code zero.
Status failure_of(const ApiResponse& response, const Intake& intake);
Status failure_of(const ApiResponse& response);  // For a request about no source, and so about no Secret.

// In RBAC's terms: "list statefulsets.apps in namespace team-a".
std::string describe_action(std::string_view verb, const Resource& resource, std::string_view ns);
// "permission to list pods in all namespaces is missing (403): ..."
std::string describe_failure(std::string_view action, const Status& status);

}  // namespace reckon
