#include "replay/verify.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "actors/engine/step.hpp"
#include "events/json_tree.hpp"
#include "replay/fact_cache.hpp"

namespace reckon {
namespace {

Difference locate_difference(const Fact& decision, const Json& replayed) {
  const Json recorded = decision->body["made"];
  const nlohmann::json before = to_tree(recorded);
  const nlohmann::json patch = nlohmann::json::diff(before, to_tree(replayed));
  // Packed values can differ where their text does not, as 1 and 1.0 do.
  if (patch.empty()) return {.decision = decision, .recorded = recorded, .replayed = replayed};

  const nlohmann::json& change = patch.front();
  nlohmann::json::json_pointer field(change["path"].get<std::string>());
  Difference difference{.decision = decision};
  if (change["op"] != "remove") difference.replayed = from_tree(change["value"]);
  if (change["op"] != "add") {
    difference.recorded = from_tree(before.at(field));
  } else if (const nlohmann::json& parent = before.at(field.parent_pointer()); parent.is_array()) {
    field = field.parent_pointer() / parent.size();  // The patch says only "at the end".
  }
  difference.field = field.to_string();
  return difference;
}

Difference unknown_kind(const Fact& decision) {
  return {.decision = decision,
          .recorded = decision->body["made"],
          .problem = fmt::format("this build has no decider for the kind {}", decision->object.kind())};
}

Json decide_again(const ActorKind& kind, const Record& decision, FactCache& facts) {
  const View view = restore_view(decision, [&](Seq seq) {
    if (Fact fact = facts.get(seq)) return fact;
    throw StoreError::damage(
        fmt::format("decision {} saw record {}, which is missing", number(decision.seq), number(seq)));
  });
  return encode_made(step(kind, view));
}

}  // namespace

Verdict verify(const JournalReader& journal, const FindKind& find_kind, const Key& object) {
  Verdict verdict;
  FactCache facts(journal);
  journal.scan_object(object, [&](const Fact& record) {
    ++verdict.records;
    if (record->type != RecordType::decision) {
      facts.keep(record);
      return true;
    }
    ++verdict.decisions;
    const ActorKind* kind = find_kind(record->object.kind());
    const Json replayed = kind != nullptr ? decide_again(*kind, *record, facts) : Json();
    if (kind != nullptr && replayed == record->body["made"]) return true;
    if (++verdict.diverged == 1)
      verdict.first = kind != nullptr ? locate_difference(record, replayed) : unknown_kind(record);
    return true;
  });
  return verdict;
}

}  // namespace reckon
