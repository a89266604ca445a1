#include "adapters/http/admission_review.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/kube/salvage.hpp"
#include "events/digest.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

constexpr std::string_view review_version = "admission.k8s.io/v1";
constexpr std::string_view review_kind = "AdmissionReview";

Json failure(int code, const Json& reason, const std::string& message) {
  return Json::object({{"status", "Failure"}, {"code", code}, {"reason", reason}, {"message", message}});
}

Json reason_for(int code) {
  switch (code) {
    case 400:
      return "BadRequest";
    case 403:
      return "Forbidden";
    case 409:
      return "Conflict";
    case 422:
      return "Invalid";
    case 500:
      return "InternalError";
    default:
      return {};
  }
}

// In the form of the API server's own validation errors, which kubectl knows how to print.
Json invalid(const Json& request, const std::vector<FieldError>& errors) {
  const Json group = request.get("kind.group").unless_empty();
  const Json kind = request.get("kind.kind");
  const Json name = request["name"].unless_empty().or_else(object_name(request["object"]));
  Items causes;
  std::string list;
  for (const FieldError& error : errors) {
    causes.push_back(Json::object({{"field", error.field}, {"reason", error.reason}, {"message", error.message}}));
    list += fmt::format("{}{}: {}", list.empty() ? "" : ", ", error.field, error.message);
  }
  if (errors.size() > 1) list = '[' + list + ']';
  const std::string message =
      fmt::format("{}{}{} {} is invalid: {}", kind.str(), group ? "." : "", group.str(), name.dump(), list);
  return failure(422, reason_for(422), message)
      .with("details", Json::object({{"group", group}, {"kind", kind}, {"name", name}, {"causes", causes}}));
}

// They travel on as HTTP headers, and the API server drops one that has a control character.
Json warnings_of(const Verdict& verdict) {
  Items warnings;
  for (std::string warning : verdict.warnings) {
    std::replace_if(
        warning.begin(), warning.end(), [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
    warnings.emplace_back(warning);
  }
  return Json(warnings).unless_empty();
}

Verdict verdict_on(const Json& request, const AdmissionHook& hook, Lookup& lookup) {
  try {
    return hook.review({.operation = request["operation"].string(),
                        .object = request["object"],
                        .old_object = request["oldObject"],
                        .user = request["userInfo"],
                        .kind = request["requestKind"].or_else(request["kind"]),
                        .ns = request["namespace"].string(),
                        .name = request["name"].string()},
                       lookup);
  } catch (const std::exception& error) {
    return {.denial = fmt::format("the request could not be checked: {}", error.what()), .denial_code = 500};
  }
}

Json status_of(const Json& request, const Verdict& verdict) {
  if (verdict.allowed()) return Json::object({{"code", 200}});
  if (verdict.denial.empty()) return invalid(request, verdict.errors);
  return failure(verdict.denial_code, reason_for(verdict.denial_code), verdict.denial);
}

}  // namespace

Json answer_review(std::string_view text, const AdmissionHook& hook, Lookup& lookup) {
  const Json review = read_or_salvage(text, [](std::string_view json) { return parse_json(json); });
  const Json request = review["request"];
  if (review["apiVersion"].str() != review_version || review["kind"].str() != review_kind) {
    throw JsonError(fmt::format("not an {} of {}", review_kind, review_version));
  }
  if (request["uid"].str().empty()) throw JsonError("the review has no request.uid");
  const Verdict verdict = verdict_on(request, hook, lookup);
  const bool patches = verdict.allowed() && !verdict.patch.empty();
  const Json response = Json::object({{"uid", request["uid"]},
                                      {"allowed", verdict.allowed()},
                                      {"status", status_of(request, verdict)},
                                      {"patchType", patches ? "JSONPatch" : Json()},
                                      {"patch", patches ? base64_encode(Json(verdict.patch).dump()) : Json()},
                                      {"warnings", warnings_of(verdict)}});
  return Json::object({{"apiVersion", review_version}, {"kind", review_kind}, {"response", response}});
}

}  // namespace reckon
