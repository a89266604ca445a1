#include "replay/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "actors/common/decision.hpp"
#include "events/json_array.hpp"
#include "events/object.hpp"
#include "replay/event_search.hpp"
#include "replay/naming.hpp"
#include "replay/narration.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

using Type = Transition::Type;

constexpr std::size_t most_afterwards = 8;
constexpr int most_decisions_afterwards = 100;

Json time_json(const std::optional<Instant>& time) { return time ? Json(format_time(*time, 6)) : Json(); }
Json if_true(bool value) { return value ? Json(true) : Json(); }

Json to_json(const std::vector<Step>& steps) {
  return array_of(steps, [](const Step& step) { return to_json(step); });
}

bool changes_state(const Transition& change) {
  return change.before && change.record->body && state_of(change.before->body) != state_of(change.record->body);
}

std::string in_short(const Step& step) {
  std::vector<std::string> fields;
  fields.reserve(step.changes.size());
  for (const FieldChange& change : step.changes) fields.push_back(change.path);
  if (step.failed || step.withheld || step.kind == Step::Kind::probe)
    return step.outcome.empty() ? step.text : fmt::format("{} ({})", step.text, step.outcome);
  return fields.empty() ? step.text : fmt::format("{} ({})", step.text, listed(fields, 1));
}

// Empty if the source is whole.
std::string loss(const JournalReader& reader, std::string_view what) {
  if (reader.is_capture()) return fmt::format("The capture does not hold {}.", what);
  const Fact oldest = number(reader.first()) > 1 ? reader.get(reader.first()) : nullptr;
  if (!oldest) return {};
  return fmt::format("Retention has dropped {}: the oldest record is #{}, of {}.", what, number(oldest->seq),
                     format_time(oldest->time));
}

class Explainer {
 public:
  Explainer(const History& history, const Key& object, const Key& owner, const Fact& event)
      : history_(history), narrator_(history, object.ns()), event_(event), trace_(trace_back(history, event)) {
    result_ = {.object = object,
               .owner = owner,
               .at = event->seq,
               .time = event->time,
               .event = event->seq,
               .event_time = event->time};
    result_.chain = narrator_.tell(trace_, event->seq);
    result_.headline = headline();
    result_.gap = gap();
    const auto root = std::find_if(result_.chain.begin(), result_.chain.end(),
                                   [&](const Step& step) { return step.seq == trace_.root; });
    if (root != result_.chain.end() && root->kind != Step::Kind::decision && in_short(*root) != result_.headline &&
        root->seq != event->seq)
      result_.cause = in_short(*root) + (root->text.starts_with("somebody ") ? " (only an audit log records who)" : "");
  }

  Explanation& result() { return result_; }

  void name_field(std::string_view field) {
    const Transition change = transition_of(history_, event_);
    const Changes changes = changes_to(field, change.before ? change.changes : object_changes({}, event_->body));
    const std::size_t others = changes.size() - 1;
    result_.headline = fmt::format("{} changed {}{}", narrator_.name(event_->object), describe(changes.front()),
                                   others == 0 ? "" : ", and " + counted(others, "more field"));
    if (result_.cause.empty() && result_.chain.size() == 1) result_.cause = result_.chain.front().text;
  }

  void add_afterwards(Seq at) {
    std::map<Seq, std::vector<Step>> found;
    add_consequences(at, found);
    std::size_t count = 0;
    for (const auto& entry : found) count += entry.second.size();
    walk_back(history_, result_.owner, at, most_decisions_afterwards, [&](const Fact& record) {
      if (record->seq <= event_->seq || count >= most_afterwards) return record->type != RecordType::decision;
      if (const auto [entry, is_new] = found.try_emplace(record->seq); is_new) {
        entry->second = steps_afterwards(record);
        count += entry->second.size();
      }
      return true;
    });
    std::vector<Step>& steps = result_.afterwards;
    for (const auto& [seq, some] : found) steps.insert(steps.end(), some.begin(), some.end());
    if (steps.size() > most_afterwards) steps.erase(steps.begin(), steps.end() - most_afterwards);
  }

 private:
  std::string headline() const {
    const std::string owner = narrator_.name(result_.owner);
    if (is_version(*event_)) {
      const Transition change = transition_of(history_, event_);
      if (is_pod(event_->object) && change.is_deliberate() && !result_.owner.empty())
        return fmt::format("The pod of {} was {}", owner, pod_verb(change));
      if (event_->object == result_.owner && change.type == Type::gone) return owner + " was deleted";
      const bool has_new_state = changes_state(change) || is_bad_state(state_of(event_->body));
      if (event_->object == result_.owner && change.before && has_new_state && !change.is_end())
        return narrator_.of_state(change).text;
    }
    // Of a decision's writes, that to a workload is the news.
    const auto is_news = [&](const Step& step) {
      return step.kind == Step::Kind::write && step.seq >= event_->seq &&
             (is_version(*event_) ? step.object == event_->object : is_workload(step.object));
    };
    const auto news = std::find_if(result_.chain.rbegin(), result_.chain.rend(), is_news);
    if (news != result_.chain.rend()) return in_short(*news);
    return result_.chain.empty() ? summarize(*event_) : in_short(result_.chain.back());
  }

  std::string_view pod_verb(const Transition& change) const {
    const auto has_pod_change = [&](const auto& test) {
      return std::any_of(trace_.links.begin(), trace_.links.end(), [&](const auto& entry) {
        const Fact& record = entry.second.record;
        return is_version(*record) && is_pod(record->object) && test(transition_of(history_, record));
      });
    };
    const bool has_new_template = std::any_of(result_.chain.begin(), result_.chain.end(), [](const Step& step) {
      const bool has_stopped = !changes_to("spec.replicas", step.changes).empty();
      return is_workload(step.object) && !has_stopped && !changes_to("spec.template", step.changes).empty();
    });
    const bool we_deleted_it = std::any_of(result_.chain.begin(), result_.chain.end(), [](const Step& step) {
      return step.kind == Step::Kind::write && is_pod(step.object);
    });
    if (change.is_end() && has_successor()) return "replaced";
    if (change.is_end()) return has_new_template ? "stopped, to be replaced" : "stopped";
    const bool follows_another = has_pod_change([](const Transition& other) { return other.is_end(); });
    return follows_another || has_new_template || we_deleted_it ? "replaced" : "started";
  }

  // In a rolling update, the new pod is there before the old one goes.
  bool has_successor() const {
    for (const Fact& woken : history_.decisions_after(*event_)) {
      for (const Fact& seen : history_.get_all(woken->body.get("saw.facts"))) {
        const bool is_other_pod = is_pod(seen->object) && seen->object != event_->object;
        if (woken->object == result_.owner && is_other_pod && !is_terminating(seen->body)) return true;
      }
    }
    return false;
  }

  std::string gap() const {
    if (trace_.too_long) return "The chain is longer than this: it was followed no further back.";
    const JournalReader& reader = history_.reader();
    const auto root = trace_.links.find(trace_.root);
    const Fact record = root != trace_.links.end() ? root->second.record : nullptr;
    if (std::any_of(trace_.links.begin(), trace_.links.end(),
                    [&](const auto& entry) { return touches_hidden(entry.second.record); }))
      return "Records that may hold a Secret's values are hidden, so the chain may be wrong. See --include-sensitive.";
    // A change that came of nothing is a start, if what came before it is known.
    const bool is_open = !record || record->type == RecordType::decision || record->seq < reader.first() ||
                         (is_version(*record) && lacks_past(transition_of(history_, record)));
    if (trace_.missing == Seq::none && !(is_open && number(reader.first()) > 1)) return {};
    return loss(reader, "the start of this chain");
  }

  // A hidden decision shows no writes, so the chain does not reach it. It is next to the change that it made.
  bool touches_hidden(const Fact& record) const {
    std::vector<Fact> near = is_version(*record) ? history_.decisions_after(*record) : std::vector<Fact>();
    std::erase_if(near, [&](const Fact& woken) { return woken->object != result_.owner; });
    near.push_back(record);
    for (const Seq cause : record->causes) near.push_back(history_.get(cause));
    return std::any_of(near.begin(), near.end(),
                       [](const Fact& one) { return one && one->note["censored"].boolean(); });
  }

  bool lacks_past(const Transition& change) const {
    if (change.type == Type::first_seen) return true;
    const Key& object = change.record->object;
    return is_pod(object) && (change.type == Type::made || !history_.decision_at(result_.owner, change.record->seq));
  }

  std::vector<Step> writes_of(const Record& decision) const {
    std::vector<Step> steps;
    for (const Json& effect : decision.body.get("made.effects").items()) {
      if (changes_things(effect)) steps.push_back(narrator_.of_effect(decision, effect));
    }
    return steps;
  }

  std::vector<Step> steps_afterwards(const Fact& record) const {
    if (record->type == RecordType::decision) return writes_of(*record);
    const Transition change = transition_of(history_, record);
    std::vector<Step> steps;
    const bool was_going = is_pod(record->object) && change.before && is_terminating(change.before->body);
    const bool is_news = change.is_deliberate() && !was_going && record->object.kind() != "Event";
    if (const auto write = is_news ? write_behind(history_, change) : std::nullopt;
        is_news && (!write || is_withheld(*write->decision)))
      steps.push_back(narrator_.of_change(change));
    if (record->object == result_.owner && changes_state(change)) steps.push_back(narrator_.of_state(change));
    return steps;
  }

  // What an edit to a kind or a config did to the first few of its users.
  void add_consequences(Seq at, std::map<Seq, std::vector<Step>>& found) const {
    if (event_->object != result_.owner || !is_version(*event_)) return;
    for (const Fact& decision : history_.decisions_after(*event_)) {
      for (const Seq seq : history_.reader().effects_of(decision->seq)) {
        const Fact message = history_.get(seq);
        if (!message || message->type != RecordType::message || !message->topic.starts_with(answer_prefix)) continue;
        for (const Fact& reaction : history_.decisions_after(*message)) {
          if (reaction->seq <= at) found[reaction->seq] = writes_of(*reaction);
        }
      }
    }
  }

  const History& history_;
  Narrator narrator_;
  Fact event_;
  Trace trace_;
  Explanation result_;
};

Fact find_event(const History& history, const Question& question, const Key& owner, const Appraisal& appraisal) {
  const Key& object = question.object;
  if (!question.field.empty()) return last_change_of(history, question.field, object, question.at);
  const bool asks_about_owner = !owner.empty() && (owner == object || is_pod(object) || is_workload(object));
  return asks_about_owner ? last_that_mattered(history, owner, question.at, appraisal)
                          : last_deliberate_change(history, object, question.at);
}

Fact record_at(const History& history, const Key& object, Seq at) {
  Fact found;
  history.scan_back(
      object, [&](const Fact& record) { return !(found = record); }, at);
  return found;
}

}  // namespace

Explanation explain(const History& history, const Question& question) {
  const Key& object = question.object;
  const Fact moment = record_at(history, {}, question.at);
  if (!moment || !record_at(history, object, question.at))
    throw std::invalid_argument(fmt::format("there is no record of {} by then", describe(object)));
  const Key owner = owner_of(history, object, question.at);
  const Appraisal appraisal = owner.empty() ? Appraisal() : appraise(history, owner, question.at);

  Explanation explanation{.object = object, .owner = owner};
  if (const Fact event = find_event(history, question, owner, appraisal)) {
    Explainer explainer(history, object, owner, event);
    if (!question.field.empty()) explainer.name_field(question.field);
    explainer.add_afterwards(question.at);
    explanation = std::move(explainer.result());
  } else if (question.field.empty()) {
    explanation.headline = fmt::format("Nothing is recorded of what happened to {}", describe(object));
  } else {
    explanation.headline =
        fmt::format("No change of {} is recorded for {} or its children", question.field, describe(object));
  }
  if (explanation.event == Seq::none && number(history.reader().first()) > 1)
    explanation.gap = loss(history.reader(), "what came before");
  explanation.at = moment->seq;
  explanation.time = moment->time;
  explanation.standing = appraisal.standing;
  return explanation;
}

Explanation explain_record(const History& history, const Fact& record) {
  const Key owner = is_version(*record) ? owner_of(history, record->object, record->seq) : record->object;
  return std::move(Explainer(history, record->object, owner, record).result());
}

std::vector<Step> steps_of_effects(const History& history, const Record& decision) {
  const Narrator narrator(history, decision.object.ns());
  std::vector<Step> steps;
  for (const Json& effect : decision.body.get("made.effects").items())
    steps.push_back(narrator.of_effect(decision, effect));
  return steps;
}

Json to_json(const Step& step) {
  static const Json kinds =
      Json::array({"change", "message", "decision", "write", "probe", "timer", "process", "state"});
  return Json::object({{"kind", kinds.at(static_cast<std::size_t>(step.kind))},
                       {"seq", number(step.seq)},
                       {"time", time_json(step.time)},
                       {"object", Json(step.object.text()).unless_empty()},
                       {"text", step.text},
                       {"changes", to_json(step.changes).unless_empty()},
                       {"manager", Json(step.manager).unless_empty()},
                       {"managerTime", time_json(step.manager_time)},
                       {"outcome", Json(step.outcome).unless_empty()},
                       {"failed", if_true(step.failed)},
                       {"withheld", if_true(step.withheld)},
                       {"repeats", step.repeats != 0 ? Json(step.repeats) : Json()}});
}

Json to_json(const Explanation& explanation) {
  const Standing& standing = explanation.standing;
  const Json standing_json =
      Json::object({{"state", Json(standing.state).unless_empty()},
                    {"reason", Json(standing.reason).unless_empty()},
                    {"since", time_json(standing.since)},
                    {"waiting", if_true(standing.waiting)},
                    {"waitsFor", Json(Items(standing.waits_for.begin(), standing.waits_for.end())).unless_empty()},
                    {"nextLook", time_json(standing.next_look)}});
  return Json::object({{"object", explanation.object.text()},
                       {"owner", Json(explanation.owner.text()).unless_empty()},
                       {"at", number(explanation.at)},
                       {"time", time_json(explanation.time)},
                       {"event", explanation.event != Seq::none ? Json(number(explanation.event)) : Json()},
                       {"eventTime", explanation.event != Seq::none ? time_json(explanation.event_time) : Json()},
                       {"headline", explanation.headline},
                       {"cause", Json(explanation.cause).unless_empty()},
                       {"chain", to_json(explanation.chain)},
                       {"afterwards", to_json(explanation.afterwards)},
                       {"gap", Json(explanation.gap).unless_empty()},
                       {"standing", standing_json.unless_empty()}});
}

}  // namespace reckon
