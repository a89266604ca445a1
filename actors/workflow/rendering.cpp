#include "actors/workflow/rendering.hpp"

#include <fmt/core.h>

#include "actors/common/refusal.hpp"
#include "actors/common/stamp.hpp"
#include "actors/workflow/bmc_job.hpp"
#include "actors/workflow/boot.hpp"
#include "actors/workflow/references.hpp"
#include "actors/workflow_template/render.hpp"
#include "events/object.hpp"
#include "events/sensitivity.hpp"

namespace reckon::workflow {
namespace {

constexpr Duration first_wait = 500ms;
constexpr Duration first_wait_after_refusal = 5s;
constexpr Duration longest_wait = 5min;
constexpr std::int64_t quiet_failures = 3;  // Of reads that got no verdict, as after a restart.

bool is_disabled(const Draft& draft) { return draft.spec["disabled"].boolean(); }

// A disabled Workflow shows nothing but its agent, by which the server finds it.
void report_failure(Draft& draft, const std::string& cause) {
  if (is_disabled(draft)) return draft.plan.because("it is disabled, and its agent is unknown: " + abridged(cause));
  draft.set("templateRendering", "failed");
  draft.report({rendered_condition, false}, cause);
}

void accept(Draft& draft, const Json& rendered, bool with_secrets) {
  if (is_disabled(draft)) {
    if (!rendered["agentID"].empty()) draft.set("agentID", rendered["agentID"]);
    return draft.plan.because("it is disabled, so it gets only its agent");
  }
  const Json options = draft.spec["bootOptions"];
  const bool prepares = options["toggleAllowNetboot"].boolean() || !options["bootMode"].empty();
  draft.status = rendered.with("templateRendering", "successful").with("state", prepares ? "PREPARING" : "PENDING");
  draft.report({rendered_condition, true, "Complete"},
               with_secrets ? "The Template was rendered into tasks, which may hold values of Secrets"
                            : rendered_without_secrets);
}

// Returns whether the Workflow bears the mark that must precede a Secret's values.
bool mark_sensitive(Draft& draft) {
  const Json mark = Json::object({{sensitive_annotation, "true"}});
  if (holds_secrets(draft.view.object()) || draft.plan.edit(Json().with_path("metadata.annotations", mark)))
    return true;
  draft.plan.because("its tasks may hold values of Secrets, so it is first marked as sensitive");
  if (const std::string problem = draft.plan.edit_problem(); !problem.empty()) report_failure(draft, problem);
  return false;
}

// An error may quote a value, so with Secrets it is taken from a rendering that has stand-ins for them.
std::string safe_error(workflow_template::Inputs inputs, const References& references, const std::string& error) {
  if (!references.has_secrets) return error;
  inputs.references = with_stand_ins(references.values);
  const std::string safe = workflow_template::render(inputs).error;
  return safe.empty() ? "the cause lies in a Secret's values, and is not shown"
                      : safe + " (with Secrets' values hidden)";
}

Instant next_try(const View& view, Duration first, std::int64_t failures) {
  const Duration wait = first * (std::int64_t{1} << std::min<std::int64_t>(failures, 20));
  return view.now + std::min(wait, longest_wait);
}

// A time that is too far ahead means that the clock went back.
bool must_wait(Draft& draft, const Json& notes) {
  const Instant retry_at = from_unix_micros(notes["retryAt"].integer());
  if (retry_at <= draft.view.now || retry_at > draft.view.now + longest_wait) return false;
  draft.plan.wake_by(retry_at);
  return true;
}

// What is too large for etcd comes back as a 500. Only its message tells, which a marked Workflow is not shown.
bool refuses_status(const View& view, const Outcome& outcome) {
  if (outcome.verb != Verb::patch_status) return false;
  const auto says = [&](std::string_view words) { return outcome.message.find(words) != std::string::npos; };
  return is_refusal(outcome) ||
         (outcome.code == 500 && (says("too large") || says("larger than max") || holds_secrets(view.object())));
}

// After a refusal, the status holds only its cause, until `basis` changes or it is time to try again. Returns whether
// a refusal stands.
bool report_refusal(Draft& draft, const Json& basis) {
  Json last = draft.plan.recall("refused");
  if (last && last["basis"] != digest(basis)) last = {};
  const std::optional<Result> result = draft.view.result("status");
  if (!last["cause"] && result && refuses_status(draft.view, result->outcome)) {
    const std::int64_t failures = last["failures"].integer();
    last = Json::object({{"basis", digest(basis)},
                         {"cause", abridged(result->outcome.message, 500)},
                         {"failures", failures + 1},
                         {"retryAt", unix_micros(next_try(draft.view, first_wait_after_refusal, failures))}});
  }
  const bool stands = last["cause"] && must_wait(draft, last);
  draft.plan.remember("refused", stands ? last : last.with("cause", {}).unless_empty());
  if (stands) report_failure(draft, "The API server refuses the rendered status: " + last["cause"].string());
  return stands;
}

// When the references are read again. The memo has what the last try was based on, and the status that came of it.
class Pace {
 public:
  Pace(Draft& draft, const Json& basis) : draft_(draft), basis_(digest(basis)), last_(draft.plan.recall("tried")) {
    if (last_["basis"] != basis_) last_ = {};
  }

  std::int64_t failures() const { return last_["failures"].integer(); }

  bool is_due() {
    if (last_["status"] != digest(draft_.status)) return true;
    return last_["retryAt"] && !must_wait(draft_, last_);
  }

  void succeeded() { remember({}); }
  void forget() { draft_.plan.remember("tried", {}); }

  void failed() {
    const Instant retry_at = next_try(draft_.view, first_wait, failures());
    draft_.plan.wake_by(retry_at);
    remember(Json::object({{"failures", failures() + 1}, {"retryAt", unix_micros(retry_at)}}));
  }

 private:
  void remember(const Json& notes) {
    draft_.plan.remember("tried", notes.with("basis", basis_).with("status", digest(draft_.status)));
  }

  Draft& draft_;
  Json basis_;
  Json last_;
};

// Returns whether the Template could be rendered.
bool render_with(Draft& draft, const Json& text, const Json& hardware, const References& references) {
  const Resource& resource = sources().hardware.resource;
  const workflow_template::Inputs inputs{
      .text = text.str(),
      .hardware_map = draft.spec["hardwareMap"],
      .hardware = hardware ? hardware.with("apiVersion", resource.api_version).with("kind", resource.kind) : Json(),
      .references = references.values,
      .id_seed = object_uid(draft.view.subject->body)};
  const workflow_template::Rendered rendered = workflow_template::render(inputs);
  if (!rendered.error.empty()) {
    report_failure(draft, fmt::format("The Template {} cannot be rendered: {}{}", draft.spec["templateRef"].str(),
                                      safe_error(inputs, references, rendered.error), references.gaps));
    return false;
  }
  if (!references.has_secrets || mark_sensitive(draft)) accept(draft, rendered.status, references.has_secrets);
  return true;
}

void render_with_references(Draft& draft, const Json& text, const Json& hardware) {
  const Json basis = Json::array({draft.spec, text, hardware, draft.view.start->body["settings"]});
  if (report_refusal(draft, basis)) return;
  const References references = references_of(draft.view, hardware);
  if (references.lookups.empty()) {
    render_with(draft, text, hardware, references);
    return;
  }
  Pace pace(draft, basis);
  if (!references.answered) {
    if (!pace.is_due()) return draft.plan.because("nothing has changed since it last read its Hardware's references");
    for (const Effect& lookup : references.lookups) draft.plan.probe(lookup);
    return draft.plan.because("its Hardware has references, which are read first");
  }
  if (!references.doubt.empty()) {
    draft.plan.because(references.doubt);
    if (pace.failures() >= quiet_failures) report_failure(draft, references.doubt);
    pace.failed();
  } else if (!render_with(draft, text, hardware, references)) {
    pace.failed();
  } else if (references.has_secrets && !holds_secrets(draft.view.object())) {
    pace.forget();  // Once it is marked, they are read again.
  } else {
    pace.succeeded();
  }
}

// A Workflow is often made just after its Hardware, whose watch may be a few milliseconds behind.
void report_missing(Draft& draft, const std::string& what) {
  draft.hold = 1s;
  report_failure(draft, what);
}

}  // namespace

Wants wants_for_rendering(const View& view) {
  const Json spec = view.object()["spec"];
  const std::string_view ns = view.key.ns();
  Wants wants{.topics = {topic_of(sources().templates, ns, spec["templateRef"].str())}};
  if (!spec["hardwareRef"].empty()) wants.topics.push_back(topic_of(sources().hardware, ns, spec["hardwareRef"].str()));
  for (const Phase phase : {Phase::preparing, Phase::post}) {
    if (const std::string job = job_name(view, phase); !job.empty())
      wants.topics.push_back(topic_of(sources().jobs, ns, job));
  }
  return wants;
}

void render(Draft& draft) {
  forget_boot(draft.plan);
  const std::string name = draft.spec["templateRef"].string();
  const Fact found = draft.view.observed(sources().templates, draft.view.key.ns(), name);
  if (!found)
    return report_missing(draft, name.empty() ? "It has no templateRef" : "The Template " + name + " does not exist");
  const Json hardware = hardware_of(draft.view);
  if (!hardware && !draft.spec["hardwareRef"].empty()) return report_missing(draft, missing_hardware(draft.view));
  if (is_disabled(draft) || clear_earlier_jobs(draft))
    render_with_references(draft, found->body.get("spec.data"), hardware);
}

void forget_rendering(Plan& plan) {
  plan.remember("tried", {});
  plan.remember("refused", {});
}

}  // namespace reckon::workflow
