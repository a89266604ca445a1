#include "replay/rehearsal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "actors/engine/step.hpp"
#include "actors/systems.hpp"
#include "events/inquiry.hpp"
#include "events/object.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

constexpr int most_steps = 16;
constexpr Seq beyond_any_journal{std::uint64_t{1} << 62};

bool has(const auto& all, const auto& one) { return std::find(all.begin(), all.end(), one) != all.end(); }

void add_fact(View& view, Fact fact) {
  const auto is_before = [](const Fact& a, const Fact& b) {
    return std::tie(a->topic, a->object) < std::tie(b->topic, b->object);
  };
  const auto place = std::upper_bound(view.facts.begin(), view.facts.end(), fact, is_before);
  view.facts.insert(place, std::move(fact));
}

bool drop_object(View& view, const Record& version) {
  return 0 < std::erase_if(view.facts, [&](const Fact& fact) {
           return fact->type == RecordType::observation && fact->topic == version.topic &&
                  fact->object == version.object;
         });
}

// Empty if nothing but the decider's next step comes of it.
std::string left_open_by(const Key& actor, const Effect& effect) {
  if (is_probe(effect.verb) && is_download(actor)) return std::string(awaits_download);
  if (is_probe(effect.verb) && actor.kind() == "Workspace") return std::string(awaits_activity_probe);
  if (is_probe(effect.verb)) return "it depends on a health check, which was not performed";
  if (!is_write(effect.verb)) return "it depends on a live read, which was not performed";
  if (effect.verb == Verb::create || effect.verb == Verb::remove)
    return "its plan goes on once those children have been made or deleted";
  if (effect.target != actor && find_actor_kind(effect.target.kind()) != nullptr)
    return fmt::format("its plan goes on once reckon has decided on the changed {}", effect.target.kind());
  return {};
}

Members uses_in(const Decision& decision) {
  Members uses = decision.messages;
  std::erase_if(uses, [](const auto& message) { return !message.first.starts_with(use_prefix); });
  return uses;
}

bool wants_more(const Wants& now, const Wants& before) {
  return !std::all_of(now.topics.begin(), now.topics.end(), [&](const auto& one) { return has(before.topics, one); }) ||
         !std::all_of(now.asks.begin(), now.asks.end(), [&](const Key& one) { return has(before.asks, one); });
}

class Rehearser {
 public:
  Rehearser(const ActorKind& kind, View view) : kind_(kind), view_(std::move(view)), subject_(view_.subject) {}

  Rehearsal run(const Decision& made, bool has_news) && {
    const Wants known = kind_.wants(view_);
    Decision decision = made;
    for (int steps = 0; carry_out(decision, steps > 0, has_news && steps == 0); ++steps) {
      if (steps == most_steps) {
        leave_open("its plan has more steps than were followed");
        break;
      }
      decision = step(kind_, view_);
    }
    if (wants_more(kind_.wants(view_), known)) leave_open("its plan goes on with objects that it has yet to look at");
    if (uses_in(decision) != uses_in(made)) leave_open("its plan goes on once what it shares with others has changed");
    if (view_.subject != subject_) result_.outlook.subject = view_.subject;
    if (decision.messages != made.messages) result_.outlook.messages = decision.messages;
    return std::move(result_);
  }

 private:
  void leave_open(std::string why) { result_.outlook.leave_open(std::move(why)); }

  // Returns whether there is anything new to decide on.
  bool carry_out(const Decision& decision, bool is_later, bool has_news) {
    // A review holds up the reads that go with it, so it is the one to name.
    const auto is_review = [](const Effect& effect) { return effect.source == review_source; };
    if (std::any_of(decision.effects.begin(), decision.effects.end(), is_review))
      leave_open("it depends on an access review, which was not performed");
    std::vector<Fact> outcomes;
    for (const Effect& effect : decision.effects) {
      leave_open(left_open_by(view_.key, effect));
      if (!is_write(effect.verb) || effect.verb == Verb::patch_status) continue;
      const auto is_same = [&](const Effect& done) {
        return std::tie(done.verb, done.target, done.body) == std::tie(effect.verb, effect.target, effect.body);
      };
      if (is_later && std::none_of(done_.begin(), done_.end(), is_same))
        result_.later.push_back({effect, impact_of(view_, effect)});
      done_.push_back(effect);
      succeed(effect, outcomes);
    }
    // A shadow waits long enough to report a passing state, which a leader would have left before writing it.
    const bool gets_on = has_news || !outcomes.empty();
    for (const Effect& effect : decision.effects) {
      if (effect.verb == Verb::patch_status && !gets_on) succeed(effect, outcomes);
    }
    view_.memo = decision.memo;
    view_.outcomes = std::move(outcomes);
    return gets_on || !view_.outcomes.empty();
  }

  void succeed(const Effect& write, std::vector<Fact>& outcomes) {
    const Json before = known_object(view_, write.target);
    Json after = object_after(view_, write.target, {write});
    if (before && after && before["spec"] != after["spec"])
      after = after.with_path("metadata.generation", object_generation(before) + 1);

    Outcome outcome{.verb = write.verb, .target = write.target, .code = write.verb == Verb::create ? 201 : 200};
    Json note;
    if (is_unwatched(write)) {
      outcome.result = after;
    } else {
      const Fact answer = record({.type = RecordType::observation,
                                  .object = write.target,
                                  .topic = write.source,
                                  .body = after,
                                  .note = Json::object({{"version", std::to_string(number(seq_))}})});
      observe(answer);
      if (after) outcomes.push_back(answer);
      if (after) note = Json::object({{"answer", number(answer->seq)}});
    }
    outcomes.push_back(record({.type = RecordType::outcome,
                               .object = view_.key,
                               .topic = write.slot,
                               .body = encode(outcome),
                               .note = note}));
  }

  void observe(const Fact& version) {
    const bool is_subject = kind_.subject != nullptr && version->topic == kind_.subject->id &&
                            version->object.ns() == view_.key.ns() && version->object.name() == view_.key.name();
    if (is_subject) view_.subject = version->body ? version : nullptr;
    const bool was_among_facts = drop_object(view_, *version);
    if (version->body && (was_among_facts || !is_subject)) add_fact(view_, version);
  }

  Fact record(Record record) {
    record.seq = seq_ = next(seq_);
    record.time = view_.now;
    return std::make_shared<const Record>(std::move(record));
  }

  const ActorKind& kind_;
  View view_;
  Fact subject_;  // As it really is.
  Seq seq_ = beyond_any_journal;
  std::vector<Effect> done_;
  Rehearsal result_;
};

}  // namespace

void Outlook::leave_open(std::string why) {
  if (!why.empty() && (open.empty() || open == awaits_activity_probe)) open = std::move(why);
}

bool suppose(View& view, const Wants& wants, const Key& other, const Outlook& outlook) {
  const bool has_new_object = outlook.subject && drop_object(view, *outlook.subject);
  if (has_new_object) add_fact(view, outlook.subject);
  if (!outlook.messages) return has_new_object;

  Members before;
  std::erase_if(view.facts, [&](const Fact& fact) {
    const bool is_its = fact->type == RecordType::message && fact->object == other;
    if (is_its) before.emplace(fact->topic, fact->body);
    return is_its;
  });
  Members after = outlook.messages.to_members();
  std::erase_if(after, [&](const auto& message) {
    return message.first == answer_topic(other) ? !has(wants.asks, other) : !has(wants.topics, message.first);
  });
  for (const auto& [topic, value] : after) {
    add_fact(view, std::make_shared<const Record>(
                       Record{.type = RecordType::message, .object = other, .topic = topic, .body = value}));
  }
  return has_new_object || before != after;
}

Rehearsal rehearse(const ActorKind& kind, View view, const Decision& made, bool has_news) {
  return Rehearser(kind, std::move(view)).run(made, has_news);
}

}  // namespace reckon
