#include "adapters/kube/inquirer.hpp"

#include "adapters/kube/failure.hpp"
#include "events/inquiry.hpp"

namespace reckon {
namespace {

constexpr Resource access_reviews{"authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews", false};
constexpr Resource self_reviews{"authentication.k8s.io/v1", "SelfSubjectReview", "selfsubjectreviews", false};

ApiRequest request_for(const Effect& inquiry) {
  if (inquiry.source == discovery_source)
    return {"GET", Resource{.api_version = inquiry.body["apiVersion"].str()}.discovery_path()};
  const Resource& resource = inquiry.source == review_source ? access_reviews : self_reviews;
  return {"POST", resource.path(), "application/json",
          inquiry.body.with("apiVersion", resource.api_version).with("kind", resource.kind).dump()};
}

Json kinds_in(const Json& resource_list) {
  Members kinds;
  for (const Json& resource : resource_list["resources"].items()) {
    if (resource["name"].str().find('/') != std::string_view::npos) continue;  // A subresource.
    kinds.emplace(resource["kind"].str(),
                  Json::object({{"plural", resource["name"]}, {"namespaced", resource["namespaced"]}}));
  }
  return kinds;
}

Json result_of(const Effect& inquiry, const Json& answer) {
  if (inquiry.source == discovery_source) return kinds_in(answer);
  if (inquiry.source == review_source) return Json::object({{"allowed", answer.get("status.allowed").boolean()}});
  return answer.get("status.userInfo");
}

Outcome outcome_of(const Effect& inquiry, const ApiResponse& response) {
  Outcome outcome{.verb = inquiry.verb, .target = inquiry.target, .retry_after = response.retry_after};
  if (!is_whole_success(response)) {
    const Status status = failure_of(response);
    outcome.code = status.code;
    outcome.reason = status.reason;
    outcome.message = status.message;
    return outcome;
  }
  try {
    outcome.result = result_of(inquiry, parse_json(response.body));
    outcome.code = response.code;
  } catch (const JsonError& error) {
    outcome.message = std::string("the API server's answer is unreadable: ") + error.what();
  }
  return outcome;
}

}  // namespace

void Inquirer::ask(const Effect& inquiry, Done done) {
  const auto slot = in_flight_.emplace(in_flight_.end(), api_);
  slot->send(request_for(inquiry), [this, slot, inquiry, done = std::move(done)](const ApiResponse& response) {
    in_flight_.erase(slot);
    done(outcome_of(inquiry, response));
  });
}

}  // namespace reckon
