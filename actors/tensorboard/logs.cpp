#include "actors/tensorboard/logs.hpp"

#include <fmt/core.h>

#include "actors/common/validation.hpp"
#include "events/label_syntax.hpp"

namespace reckon::tensorboard {
namespace {

constexpr std::string_view claim_scheme = "pvc://";
constexpr std::string_view choices = "use pvc://CLAIM/PATH, gs://BUCKET/PATH or s3://BUCKET/PATH";

Logs in_claim(std::string_view location) {
  const std::size_t slash = location.find('/');
  const std::string_view claim = location.substr(0, slash);
  const std::string_view sub_path = slash == std::string_view::npos ? "" : location.substr(slash + 1);
  if (!is_dns_subdomain(claim))
    return {.flaw = fmt::format("The logspath names the claim {}, which is not a valid name", cite(claim))};
  if (sub_path.starts_with('/') || fmt::format("/{}/", sub_path).find("/../") != std::string::npos) {
    return {.flaw = fmt::format("The logspath has the path {} within its claim, which must be relative and have no ..",
                                cite(sub_path))};
  }
  return {.directory = "/tensorboard_logs/", .claim = std::string(claim), .sub_path = std::string(sub_path)};
}

}  // namespace

Logs locate_logs(std::string_view logspath) {
  if (logspath.empty()) return {.flaw = fmt::format("There is no logspath; {}", choices)};
  if (logspath.starts_with(claim_scheme)) return in_claim(logspath.substr(claim_scheme.size()));
  if (logspath.starts_with("gs://")) return {.directory = std::string(logspath), .needs_google_credentials = true};
  if (logspath.starts_with("s3://") || logspath.starts_with("/cns/")) return {.directory = std::string(logspath)};
  if (const std::size_t end = logspath.find("://"); end < logspath.find('/'))
    return {.flaw = fmt::format("The logspath has the unknown scheme {}; {}", cite(logspath.substr(0, end)), choices)};
  return {.directory = std::string(logspath), .claim = "tb-volume"};
}

}  // namespace reckon::tensorboard
