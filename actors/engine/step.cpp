#include "actors/engine/step.hpp"

#include "actors/common/plan.hpp"
#include "events/json_array.hpp"

namespace reckon {
namespace {

Json seq_of(const Fact& fact) { return fact ? Json(number(fact->seq)) : Json(); }

Json encode(const Notice& notice) {
  return Json::object({{"warning", notice.warning}, {"reason", notice.reason}, {"message", notice.message}});
}

template <class Element, class Encoder>
Json encode_all(const std::vector<Element>& elements, Encoder encoder) {
  return elements.empty() ? Json() : array_of(elements, encoder);
}

Seq to_seq(const Json& value) { return static_cast<Seq>(value.integer()); }

}  // namespace

Decision step(const ActorKind& kind, const View& view) {
  Plan plan(kind, view);
  try {
    kind.decide(view, plan);
  } catch (const std::exception& error) {
    plan.abandon(error.what());
  }
  return std::move(plan).finish();
}

Json encode_saw(const View& view) {
  return Json::object({{"now", unix_micros(view.now)},
                       {"start", seq_of(view.start)},
                       {"subject", seq_of(view.subject)},
                       {"facts", encode_all(view.facts, seq_of)},
                       {"outcomes", encode_all(view.outcomes, seq_of)},
                       {"open", encode_all(view.open, [](const std::string& slot) { return Json(slot); })},
                       {"memo", view.memo}});
}

Json encode_made(const Decision& decision) {
  return Json::object({{"reason", decision.reason},
                       {"effects", encode_all(decision.effects, [](const Effect& effect) { return encode(effect); })},
                       {"messages", Json(decision.messages).unless_empty()},
                       {"notices", encode_all(decision.notices, [](const Notice& notice) { return encode(notice); })},
                       {"wake", decision.wake ? Json(unix_micros(*decision.wake)) : Json()},
                       {"memo", decision.memo}});
}

Decision decode_made(const Json& made) {
  Decision decision{.reason = made["reason"].string(), .messages = made["messages"].to_members(), .memo = made["memo"]};
  for (const Json& effect : made["effects"].items()) decision.effects.push_back(decode_effect(effect));
  for (const Json& notice : made["notices"].items()) {
    decision.notices.push_back({notice["warning"].boolean(), notice["reason"].string(), notice["message"].string()});
  }
  if (made["wake"]) decision.wake = from_unix_micros(made["wake"].integer());
  return decision;
}

std::vector<Seq> references_of(const Record& decision) {
  std::vector<Seq> seqs;
  restore_view(decision, [&](Seq seq) {
    seqs.push_back(seq);
    return Fact();
  });
  return seqs;
}

View restore_view(const Record& decision, const std::function<Fact(Seq)>& fetch) {
  const Json saw = decision.body["saw"];
  View view{.key = decision.object,
            .now = from_unix_micros(saw["now"].integer()),
            .start = fetch(to_seq(saw["start"])),
            .memo = saw["memo"]};
  if (saw["subject"]) view.subject = fetch(to_seq(saw["subject"]));
  for (const Json& seq : saw["facts"].items()) view.facts.push_back(fetch(to_seq(seq)));
  for (const Json& seq : saw["outcomes"].items()) view.outcomes.push_back(fetch(to_seq(seq)));
  for (const Json& slot : saw["open"].items()) view.open.push_back(slot.string());
  return view;
}

}  // namespace reckon
