#include "adapters/sim/cluster/answer.hpp"

#include <fmt/core.h>

namespace reckon::sim {
namespace {

// Most refusals name the resource by its plural. Those of validation name its kind.
Answer about(int code, std::string_view reason, const ResourceType& type, std::string_view name,
             std::string_view what) {
  const std::string_view kind = code == 422 ? type.resource.kind : type.resource.plural;
  const std::string_view group = type.group();
  return {.code = code,
          .reason = std::string(reason),
          .message = fmt::format("{}{}{} \"{}\" {}", kind, group.empty() ? "" : ".", group, name, what),
          .details = Json::object({{"name", name}, {"kind", kind}, {"group", Json(group).unless_empty()}})};
}

}  // namespace

Json Answer::status() const {
  return Json::object({{"apiVersion", "v1"},
                       {"kind", "Status"},
                       {"metadata", Json::object()},
                       {"status", ok() ? "Success" : "Failure"},
                       {"code", ok() ? Json() : Json(code)},
                       {"reason", Json(reason).unless_empty()},
                       {"message", Json(message).unless_empty()},
                       {"details", details}});
}

Answer not_served() {
  return {.code = 404, .reason = "NotFound", .message = "no such resource is served", .details = Json::object()};
}

Answer not_found(const ResourceType& type, std::string_view name) {
  return about(404, "NotFound", type, name, "not found");
}

Answer already_exists(const ResourceType& type, std::string_view name) {
  return about(409, "AlreadyExists", type, name, "already exists");
}

Answer conflict(const ResourceType& type, std::string_view name, std::string_view why) {
  return about(409, "Conflict", type, name, fmt::format("was not written: {}", why));
}

Answer forbidden(const ResourceType& type, std::string_view name, std::string_view why, std::string_view cause) {
  Answer answer = about(403, "Forbidden", type, name, fmt::format("is forbidden: {}", why));
  if (!cause.empty()) answer.details = answer.details.with("causes", Json::array({Json().with("reason", cause)}));
  return answer;
}

Answer invalid(const ResourceType& type, std::string_view name, const Flaw& flaw) {
  Answer answer = about(422, "Invalid", type, name, fmt::format("is invalid: {}: {}", flaw.field, flaw.problem));
  const Json cause = Json::object({{"reason", "FieldValueInvalid"}, {"field", flaw.field}, {"message", flaw.problem}});
  answer.details = answer.details.with("causes", Json::array({cause}));
  return answer;
}

Answer bad_request(std::string message) { return {.code = 400, .reason = "BadRequest", .message = std::move(message)}; }

Answer expired(std::string_view version) {
  return {.code = 410, .reason = "Expired", .message = fmt::format("too old resource version: {}", version)};
}

}  // namespace reckon::sim
