#include "replay/verify.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "actors/engine/step.hpp"
#include "events/json_tree.hpp"
#include "events/sensitivity.hpp"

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

class Verifier {
 public:
  Verifier(const JournalReader& journal, const FindKind& find_kind, const VerifyOptions& options)
      : options_(options), rerunner_(journal, find_kind, options.settings, options.systems) {}

  void take(const Fact& record) {
    ++verdict_.records;
    if (record->type != RecordType::decision) return rerunner_.keep(record);
    preview_.supersede(record->object);
    if (!rerunner_.can_rerun(*record)) {
      ++(is_abridged(*record) ? verdict_.abridged : verdict_.censored);
      return;
    }
    ++verdict_.decisions;
    const ActorKind* kind = rerunner_.kind_of(*record);
    if (kind != nullptr) return compare(record, *kind);
    preview_.add_undecidable(*record);
    if (++verdict_.diverged == 1) note_first(unknown_kind(record));
  }

  ReplayVerdict finish() && {
    verdict_.fields = preview_.fields();
    verdict_.restarts = preview_.restarts();
    verdict_.caveats = rerunner_.caveats();
    return std::move(verdict_);
  }

 private:
  bool hides(const Record& decision) const { return !options_.include_sensitive && is_sensitive(decision); }

  void compare(const Fact& record, const ActorKind& kind) {
    const View view = rerunner_.view_of(*record);
    const Decision replayed = step(kind, view);
    const Json made = encode_made(replayed);
    const bool differs = made != record->body["made"];
    if (differs || !options_.settings.empty()) rerunner_.note_unknown_wants(*record, view);
    if (!differs) return;
    preview_.add(*record, view, replayed, hides(*record));
    if (++verdict_.diverged == 1) note_first(locate_difference(record, made));
  }

  void note_first(Difference difference) {
    difference.hidden = hides(*difference.decision);
    if (difference.hidden) difference.recorded = difference.replayed = {};
    verdict_.first = std::move(difference);
  }

  const VerifyOptions& options_;
  Rerunner rerunner_;
  Preview preview_;
  ReplayVerdict verdict_;
};

}  // namespace

ReplayVerdict verify(const JournalReader& journal, const FindKind& find_kind, const Key& object,
                     const VerifyOptions& options) {
  Verifier verifier(journal, find_kind, options);
  const std::uint64_t first = number(journal.first());
  journal.scan_object(object, [&](const Fact& record) {
    verifier.take(record);
    if (options.progress) options.progress(number(record->seq) - first, number(journal.last()) - first);
    return true;
  });
  return std::move(verifier).finish();
}

}  // namespace reckon
