#include "replay/preview.hpp"

#include <algorithm>
#include <tuple>

#include "actors/engine/step.hpp"
#include "replay/write_impact.hpp"

namespace reckon {
namespace {

constexpr std::size_t most_examples = 3;

// Containers and variables are named by their users, and one change to all of them is still one change.
std::string generalized(std::string_view path) {
  std::string field;
  for (std::size_t open = path.find('['); open != std::string_view::npos; open = path.find('[')) {
    const bool is_key = path.substr(open).starts_with("[\"");
    const std::size_t close = path.find(is_key ? "\"]" : "]", open + 1);
    if (close == std::string_view::npos) break;
    const std::size_t end = close + (is_key ? 2 : 1);
    field += is_key ? std::string(path.substr(0, end)) : std::string(path.substr(0, open)) + "[*]";
    path.remove_prefix(end);
  }
  return field.append(path);
}

Json requests_to(const Key& target, const Decision& decision) {
  Items requests;
  for (const Effect& effect : decision.effects) {
    if (effect.target == target) requests.push_back(encode(effect));
  }
  return Json(requests).unless_empty();
}

Changes changes_of(const Impact& impact, const Key& target, bool existed) {
  if (impact.creates) return {{existed ? "(not deleted)" : "(created)", {}, target.text()}};
  if (impact.deletes) return {{existed ? "(deleted)" : "(not created)", target.text(), {}}};
  return impact.changes;
}

}  // namespace

void Preview::add(const Record& decision, const View& view, const Decision& replayed, bool hide_values) {
  const Json before = decision.body["made"];
  const Decision recorded = decode_made(before);
  std::set<Key> targets;
  for (const Decision* side : {&recorded, &replayed}) {
    for (const Effect& effect : side->effects) targets.insert(effect.target);
  }
  for (const Key& target : targets) {
    const FieldChange request{"(request)", requests_to(target, recorded), requests_to(target, replayed)};
    if (request.before == request.after) continue;
    const Json known = known_object(view, target);
    const Json result = object_after(view, target, replayed.effects);
    const Impact impact = impact_between(view, target, object_after(view, target, recorded.effects), result);
    const Changes changes = changes_of(impact, target, !known.is_null());
    for (const FieldChange& change : changes.empty() ? Changes{request} : changes)
      count(decision, target.empty() ? decision.object.kind() : target.kind(), true, change, hide_values);
    // To leave out a write that was recorded ends no pod.
    if (!impact.restarts || !impact_between(view, target, known, result).restarts) continue;
    Restart& restart =
        restarts_[decision.object].emplace_back(Restart{decision.object, decision.seq, target, impact.pods});
    for (const FieldChange& change : changes) restart.fields.push_back(change.path);
  }

  const Json after = encode_made(replayed);
  for (const std::string part : {"reason", "messages", "notices", "wake", "memo"}) {
    if (before[part] == after[part]) continue;
    const Changes inside = part == "messages" ? changes_between(before[part], after[part]) : Changes();
    const FieldChange first = inside.empty() ? FieldChange{part, before[part], after[part]} : inside.front();
    count(decision, decision.object.kind(), false, {part, first.before, first.after}, hide_values);
  }
}

void Preview::add_undecidable(const Record& decision) {
  count(decision, decision.object.kind(), false, {"(no decider)"}, false);
}

void Preview::count(const Record& decision, std::string_view kind, bool is_write, const FieldChange& change,
                    bool hidden) {
  const std::string field = generalized(change.path);
  auto& entry =
      fields_.try_emplace({std::string(kind), field}, Seq::none, FieldDifference{std::string(kind), field, is_write})
          .first->second;
  if (std::exchange(entry.first, decision.seq) == decision.seq) return;
  FieldDifference& difference = entry.second;
  ++difference.decisions;
  difference.actors.insert(decision.object);

  auto& examples = difference.examples;
  std::erase_if(examples, [&](const FieldDifference::Example& example) { return example.actor == decision.object; });
  if (examples.size() == most_examples) return;
  const FieldChange shown = hidden ? FieldChange{change.path} : change;
  examples.push_back({decision.seq, decision.object, shown, hidden});
}

std::vector<FieldDifference> Preview::fields() const {
  std::vector<FieldDifference> fields;
  fields.reserve(fields_.size());
  for (const auto& entry : fields_) fields.push_back(entry.second.second);
  std::sort(fields.begin(), fields.end(), [](const FieldDifference& a, const FieldDifference& b) {
    return std::forward_as_tuple(b.is_write, b.actors.size(), a.kind, a.field) <
           std::forward_as_tuple(a.is_write, a.actors.size(), b.kind, b.field);
  });
  return fields;
}

std::vector<Restart> Preview::restarts() const {
  std::vector<Restart> restarts;
  for (const auto& entry : restarts_) restarts.insert(restarts.end(), entry.second.begin(), entry.second.end());
  return restarts;
}

}  // namespace reckon
