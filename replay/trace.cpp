#include "replay/trace.hpp"

#include <algorithm>
#include <set>

#include "actors/common/decision.hpp"
#include "replay/knock_on.hpp"
#include "replay/standing.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

constexpr std::size_t most_links = 2000;
constexpr std::size_t most_branches = 3;
constexpr int longest_hold = 200;  // Records between a decision and the status write that was held back after it.

// How well a cause explains a decision.
enum class Weight : std::uint8_t {
  none,     // An echo, or what was known before.
  routine,  // The answer to a request that only reported, or to a question that the actor has just asked.
  timer,
  progress,     // A status changed.
  finding,      // Of a probe, or a count.
  handover,     // An earlier decision's work is done, or has failed.
  news,         // Something that the object depends on was changed. All such causes are followed.
  instruction,  // The object itself was.
};

struct Lead {
  Fact record;
  Fact replaced;
  Weight weight{};
};

bool is_probe(const Record& outcome) {
  return outcome.body["verb"].str() == name_of(Verb::fetch) || outcome.body["verb"].str() == name_of(Verb::exec);
}

// Weighs the causes of one decision.
class Scales {
 public:
  Scales(const History& history, const Record& decision, const Fact& earlier)
      : history_(history), decision_(decision), earlier_(earlier) {
    for (const Json& effect : decision.body.get("made.effects").items()) acts_ = acts_ || changes_things(effect);
  }

  Lead weigh(const Fact& cause) const {
    switch (cause->type) {
      case RecordType::observation:
      case RecordType::deletion:
        return {cause, nullptr, weigh_change(transition_of(history_, cause))};
      case RecordType::message:
        return weigh_message(cause);
      case RecordType::outcome:
        return {cause, nullptr, weigh_outcome(*cause)};
      case RecordType::start:
        return weigh_start(cause);
      case RecordType::timer:
        return {cause, nullptr, Weight::timer};
      case RecordType::tally:
      case RecordType::role:
      case RecordType::served:
        return {cause, nullptr, Weight::finding};
      default:
        return {cause};
    }
  }

 private:
  Weight weigh_change(const Transition& change) const {
    const Key& object = change.record->object;
    if (const auto write = write_behind(history_, change); write && !is_withheld(*write->decision))
      return write->decision->object == decision_.object ? Weight::none : Weight::handover;
    if (object == decision_.object && (change.is_deliberate() || !earlier_)) return Weight::instruction;
    if (!change.is_deliberate() || object.kind() == "Event") return Weight::progress;
    return is_pod(object) ? Weight::finding : Weight::news;
  }

  Lead weigh_message(const Fact& message) const {
    for (const Fact& seen : history_.get_all(earlier_ ? earlier_->body.get("saw.facts") : Json())) {
      if (seen->type == RecordType::message && seen->topic == message->topic && seen->object == message->object)
        return {message, seen, seen->body == message->body ? Weight::none : Weight::news};
    }
    // With no earlier decision to compare with, it may be either.
    const bool was_asked_for = message->topic.starts_with(answer_prefix) && earlier_;
    return {message, nullptr, was_asked_for ? Weight::routine : Weight::handover};
  }

  Weight weigh_outcome(const Record& outcome) const {
    if (is_probe(outcome)) return Weight::finding;
    const bool reports = outcome.body["verb"].str() == name_of(Verb::patch_status);
    const bool was_refused =
        is_failure(outcome) && outcome.body["code"].integer() >= 400 && outcome.body["code"] != 409;
    return was_refused || (acts_ && !reports) ? Weight::handover : Weight::routine;
  }

  Lead weigh_start(const Fact& start) const {
    const Fact before = earlier_ ? history_.get(seq_in(earlier_->body.get("saw.start"))) : nullptr;
    if (!before) return {start, nullptr, earlier_ ? Weight::none : Weight::routine};
    return {start, before, before->body == start->body ? Weight::none : Weight::news};
  }

  const History& history_;
  const Record& decision_;
  const Fact& earlier_;
  bool acts_ = false;
};

class Tracer {
 public:
  explicit Tracer(const History& history) : history_(history) {}

  Trace run(const Fact& event) && {
    trace_.root = follow({event});
    for (std::size_t index = 0; index < branches_.size() && index < most_branches; ++index) follow(branches_[index]);
    return std::move(trace_);
  }

 private:
  // Returns the position at which the path ends.
  Seq follow(Lead lead) {
    Seq end{};
    while (lead.record && visited_.insert(lead.record->seq).second) {
      if (visited_.size() > most_links) {
        trace_.too_long = true;
        break;
      }
      end = lead.record->seq;
      link(lead.record).replaced = lead.replaced;
      lead = cause_of(lead.record);
    }
    return end;
  }

  Trace::Link& link(const Fact& record) {
    return trace_.links.try_emplace(record->seq, Trace::Link{.record = record}).first->second;
  }

  Fact fetch(Seq seq) {
    Fact record = history_.get(seq);
    if (!record) trace_.missing = seq;
    return record;
  }

  Lead cause_of(const Fact& record) {
    if (is_version(*record)) return {cause_of_change(transition_of(history_, record))};
    if (record->type == RecordType::decision) return cause_of_decision(record);
    if (record->type == RecordType::outcome) return {cause_of_outcome(*record)};
    // What a neighbour did to something shared only let the object go on with its own story.
    const bool is_neighbours =
        record->topic.starts_with(use_prefix) && record->object.kind() == home_.kind() && record->object != home_;
    if (is_neighbours) {
      trace_.links.erase(record->seq);
      return {interrupted_};
    }
    return {record->causes.empty() ? nullptr : fetch(record->causes.back())};
  }

  Fact cause_of_change(const Transition& change) {
    const auto write = write_behind(history_, change);
    if (!write) return origin_of(history_, change);
    if (!is_withheld(*write->decision)) trace_.links.erase(change.record->seq);
    Trace::Link& writer = link(write->decision);
    writer.slots[write->effect["slot"].string()] = true;
    const bool is_report = change.type == Transition::Type::progressed && change.before;
    if (!is_report || state_of(change.before->body) == state_of(change.record->body)) return write->decision;
    // A passing state is held back, so the write may come long after the decision that found it.
    const Fact first = first_with_reason(history_, write->decision, longest_hold);
    writer.is_aside = first && first->seq != write->decision->seq;
    return first ? first : write->decision;
  }

  Fact cause_of_outcome(const Record& outcome) {
    if (outcome.causes.empty()) return nullptr;
    // A download is shared, so it may have been begun for a neighbour.
    if (is_download(outcome.object)) return interrupted_ ? interrupted_ : fetch(outcome.causes.back());
    if (is_probe(outcome)) return nullptr;
    trace_.links.erase(outcome.seq);
    Fact decision = fetch(outcome.causes.back());
    // What was open at a crash is answered by the next start.
    if (decision && decision->type != RecordType::decision)
      decision = history_.decision_at(outcome.object, decision->seq);
    const bool is_deed =
        decision && is_write(outcome.body) && state_in(decision->body.get("made.reason").str()).empty();
    if (decision && (is_deed || is_failure(outcome) || visited_.size() == 1))
      link(decision).slots.try_emplace(outcome.topic);
    return decision;
  }

  Lead cause_of_decision(const Fact& decision) {
    const Fact earlier = history_.decision_at(decision->object, previous(decision->seq));
    if (home_.empty()) home_ = decision->object;
    if (decision->object == home_) interrupted_ = earlier;
    const Scales scales(history_, *decision, earlier);
    Lead best;
    Seq missing{};
    for (const Seq seq : decision->causes) {
      const Fact cause = history_.get(seq);
      if (!cause) missing = seq;
      Lead lead = cause ? scales.weigh(cause) : Lead();
      // Of equals, the first woke the actor.
      if (lead.weight > best.weight) std::swap(lead, best);
      if (lead.weight >= Weight::news) branches_.push_back(lead);
    }
    const bool took_over = best.record && best.record->type == RecordType::role && earlier;
    if (took_over) branches_.push_back(best);
    if (best.weight >= Weight::news || (best.record && missing == Seq::none && !took_over)) return best;
    if (missing != Seq::none) trace_.missing = missing;
    return {missing == Seq::none ? earlier : nullptr};
  }

  const History& history_;
  Trace trace_;
  std::set<Seq> visited_;
  std::vector<Lead> branches_;
  Key home_;          // Whose story this is.
  Fact interrupted_;  // Its decision before the earliest that has been followed.
};

}  // namespace

Trace trace_back(const History& history, const Fact& event) { return Tracer(history).run(event); }

Fact first_with_reason(const History& history, const Fact& decision, int most) {
  const Json reason = decision->body.get("made.reason");
  Fact first = decision;
  const auto visit = [&](const Fact& record) {
    if (record->type == RecordType::decision && record->body.get("made.reason") != reason) return false;
    if (record->type == RecordType::decision) first = record;
    return --most >= 0;
  };
  history.scan_back(decision->object, visit, previous(decision->seq));
  return most >= 0 ? first : nullptr;
}

}  // namespace reckon
