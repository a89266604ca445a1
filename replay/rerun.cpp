#include "replay/rerun.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/engine/step.hpp"

namespace reckon {
namespace {

// A config tells a workspace, which tells a claim. Further back, actors only answer each other.
constexpr int deepest_message = 2;
constexpr std::size_t most_messages = 4096;

Fact with_body(const Record& record, const Json& body) {
  auto changed = std::make_shared<Record>(record);
  changed->body = body;
  return changed;
}

std::set<const Source*> sources_of(const std::vector<const System*>& systems, const Json& settings) {
  std::set<const Source*> sources;
  for (const System* system : systems) {
    for (const Source* source : system->sources(settings)) sources.insert(source);
  }
  return sources;
}

}  // namespace

bool is_censored(const Record& record) { return record.note["censored"].boolean(); }
bool is_abridged(const Record& record) { return record.note["abridged"].boolean(); }

Rerunner::Rerunner(const JournalReader& journal, FindKind find_kind, Json settings, std::vector<const System*> systems)
    : facts_(journal), find_kind_(std::move(find_kind)), settings_(std::move(settings)), systems_(std::move(systems)) {}

bool Rerunner::can_rerun(const Record& decision) {
  if (is_censored(decision) || is_abridged(decision)) return false;
  const std::vector<Seq> seen = references_of(decision);
  return std::none_of(seen.begin(), seen.end(), [&](Seq seq) {
    const Fact fact = facts_.get(seq);
    return fact && is_censored(*fact);
  });
}

View Rerunner::recorded_view(const Record& decision) {
  return restore_view(decision, [&](Seq seq) {
    if (Fact fact = facts_.get(seq)) return fact;
    throw StoreError::damage(
        fmt::format("decision {} saw record {}, which is missing", number(decision.seq), number(seq)));
  });
}

View Rerunner::view_of(const Record& decision, int depth) {
  View view = recorded_view(decision);
  const Start& start = restarted(view.start);
  view.start = start.record;
  for (Fact& fact : view.facts) {
    if (fact->type == RecordType::message && depth < deepest_message) {
      fact = resent(fact, depth);
    } else if (fact->type == RecordType::observation && start.unwatched.contains(fact->topic)) {
      fact = nullptr;
    }
  }
  std::erase(view.facts, nullptr);
  return view;
}

const Rerunner::Start& Rerunner::restarted(const Fact& start) {
  if (const auto found = starts_.find(start->seq); found != starts_.end()) return found->second;
  Members settings = start->body["settings"].to_members();
  for (const System* system : systems_) {
    for (const Setting& setting : system->settings) settings.emplace(setting.name, setting.fallback);
  }
  const std::set<const Source*> before = sources_of(systems_, settings);
  for (const auto& [name, value] : settings_.members()) settings[std::string(name)] = value;
  const std::set<const Source*> after = sources_of(systems_, settings);

  Start changed{with_body(*start, start->body.with("settings", settings))};
  for (const Source* source : before) {
    if (!after.contains(source)) changed.unwatched.insert(source->id);
  }
  for (const Source* source : after) {
    if (before.contains(source)) continue;
    caveats_.insert(fmt::format("reckon would begin to watch {}. The journal knows of none, so none were assumed.",
                                source->resource.plural));
  }
  return starts_.emplace(start->seq, std::move(changed)).first->second;
}

Fact Rerunner::resent(const Fact& message, int depth) {
  if (const auto found = messages_.find(message->seq); found != messages_.end()) return found->second;
  const Fact decision = message->causes.empty() ? nullptr : facts_.get(message->causes.back());
  const ActorKind* kind = decision && decision->type == RecordType::decision ? kind_of(*decision) : nullptr;
  Fact now = message;
  if (kind != nullptr && can_rerun(*decision)) {
    const Json body = Json(step(*kind, view_of(*decision, depth + 1)).messages)[message->topic].detached();
    if (body != message->body) now = body ? with_body(*message, body) : nullptr;
  } else if (!settings_.empty()) {
    caveats_.insert(fmt::format("Messages of {} actors were taken as recorded: their decisions are not all here.",
                                message->object.kind()));
  }
  if (messages_.size() == most_messages) messages_.clear();
  return messages_[message->seq] = now;
}

void Rerunner::note_unknown_wants(const Record& decision, const View& view) {
  const ActorKind& kind = *kind_of(decision);
  if (kind.wants == nullptr) return;
  const Wants wants = kind.wants(view);
  for (const Key& asked : wants.asks) {
    const auto answers = [&](const Fact& fact) { return fact->topic == answer_topic(asked); };
    if (std::any_of(view.facts.begin(), view.facts.end(), answers)) continue;
    caveats_.insert(fmt::format("{} actors would ask other {} actors than then, and were replayed with no answer.",
                                kind.name, asked.kind()));
  }
  const std::vector<std::string> before = kind.wants(recorded_view(decision)).topics;
  const auto is_new = [&](const std::string& topic) {
    return std::find(before.begin(), before.end(), topic) == before.end();
  };
  if (std::any_of(wants.topics.begin(), wants.topics.end(), is_new)) {
    caveats_.insert(
        fmt::format("{} actors would look at more objects than then, and were replayed without them.", kind.name));
  }
}

}  // namespace reckon
