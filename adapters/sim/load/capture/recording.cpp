#include "adapters/sim/load/capture/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "actors/systems.hpp"
#include "adapters/sim/cluster/resources.hpp"
#include "adapters/sim/replica.hpp"
#include "events/object.hpp"
#include "replay/excerpt.hpp"
#include "replay/summary.hpp"

namespace reckon::load {
namespace {

// A subject that was edited this shortly before the record ends may not show the result.
constexpr Duration time_to_follow = 5s;

// What decisions saw, and what the checkpoint holds, that is not on the timeline.
std::map<Seq, Fact> facts_outside(const JournalReader& reader) {
  std::map<Seq, Fact> outside;
  if (reader.size() == number(reader.last())) return outside;
  std::vector<Seq> timeline;
  reader.scan([&](const Fact& record) {
    timeline.push_back(record->seq);
    for (const Seq seen : positions_seen(*record)) {
      if (!std::binary_search(timeline.begin(), timeline.end(), seen) && !outside.contains(seen))
        outside.emplace(seen, reader.get(seen));
    }
    return true;
  });
  reader.read_checkpoint([&](std::string_view name, const Json& value) {
    if (!name.starts_with("object ")) return;
    const auto record = std::make_shared<const Record>(decode_record(value));
    if (record->seq < reader.first()) outside.emplace(record->seq, record);
  });
  std::erase_if(outside, [](const auto& entry) { return entry.second == nullptr; });
  return outside;
}

Diary read_diary(const JournalReader& reader, const RecordingOptions& options) {
  const std::map<Seq, Fact> outside = facts_outside(reader);
  auto next_outside = outside.begin();
  Diary diary(reader.size() == number(reader.last()));
  std::uint64_t done = 0;
  std::size_t first_edit = 0;
  const auto is_long_enough = [&] {
    while (first_edit < diary.edits.size() && !options.system.empty() &&
           !serves(diary.lives.at(diary.edits[first_edit].edit.key).role, options.system))
      ++first_edit;
    return options.length && first_edit < diary.edits.size() &&
           diary.elapsed() - diary.edits[first_edit].at > *options.length;
  };
  reader.scan([&](const Fact& record) {
    for (; next_outside != outside.end() && next_outside->first < record->seq; ++next_outside)
      done == 0 ? diary.add_earlier(*next_outside->second) : diary.add(*next_outside->second);
    diary.add(*record);
    ++done;
    if (options.progress) options.progress(done, reader.size());
    return !is_long_enough();
  });
  return diary;
}

const SubjectKind& choose_kind(const Diary& diary, std::string_view system, std::vector<std::string>& notes) {
  // A system whose users edited only what its subjects share still counts, but behind any other.
  std::map<std::string_view, std::pair<std::size_t, std::size_t>> weights;
  for (const auto& [key, life] : diary.lives) {
    if (life.role != nullptr && life.role->subject != nullptr) weights[life.role->subject->system];
  }
  for (const TimedEdit& timed : diary.edits) {
    const Role* role = diary.lives.at(timed.edit.key).role;
    for (auto& [name, weight] : weights) {
      if (serves(role, name)) ++(role->subject != nullptr ? weight.first : weight.second);
    }
  }
  std::erase_if(weights, [](const auto& entry) { return entry.second.first + entry.second.second == 0; });
  if (weights.empty()) throw std::invalid_argument("it holds no edit by a user");
  if (system.empty()) {
    system = std::max_element(weights.begin(), weights.end(), [](const auto& a, const auto& b) {
               return a.second < b.second;
             })->first;
  }
  const bool has_edits = weights.erase(system) != 0;
  std::vector<std::string> others;
  others.reserve(weights.size());
  for (const auto& [name, weight] : weights) others.emplace_back(name);
  if (!has_edits)
    throw std::invalid_argument(fmt::format("it holds no edit of {}, only of {}", system, listed(others)));
  if (!others.empty()) notes.push_back(fmt::format("--system chooses the capture's edits of {}.", listed(others)));
  return *std::find_if(all_roles().begin(), all_roles().end(), [&](const Role& role) {
            return role.subject != nullptr && role.subject->system == system;
          })->subject;
}

std::vector<std::string> arguments_for(std::string_view name, const Json& settings) {
  const System& system = **std::find_if(all_systems().begin(), all_systems().end(),
                                        [&](const System* candidate) { return candidate->name == name; });
  std::vector<std::string> arguments;
  for (const Setting& setting : system.settings) {
    const Json value = settings[setting.name];
    if (value.type() != setting.fallback.type() || value == setting.fallback) continue;
    const std::string text = value.is_string() ? value.string() : value.dump();
    arguments.push_back(fmt::format("--{}{}{}", setting.name, text.empty() ? "" : "=", text));
    if (text.empty()) arguments.emplace_back();
  }
  return arguments;
}

Edit creation(const Key& key, const Json& content) {
  const Resource& resource = sim::find_type(key.kind())->resource;
  const Json metadata = content["metadata"].with("name", key.name()).with("namespace", Json(key.ns()).unless_empty());
  return {Edit::Verb::create, key,
          content.with("apiVersion", resource.api_version).with("kind", resource.kind).with("metadata", metadata)};
}

void add_edits(Recording& recording, const Diary& diary, const std::optional<Duration>& length) {
  std::optional<Duration> origin;
  for (TimedEdit timed : diary.edits) {
    if (!serves(diary.lives.at(timed.edit.key).role, recording.kind->system)) continue;
    origin = origin.value_or(timed.at);
    timed.at -= *origin;
    if (length && timed.at > *length) break;
    if (timed.edit.verb == Edit::Verb::create) timed.edit = creation(timed.edit.key, timed.edit.body);
    recording.edits.push_back(std::move(timed));
  }
}

// A namespace is there from the start. Its deletion shows as that of each object in it.
void add_population(Recording& recording, const Diary& diary) {
  std::set<std::string_view> namespaces;
  for (const auto& [key, life] : diary.lives) {
    if (serves(life.role, recording.kind->system) && !key.ns().empty()) namespaces.insert(key.ns());
  }
  for (const std::string_view name : namespaces) {
    const auto known = diary.namespaces.find(name);
    recording.population.push_back(
        creation({"Namespace", "", name}, known != diary.namespaces.end() ? known->second : Json()));
  }
  for (const Role& role : all_roles()) {
    if (!serves(&role, recording.kind->system)) continue;
    for (const auto& [key, life] : diary.lives) {
      if (life.role == &role && life.initial) recording.population.push_back(creation(key, role.content(life.initial)));
    }
  }
}

std::uint64_t most_at_once(const Recording& recording) {
  std::unordered_set<Key> present;
  std::size_t most = 0;
  const auto apply = [&](const Edit& edit) {
    if (edit.key.kind() != recording.kind->kind) return;
    if (edit.verb == Edit::Verb::create) present.insert(edit.key);
    if (edit.verb == Edit::Verb::remove) present.erase(edit.key);
    most = std::max(most, present.size());
  };
  for (const Edit& edit : recording.population) apply(edit);
  for (const TimedEdit& timed : recording.edits) apply(timed.edit);
  return most;
}

// What a Hardware refers to was looked up, not watched, so the load lacks it.
bool is_dependable(const Diary& diary, const Key& needed) {
  const auto found = diary.lives.find(needed);
  if (found == diary.lives.end()) return false;
  const Diary::Life& life = found->second;
  if (!life.latest || life.was_deleted || life.is_outdated) return false;
  return !controller_of(life.latest) && life.latest.get("spec.references").empty();
}

Surroundings surroundings_in(const Diary& diary) {
  return {sim::settings_with(diary.settings), [&diary](const Key& key) {
            const auto found = diary.lives.find(key);
            if (found == diary.lives.end() || !found->second.latest) return Json();
            return found->second.role->content(found->second.latest);
          }};
}

bool is_excused(const Diary& diary, const Key& key, const Diary::Life& life, const Surroundings& surroundings) {
  if (!life.latest) return false;
  const SubjectKind& kind = *life.role->subject;
  if (is_terminating(life.latest) || life.has_failed || !kind.is_healthy(life.latest)) return true;
  if (kind.needs == nullptr) return false;
  const std::vector<Key> needs = kind.needs(key, life.latest, surroundings);
  return !std::all_of(needs.begin(), needs.end(), [&](const Key& needed) { return is_dependable(diary, needed); });
}

void add_excuses(Recording& recording, const Diary& diary) {
  const Surroundings surroundings = surroundings_in(diary);
  std::size_t censored = 0;
  for (const auto& [key, life] : diary.lives) {
    if (life.role == nullptr || life.role->subject != recording.kind) continue;
    censored += diary.censored.count(key);
    if (is_excused(diary, key, life, surroundings)) recording.excused.insert(key);
  }
  for (auto timed = diary.edits.rbegin(); timed != diary.edits.rend(); ++timed) {
    if (diary.elapsed() - timed->at > time_to_follow) break;
    const Diary::Life& life = diary.lives.at(timed->edit.key);
    if (life.role->subject == recording.kind && life.undecided_edit && life.latest)
      recording.excused.insert(timed->edit.key);
  }
  if (!recording.excused.empty()) {
    recording.notes.push_back(
        fmt::format("Any state counts as right for {} that the capture leaves unready, or whose needs it lacks.",
                    counted(recording.excused.size(), recording.kind->kind)));
  }
  if (censored != 0) {
    recording.notes.push_back(fmt::format("Edits of {} may be missing, since the capture has no sensitive records.",
                                          counted(censored, recording.kind->kind)));
  }
}

}  // namespace

Recording read_recording(const JournalReader& reader, const RecordingOptions& options) {
  Recording recording;
  if (!reader.cut_short().empty()) recording.notes.push_back(reader.cut_short());
  Diary diary =
      read_diary(reader, {options.system, options.system.empty() ? std::nullopt : options.length, options.progress});
  recording.kind = &choose_kind(diary, options.system, recording.notes);
  // Where the stretch ends depends on the system, and the right states on where it ends.
  if (options.system.empty() && options.length)
    diary = read_diary(reader, {std::string(recording.kind->system), options.length, options.progress});
  recording.arguments = arguments_for(recording.kind->system, diary.settings);
  add_population(recording, diary);
  add_edits(recording, diary, options.length);
  recording.subjects = most_at_once(recording);
  add_excuses(recording, diary);
  return recording;
}

}  // namespace reckon::load
