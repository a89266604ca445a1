#include "adapters/kube/writer.hpp"

#include <cassert>

#include "adapters/kube/failure.hpp"
#include "adapters/kube/filler.hpp"
#include "adapters/kube/salvage.hpp"
#include "events/filling.hpp"
#include "events/lookup.hpp"
#include "events/object.hpp"

namespace reckon {
inline namespace kube {
namespace {

constexpr Duration longest_own_hold = 5s;

Json removal_options(const Effect& effect) {
  const Json preconditions = Json::object(
      {{"uid", Json(effect.uid).unless_empty()}, {"resourceVersion", Json(effect.version).unless_empty()}});
  return Json::object({{"apiVersion", "v1"},
                       {"kind", "DeleteOptions"},
                       {"propagationPolicy", "Background"},
                       {"preconditions", preconditions.unless_empty()}});
}

Json guarded_patch(const Effect& effect) {
  return effect.version.empty() ? effect.body : effect.body.with_path("metadata.resourceVersion", effect.version);
}

ApiRequest request_for(const Effect& effect, const Resource& resource) {
  if (is_lookup(effect)) return {"GET", lookup_path(effect)};
  // A kind that another group has too carries its own, as in "Job.bmc.tinkerbell.org", so that their keys differ.
  const std::string_view kind = resource.kind.substr(0, resource.kind.find('.'));
  const bool of_collection = effect.verb == Verb::create || effect.verb == Verb::list;
  const std::string path = resource.path(effect.target.ns(), of_collection ? "" : effect.target.name());
  switch (effect.verb) {
    case Verb::create:
      return {"POST", path, "application/json",
              effect.body.with("apiVersion", resource.api_version).with("kind", kind).dump()};
    case Verb::patch:
    case Verb::patch_status:
      return {"PATCH", effect.verb == Verb::patch ? path : path + "/status", "application/merge-patch+json",
              guarded_patch(effect).dump()};
    case Verb::remove:
      return {"DELETE", path, "application/json", removal_options(effect).dump()};
    default:
      return {"GET", path};
  }
}

// The answer to a removal is a Status, or the object: for some kinds, such as Pods, even when it is gone.
bool survives_removal(std::string_view answer) {
  static const Json shape = parse_json(
      R"({"metadata": {"deletionTimestamp": true, "deletionGracePeriodSeconds": true, "finalizers": true}})");
  const Json object = parse_json(answer, shape);
  return is_terminating(object) && (!object.get("metadata.finalizers").empty() ||
                                    object.get("metadata.deletionGracePeriodSeconds").integer() > 0);
}

Json identities_in(std::string_view list) {
  static const Json shape = parse_json(
      R"({"items": {"metadata": {"name": true, "uid": true, "generation": true, "deletionTimestamp": true}}})");
  Json identities = parse_json(list, shape);
  if (!identities["items"].is_array()) throw JsonError("a list has no items");
  return identities;
}

Json looked_up(std::string_view text) {
  static const Json shape = parse_json(R"({"*": true, "metadata": {"*": true, "managedFields": false}})");
  Json object = parse_json(text, shape);
  if (object_name(object).empty()) throw JsonError("an object has no name");
  return object;
}

bool names_an_object(std::string_view status) {
  static const Json shape = parse_json(R"({"details": {"name": true}})");
  try {
    return !parse_json(status, shape).get("details.name").empty();
  } catch (const JsonError&) {
    return false;
  }
}

// It looks at the body too, because the intake withholds the message of a failure that concerns a Secret.
std::string reason_for(const Status& status, std::string_view body) {
  const auto mentions = [&](std::string_view words) { return body.find(words) != std::string_view::npos; };
  if (mentions("admission webhook") && mentions("denied the request")) return "Denied";
  for (const std::string& cause : status.causes) {
    if (status.code == 403 && cause == "NamespaceTerminating") return cause;
  }
  return status.code == 404 && !names_an_object(body) ? "NotServed" : status.reason;
}

// Fills in `outcome`, and returns the object if the answer shows one that exists.
std::optional<Sighting> read_answer(const Effect& effect, const ApiResponse& response, const Intake& intake,
                                    Outcome& outcome) {
  if (!is_whole_success(response)) {
    const Status status = failure_of(response, intake);
    outcome.code = status.code;
    if (status.code != Outcome::unknown) outcome.reason = reason_for(status, response.body);
    outcome.message = status.message;
    outcome.retry_after = response.retry_after;
    return std::nullopt;
  }
  try {
    outcome.code = response.code;
    return read_or_salvage(response.body, [&](std::string_view text) -> std::optional<Sighting> {
      if (outcome.verb == Verb::remove && !survives_removal(text)) return std::nullopt;
      if (outcome.verb != Verb::list && !is_lookup(effect)) return intake.object(text);
      outcome.result = is_lookup(effect) ? looked_up(text) : identities_in(text);
      return std::nullopt;
    });
  } catch (const JsonError& error) {
    outcome.code = Outcome::unknown;
    outcome.message = std::string("the API server's answer is unreadable: ") + error.what();
    return std::nullopt;
  }
}

bool asks_for_patience(const Outcome& outcome) {
  return outcome.reason != "Denied" && (outcome.code == 429 || (outcome.code >= 500 && outcome.retry_after > 0s));
}

}  // namespace

Writer::Writer(Loop& loop, Api& api, std::function<bool()> may_write)
    : api_(api),
      may_write_(std::move(may_write)),
      loop_(loop),
      hold_delay_(loop, 100ms, 1s),
      hold_(loop),
      withheld_report_(loop) {}

void Writer::perform(const Effect& effect, const Source& source, const Intake& intake, Done done) {
  assert(!is_probe(effect.verb));
  assert(effect.verb == Verb::create || !effect.target.name().empty());  // Or a removal would take the collection.
  if (needs_filling(effect)) return perform_filled(*this, effect, source, intake, std::move(done));
  queued_.push_back({effect, &source, &intake, std::move(done)});
  send_queued();
}

void Writer::send_queued() {
  while (!queued_.empty() && !hold_.pending() && in_flight_.size() < max_in_flight) {
    Job job = std::move(queued_.front());
    queued_.pop_front();
    send(std::move(job));
  }
}

void Writer::send(Job job) {
  ApiRequest request = request_for(job.effect, job.source->resource);
  if (is_write(job.effect.verb) && !may_write_()) {
    withheld_.push_back(std::move(job));
    if (!withheld_report_.pending()) withheld_report_.start(0s, [this] { report_withheld(); });
    return;
  }
  const auto slot = in_flight_.emplace(in_flight_.end(), api_);
  slot->send(std::move(request), [this, slot, job = std::move(job)](const ApiResponse& response) {
    in_flight_.erase(slot);
    Outcome outcome{.verb = job.effect.verb, .target = job.effect.target};
    std::optional<Sighting> sighting = read_answer(job.effect, response, *job.intake, outcome);
    if (asks_for_patience(outcome)) hold(outcome.retry_after);
    send_queued();
    job.done(std::move(outcome), std::move(sighting));
  });
}

void Writer::hold(Duration retry_after) {
  // Requests that were in flight together are refused together, which is one failure and not many.
  if (hold_.pending() && loop_.uptime() + retry_after <= held_until_) return;
  const Duration delay = hold_delay_.next(longest_own_hold, retry_after);
  held_until_ = loop_.uptime() + delay;
  hold_.start(delay, [this] { send_queued(); });
}

void Writer::report_withheld() {
  for (const Job& job : std::exchange(withheld_, {})) {
    job.done({.verb = job.effect.verb,
              .target = job.effect.target,
              .code = Outcome::stale,
              .message = "not sent, because this replica may not write now"},
             std::nullopt);
  }
}

}  // namespace kube
}  // namespace reckon
