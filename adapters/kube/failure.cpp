#include "adapters/kube/failure.hpp"

#include <fmt/core.h>

namespace reckon {

Status failure_of(const ApiResponse& response, const Intake& intake) {
  if (response.code < 300) return {.message = response.error};
  return intake.status(response.code, response.body);
}

Status failure_of(const ApiResponse& response) {
  static const Source nothing{.shape = Json::object()};
  static const Intake intake(nothing, {});
  return failure_of(response, intake);
}

std::string describe_action(std::string_view verb, const Resource& resource, std::string_view ns) {
  std::string action = fmt::format("{} {}", verb, resource.plural);
  if (const std::size_t slash = resource.api_version.find('/'); slash != std::string_view::npos) {
    action += fmt::format(".{}", resource.api_version.substr(0, slash));
  }
  if (resource.namespaced) action += ns.empty() ? " in all namespaces" : fmt::format(" in namespace {}", ns);
  return action;
}

std::string describe_failure(std::string_view action, const Status& status) {
  const std::string detail = status.message.empty() ? "" : ": " + status.message;
  switch (status.code) {
    case 0:
      return fmt::format("cannot {}: no usable answer from the API server{}", action, detail);
    case 401:
      return fmt::format("cannot {}: the API server refused the credentials (401){}", action, detail);
    case 403:
      return fmt::format("permission to {} is missing (403){}", action, detail);
    default:
      return fmt::format("cannot {}: the API server answered {}{}", action, status.code, detail);
  }
}

}  // namespace reckon
