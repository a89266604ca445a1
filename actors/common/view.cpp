#include "actors/common/view.hpp"

#include <algorithm>

#include "actors/common/decision.hpp"

namespace reckon {
namespace {

template <class Predicate>
Fact first(const std::vector<Fact>& facts, Predicate matches) {
  const auto found = std::find_if(facts.begin(), facts.end(), [&](const Fact& fact) { return matches(*fact); });
  return found != facts.end() ? *found : nullptr;
}

Json body_of(const Fact& fact) { return fact ? fact->body : Json(); }

}  // namespace

std::vector<Fact> View::observed(const Source& source) const {
  std::vector<Fact> found;
  for (const Fact& fact : facts) {
    if (fact->type == RecordType::observation && fact->topic == source.id) found.push_back(fact);
  }
  return found;
}

Fact View::observed(const Source& source, std::string_view ns, std::string_view name) const {
  return first(facts, [&](const Record& fact) {
    return fact.type == RecordType::observation && fact.topic == source.id && fact.object.name() == name &&
           fact.object.ns() == ns;
  });
}

Json View::answer_of(const Key& actor) const { return told(answer_topic(actor)); }

Json View::told(std::string_view topic) const {
  return body_of(
      first(facts, [&](const Record& fact) { return fact.type == RecordType::message && fact.topic == topic; }));
}

bool View::is_served(const Source& optional) const {
  const auto is_about_it = [&](const Record& fact) {
    return fact.type == RecordType::served && fact.topic == optional.id;
  };
  return body_of(first(facts, is_about_it))["served"].boolean();
}

Json View::tally() const {
  return body_of(first(facts, [](const Record& fact) { return fact.type == RecordType::tally; }));
}

bool View::all_declared() const {
  return first(facts, [](const Record& fact) { return fact.type == RecordType::declared; }) != nullptr;
}

bool View::has_declared(std::string_view system) const {
  const auto is_its = [&](const Record& fact) { return fact.type == RecordType::declared && fact.topic == system; };
  return first(facts, is_its) != nullptr;
}

std::optional<Result> View::result(std::string_view slot) const {
  const Fact outcome =
      first(outcomes, [&](const Record& fact) { return fact.type == RecordType::outcome && fact.topic == slot; });
  if (!outcome) return std::nullopt;
  const auto answer = static_cast<Seq>(outcome->note["answer"].integer());
  return Result{decode_outcome(outcome->body), first(outcomes, [&](const Record& fact) { return fact.seq == answer; })};
}

bool View::is_open(std::string_view slot) const { return std::find(open.begin(), open.end(), slot) != open.end(); }

}  // namespace reckon
