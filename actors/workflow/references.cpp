#include "actors/workflow/references.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/names.hpp"
#include "actors/common/refusal.hpp"
#include "actors/workflow/reference_rules.hpp"
#include "events/digest.hpp"
#include "events/lookup.hpp"
#include "events/object.hpp"
#include "events/sensitivity.hpp"

namespace reckon::workflow {
namespace {

void note_gap(References& references, std::string_view name, std::string_view why) {
  references.gaps += fmt::format("; the reference {} {}", abridged(name, 64), why);
}

void take_answer(References& references, std::string_view name, const Outcome& outcome) {
  if (outcome.ok()) {
    references.values = references.values.with(name, outcome.result);
    references.has_secrets = references.has_secrets || holds_secrets(outcome.result);
  } else if (outcome.code == 404) {
    note_gap(references, name, "does not exist");
  } else if (is_refusal(outcome)) {
    note_gap(references, name, "cannot be read: " + abridged(outcome.message, 300));
  } else {
    references.doubt = fmt::format("The reference {} cannot be read for now: {}", name, abridged(outcome.message, 300));
  }
}

void look_up(const View& view, References& references, std::string_view name, const Effect& lookup) {
  std::vector<Effect>& lookups = references.lookups;
  if (std::find(lookups.begin(), lookups.end(), lookup) == lookups.end()) {
    if (lookups.size() == max_references)
      return note_gap(references, name, fmt::format("is beyond the limit of {}", max_references));
    lookups.push_back(lookup);
  }
  const std::optional<Result> result = view.result(lookup.slot);
  references.answered = references.answered && result.has_value();
  if (result) take_answer(references, name, result->outcome);
}

Json stand_in(const Json& object) {
  Members data = object["data"].to_members();
  for (auto& [key, value] : data) value = base64_encode("hidden");
  // Annotations may repeat the data, and a marked Workflow has it in its status.
  return object.with("data", Json(data).unless_empty()).with("status", {}).with_path("metadata.annotations", {});
}

}  // namespace

References references_of(const View& view, const Json& hardware) {
  References references;
  const Json declared = hardware.get("spec.references");
  if (declared.empty()) return references;
  const ReferenceRules rules(view.start->body["settings"]);
  for (const auto& [name, reference] : declared.members()) {
    if (!rules.allow(hardware, reference)) {
      note_gap(references, name, "is denied by the operator's rules");
    } else if (const std::optional<Effect> lookup = lookup_of(as_read(reference))) {
      look_up(view, references, name, *lookup);
    } else {
      note_gap(references, name, "needs a valid version, resource and name");
    }
  }
  return references;
}

Json with_stand_ins(const Json& values) {
  Members all = values.to_members();
  for (auto& [name, object] : all) {
    if (holds_secrets(object)) object = stand_in(object);
  }
  return all;
}

}  // namespace reckon::workflow
