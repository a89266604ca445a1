#include "actors/devworkspace_objects/objects.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "actors/common/stamp.hpp"
#include "actors/common/validation.hpp"
#include "actors/devworkspace_admission/clearance.hpp"
#include "actors/devworkspace_admission/marks.hpp"
#include "actors/devworkspace_admission/registration.hpp"
#include "actors/devworkspace_objects/difference.hpp"
#include "actors/devworkspace_objects/manifest.hpp"
#include "actors/operator_config/openshift.hpp"
#include "events/label_syntax.hpp"

namespace reckon::devworkspace {
namespace {

constexpr Duration wait_for_deletion = 2s;

// One component's object, in one decision.
class Keeper {
 public:
  // `notes` are from the memo: {discovered, wanted, checked, had}. The last three are digests of the wish that was
  // met, of the occasion on which that was last seen, and of the object that met it.
  Keeper(Start& start, const Json& component, const Manifest& manifest, Json& notes)
      : start_(start),
        component_(component),
        manifest_(manifest),
        notes_(notes),
        wanted_(wanted_object(manifest.object, start.workspace, start.id)),
        key_(wanted_["kind"].str(), start.view.key.ns(), object_name(wanted_)) {}

  Progress keep() {
    if (const std::optional<Result> written = start_.view.result(slot("write"))) {
      if (!written->outcome.ok()) return after_failure(written->outcome);
      if (written->outcome.verb != Verb::remove) return settle(written->outcome.result);
    }
    const bool was_met = notes_["checked"] && notes_["wanted"] == digest(wanted_);
    if (was_met && notes_["checked"] == occasion()) return Progress::ready();
    if (Progress found = discover(); !found.is_ready()) return found;
    if (Progress read = await_answers(start_, {request(Verb::read)}); !read.is_ready())
      return was_met && !read.has_failed() ? Progress::ready() : read;  // A second look does not interrupt a run.
    return converge(result_of(request(Verb::read)));
  }

 private:
  std::string slot(std::string_view use) const {
    // With the wish in it, so that the answer to an earlier wish is not taken for this one's.
    return fmt::format("{}/{}/{}", use, key_.text(), digest(wanted_).dump());
  }

  Json result_of(const Effect& effect) const {
    return start_.view.result(effect.slot).value_or(Result()).outcome.result;
  }

  std::string feature() const { return "the component " + cite(component_["name"].str()); }

  Json occasion() const {
    Items seen{start_.workspace["metadata"]};
    for (const Fact& fact : start_.view.facts) {
      if (fact->type == RecordType::observation && fact->object == key_) seen.push_back(fact->body.with("status", {}));
    }
    return digest(seen);
  }

  UnwatchedResource resource() const { return resource_of(manifest_, notes_["discovered"]); }

  Effect request(Verb verb, const Json& live = {}, const Json& body = {}) const {
    return {.slot = slot(verb == Verb::read ? "look" : "write"),
            .verb = verb,
            .source = resource().source_id(),
            .target = key_,
            .uid = std::string(object_uid(live)),
            .version = live.get("metadata.resourceVersion").string(),
            .body = body};
  }

  Progress discover() {
    if (!resource().plural.empty()) return Progress::ready();
    if (Progress answered = await_answers(start_, {manifest_.discovery}); !answered.is_ready()) return answered;
    notes_ = notes_.with("discovered", Json().with(key_.kind(), result_of(manifest_.discovery)[key_.kind()]));
    if (!resource().plural.empty()) return Progress::ready();
    return Progress::failed(
        fmt::format("The component {} {}", cite(component_["name"].str()), unserved_problem(manifest_)));
  }

  static Json likeness(const Json& live) { return digest(live.with_path("metadata.resourceVersion", {})); }

  Progress settle(const Json& live) {
    notes_ = notes_.with("wanted", digest(wanted_)).with("checked", occasion()).with("had", likeness(live));
    return Progress::ready();
  }

  Progress after_failure(const Outcome& outcome) {
    notes_ = notes_.with("discovered", {});  // The kind may have gone, too.
    return setback(start_, outcome);
  }

  // What the server made of our wish counts as that wish, so that a webhook which rewrites it causes no loop.
  Remedy remedy(const Json& live) const {
    if (notes_["wanted"] != digest(wanted_)) return remedy_for(live, wanted_);
    if (notes_["had"] == likeness(live)) return Remedy::none;
    // Of a Secret's values we can tell only that they may have changed.
    return key_.kind() == "Secret" && is_updated(wanted_) ? Remedy::patch : remedy_for(live, wanted_);
  }

  // Admission has checked whoever wrote a component into the workspace itself. Upstream's has not, if
  // they only switched it on.
  Progress permission() {
    if (deploys_the_same(start_.workspace.get("spec.template"), component_) && !is_admitted_by_upstream(start_.view))
      return Progress::ready();
    return require_rights(start_, rights_of_user(manifest_, resource(), key_.ns()), feature(), {request(Verb::read)});
  }

  // OpenShift would let a pod have any SCC that its maker may use, and reckon may use more than most.
  Json to_create() const {
    if (key_.kind() != "Pod" || !is_for_openshift(start_.config) || annotation(wanted_, required_scc_annotation))
      return wanted_;
    const Json annotations = wanted_.get("metadata.annotations").with(required_scc_annotation, "restricted-v2");
    return wanted_.with_path("metadata.annotations", annotations);
  }

  Progress converge(const Json& live) {
    const bool is_ours = belongs_to(live, start_.workspace, start_.id);
    Progress waiting = Progress::waiting(fmt::format("Waiting for {} {}", key_.kind(), key_.name()));
    if (is_ours && is_terminating(live)) {
      notes_ = notes_.with("checked", {});
      start_.plan.wake_by(start_.view.now + wait_for_deletion);
      return waiting;
    }
    const Remedy needed = is_ours ? remedy(live) : Remedy::none;
    if (is_ours && needed == Remedy::none) return settle(live);
    // This comes first, so that nobody learns what exists where they may not look.
    if (Progress permitted = permission(); !permitted.is_ready()) return permitted;
    if (live && !is_ours) {
      return Progress::failed(
          fmt::format("{} {}, of {}, exists and does not belong to it", key_.kind(), key_.name(), feature()));
    }
    notes_ = notes_.with("checked", {});
    start_.plan.probe(!live                     ? request(Verb::create, {}, to_create())
                      : needed == Remedy::patch ? request(Verb::patch, live, patch_for(live, wanted_))
                                                : request(Verb::remove, live));
    return waiting;
  }

  Start& start_;
  const Json& component_;
  const Manifest& manifest_;
  Json& notes_;
  Json wanted_;
  Key key_;
};

struct Deployed {
  Json component;
  Manifest manifest;
};

std::string identity_of(const Json& object) {
  return fmt::format("{}/{}/{}", group_of(object["apiVersion"].str()), object["kind"].str(), object_name(object));
}

// All are read before any is made. Returns a problem, if there is one.
std::string read_all(const Json& devfile, std::vector<Deployed>& all) {
  if (std::string problem = count_problem(devfile); !problem.empty()) return problem;
  Members names;
  for (const Json& component : devfile["components"].items()) {
    if (!admission::is_deployed(component)) continue;
    Manifest manifest = read_manifest(component);
    if (manifest.problem.empty() && !is_dns_subdomain(object_name(manifest.object)))
      manifest.problem = "holds an object with no valid name";
    if (const auto [first, is_new] = names.emplace(identity_of(manifest.object), component["name"]);
        !is_new && manifest.problem.empty())
      manifest.problem = "holds the same object as " + cite(first->second.str());
    if (!manifest.problem.empty())
      return fmt::format("The component {} {}", cite(component["name"].str()), manifest.problem);
    all.push_back({component, std::move(manifest)});
  }
  return {};
}

void warn(Start& start, const std::vector<Deployed>& all) {
  std::string text;
  const auto add = [&text](const Json& component, std::string_view what) {
    text += fmt::format("{}The component {} {}", text.empty() ? "" : ". ", cite(component["name"].str()), what);
  };
  for (const Json& component : start.devfile["components"].items()) {
    const Json manifest = admission::manifest_of(component);
    if (manifest["deployByDefault"].boolean() && !manifest["uri"].empty())
      add(component, "is given by a URI, and has no effect");
  }
  for (const Deployed& one : all) {
    if (!is_updated(one.manifest.object)) add(one.component, "is of a kind that is made once, and never updated");
    if (one.manifest.has_more) add(one.component, "holds several objects, and only the first is made");
  }
  if (!text.empty()) start.warnings.push_back(abridged(text));
}

bool has_manifests(const Json& devfile) {
  for (const Json& component : devfile["components"].items()) {
    if (admission::manifest_of(component)) return true;
  }
  return false;
}

}  // namespace

Progress objects_phase(Start& start) {
  if (!has_manifests(start.devfile)) {
    start.plan.remember("objects", {});
    return Progress::ready();
  }
  std::vector<Deployed> all;
  if (std::string problem = read_all(start.devfile, all); !problem.empty()) return Progress::failed(std::move(problem));
  warn(start, all);

  // In order, since one object may need another.
  Progress progress = Progress::ready("The objects of its components exist");
  Members notes;
  for (const Deployed& one : all) {
    const std::string identity = identity_of(one.manifest.object);
    Json& own = notes[identity] = start.plan.recall("objects")[identity];
    if (!progress.is_ready()) continue;
    if (Progress kept = Keeper(start, one.component, one.manifest, own).keep(); !kept.is_ready()) progress = kept;
  }
  start.plan.remember("objects", Json(notes).unless_empty());
  return progress;
}

}  // namespace reckon::devworkspace
