#include "actors/devworkspace_admission/clearance.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/names.hpp"
#include "actors/common/refusal.hpp"
#include "actors/common/stamp.hpp"
#include "actors/common/validation.hpp"
#include "actors/devworkspace_admission/authors.hpp"
#include "actors/devworkspace_admission/marks.hpp"
#include "actors/devworkspace_admission/registration.hpp"
#include "actors/operator_config/openshift.hpp"
#include "events/inquiry.hpp"

namespace reckon::devworkspace {
namespace {

using namespace admission;

constexpr Duration first_wait = 250ms;
constexpr Duration longest_wait = 30s;

Json written_scc(const Json& workspace) { return scc_of(workspace.get("spec.template")); }

// What a review of an imported SCC holds for. The memo is read here without the plan, which would check the uid.
Json scc_basis(const Json& workspace) {
  return digest(Json::array({object_uid(workspace), annotation(workspace, authors_annotation)}));
}

Items authors_of_templates(const View& view) {
  Items authors;
  for (const Fact& fact : view.facts) {
    if (fact->type != RecordType::observation || fact->object.kind() != "DevWorkspaceTemplate") continue;
    for (const Json& author : known_authors_of(fact->body)) authors.push_back(author);
  }
  return authors;
}

// Ready if admission vouches for the workspace. A failure cannot be taken back, so it waits for live reads.
Progress require_registration(Start& start, std::string_view feature) {
  const std::string gap = registration_gap(start.view);
  const Json confirmed = gap.empty() ? Json() : digest(Json::array({gap, object_generation(start.workspace)}));
  if (confirmed && start.plan.recall("gap") != confirmed) {
    if (Progress read = await_answers(start, registration_reads(start.view)); !read.is_ready()) return read;
  }
  start.plan.remember("gap", confirmed);
  if (gap.empty()) return Progress::ready();
  return Progress::failed(fmt::format("Admission is needed for {}, but {}", feature, gap), bad_request).from_outside();
}

Progress clear_imported_scc(Start& start, const Json& scc, std::string_view feature) {
  // Each start asks again, so that a right that was taken away counts.
  const Json cleared = Json::object(
      {{"name", scc}, {"basis", scc_basis(start.workspace)}, {"generation", object_generation(start.workspace)}});
  if (start.plan.recall("scc") == cleared) return Progress::ready();
  Progress rights = require_rights(start, {use_of_scc(start.view.key.ns(), scc.str())}, feature);
  if (rights.has_failed()) start.plan.remember("scc", {});
  if (!rights.is_ready()) return rights;
  start.plan.remember("scc", cleared);
  start.plan.wake_by(start.view.now);  // `cleared_scc` sees it from the next decision on.
  return Progress::waiting(fmt::format("Waiting for {}", feature));
}

Progress clear_scc(Start& start) {
  const Json scc = scc_of(start.devfile);
  const bool is_imported = scc && scc != written_scc(start.workspace);
  if (!is_imported) start.plan.remember("scc", {});
  if (!scc) return Progress::ready();
  if (scc.str().empty() || (is_imported && written_scc(start.workspace)))
    return Progress::failed(fmt::format("The attribute {} must name one SCC", scc_attribute), bad_request);
  if (!is_for_openshift(start.config))
    return Progress::failed(fmt::format("The attribute {} works only on OpenShift", scc_attribute), bad_request);
  const std::string feature = "the SCC " + cite(scc.str());
  Progress registered = require_registration(start, feature);
  return registered.is_ready() && is_imported ? clear_imported_scc(start, scc, feature) : registered;
}

}  // namespace

Progress restriction_phase(Start& start) {
  if (!is_restricted(start.workspace)) return Progress::ready();
  Progress registered = require_registration(start, "restricted access");
  return registered.has_failed() ? Progress::failed(registered.message, "WorkspaceEngineFailure") : registered;
}

Progress clearance_phase(Start& start) {
  if (Progress scc = clear_scc(start); !scc.is_ready()) return scc;
  for (const Json& component : start.devfile["components"].items()) {
    if (is_deployed(component)) return require_registration(start, "the component " + cite(component["name"].str()));
  }
  return Progress::ready();
}

std::string cleared_scc(const View& view) {
  const Json workspace = view.object();
  const Json imported = view.memo.get("own.scc");
  Json scc = written_scc(workspace);
  if (!scc && imported && imported["basis"] == scc_basis(workspace)) scc = imported["name"];
  return scc && registration_gap(view).empty() ? scc.string() : "";
}

Progress require_rights(Start& start, const Items& rights, std::string_view feature, const std::vector<Effect>& along) {
  const auto refusal = [&](std::string_view why) {
    return Progress::failed(fmt::format("Permission for {} is missing: {}", feature, why), bad_request);
  };
  if (is_admitted_by_upstream(start.view))
    return refusal("only reckon's own webhooks can answer for it, and those registered are upstream's").from_outside();
  std::optional<Items> authors = authors_of(start.workspace);
  if (!authors)
    return refusal("it comes by an import or a variable whose author is unknown. Start the workspace again")
        .from_outside();
  for (const Json& author : authors_of_templates(start.view)) authors->push_back(author);

  std::vector<Effect> reviews;
  for (const Json& author : *authors) {
    for (const Json& right : rights) reviews.push_back(review_inquiry(author, right));
  }
  std::vector<Effect> requests = along;
  requests.insert(requests.end(), reviews.begin(), reviews.end());
  if (Progress answered = await_answers(start, requests); !answered.is_ready()) return answered;
  for (const Effect& review : reviews) {
    if (start.view.result(review.slot).value_or(Result()).outcome.result["allowed"].boolean()) continue;
    const Json asked = review.body["spec"];
    return refusal(fmt::format("{}, who wrote an import or a variable, may not {}", cite(asked["user"].str()),
                               describe_right(asked["resourceAttributes"])));
  }
  return Progress::ready();
}

Progress await_answers(Start& start, const std::vector<Effect>& requests) {
  bool is_whole = true;
  for (const Effect& request : requests) {
    const std::optional<Result> result = start.view.result(request.slot);
    if (result && !result->outcome.ok() && result->outcome.code != 404) return setback(start, result->outcome);
    is_whole = is_whole && result.has_value();
  }
  if (is_whole) return Progress::ready();

  const Json wait = start.plan.recall("setback");
  const Instant retry_at = from_unix_micros(wait["retryAt"].integer());
  if (start.view.now < retry_at && retry_at <= start.view.now + longest_wait) {
    start.plan.wake_by(retry_at);
    return Progress::waiting(wait["problem"].string());
  }
  for (auto request = requests.begin(); request != requests.end(); ++request) {
    if (std::find(requests.begin(), request, *request) == request) start.plan.probe(*request);
  }
  return Progress::waiting("Waiting for the API server");
}

Progress setback(Start& start, const Outcome& outcome) {
  std::string problem = fmt::format("Cannot {} {} {}: {}", name_of(outcome.verb), outcome.target.kind(),
                                    outcome.target.name(), abridged(outcome.message));
  if (is_refusal(outcome)) return Progress::failed(std::move(problem));
  const Json last = start.plan.recall("setback");
  const bool is_in_a_row = start.view.now < from_unix_micros(last["retryAt"].integer()) + longest_wait;
  const Duration doubled = is_in_a_row ? 2ms * last["waitMs"].integer() : 0ms;
  const Duration wait = std::clamp(std::max(doubled, outcome.retry_after), first_wait, longest_wait);
  start.plan.remember(
      "setback",
      Json::object({{"retryAt", unix_micros(start.view.now + wait)}, {"waitMs", wait / 1ms}, {"problem", problem}}));
  start.plan.wake_by(start.view.now + wait);
  return Progress::waiting(std::move(problem));
}

std::string describe_right(const Json& right) {
  std::string text = fmt::format("{} {}", right["verb"].str(), right["resource"].str());
  if (!right["subresource"].empty()) text += '/' + right["subresource"].string();
  if (!right["group"].empty()) text += '.' + right["group"].string();
  return right["name"].empty() ? text : text + ' ' + cite(right["name"].str());
}

}  // namespace reckon::devworkspace
