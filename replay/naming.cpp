#include "replay/naming.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>

#include "actors/systems.hpp"
#include "events/object.hpp"
#include "events/text.hpp"
#include "replay/summary.hpp"
#include "replay/transition.hpp"

namespace reckon {
namespace {

constexpr std::size_t most_suggestions = 3;
constexpr std::size_t most_compared = 20'000;  // Names of one kind, in looking for a near miss.
constexpr int most_versions_tried = 16;        // In looking for the decision that one of them led to.

constexpr std::array<std::pair<std::string_view, std::string_view>, 24> short_names{{
    {"cm", "configmap"},
    {"deploy", "deployment"},
    {"dw", "devworkspace"},
    {"dwoc", "devworkspaceoperatorconfig"},
    {"dwr", "devworkspacerouting"},
    {"dwt", "devworkspacetemplate"},
    {"ev", "event"},
    {"hw", "hardware"},
    {"ing", "ingress"},
    {"j", "job"},
    {"notebook", "workspace"},
    {"ns", "namespace"},
    {"po", "pod"},
    {"pvc", "persistentvolumeclaim"},
    {"sa", "serviceaccount"},
    {"sts", "statefulset"},
    {"svc", "service"},
    {"tb", "tensorboard"},
    {"tpl", "template"},
    {"vs", "virtualservice"},
    {"wf", "workflow"},
    {"wrs", "workflowruleset"},
    {"ws", "workspace"},
    {"wsk", "workspacekind"},
}};

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column <= b.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == b[column - 1] ? 0 : 1);
      diagonal = std::exchange(row[column], std::min({replaced, row[column] + 1, row[column - 1] + 1}));
    }
  }
  return row.back();
}

struct Wanted {
  std::string kind;  // As typed; empty for any.
  std::string ns;
  std::string name;
};

Wanted parse(const std::vector<std::string>& words, std::string_view ns) {
  std::string text;
  for (const std::string& word : words) text += (&word == words.data() ? "" : "/") + word;
  std::vector<std::string> parts(1);
  for (const char letter : text) letter == '/' ? void(parts.emplace_back()) : parts.back().push_back(letter);
  if (parts.size() > 3 || std::find(parts.begin(), parts.end(), "") != parts.end()) {
    throw std::invalid_argument(
        fmt::format(R"(an object must be KIND/NAME, KIND NAME or KIND/NAMESPACE/NAME, not "{}")", text));
  }
  if (parts.size() == 3 && !ns.empty() && parts[1] != ns)
    throw std::invalid_argument(fmt::format("{} is not in the namespace {}, which -n names", text, ns));
  return {parts.size() > 1 ? parts[0] : "", parts.size() == 3 ? parts[1] : std::string(ns), parts.back()};
}

// As with kubectl, a namespace is ignored for a kind that has none.
std::vector<Key> keys_matching(const JournalReader& source, const std::string& kind, const Wanted& wanted) {
  if (wanted.ns.empty()) return source.keys_named(kind, wanted.name);
  std::vector<Key> found;
  for (const Key& key : {Key(kind, wanted.ns, wanted.name), Key(kind, "", wanted.name)}) {
    source.scan_object_back(key, [&](const Fact& record) {
      found.push_back(record->object);
      return false;
    });
  }
  return found;
}

std::vector<Key> objects_matching(const JournalReader& source, const std::vector<std::string>& kinds,
                                  const Wanted& wanted) {
  std::vector<Key> found;
  for (const std::string& kind : kinds) {
    for (Key& key : keys_matching(source, kind, wanted)) found.push_back(std::move(key));
  }
  return found;
}

std::vector<std::string> texts_of(const std::vector<Key>& keys) {
  std::vector<std::string> texts;
  texts.reserve(keys.size());
  for (const Key& key : keys) texts.push_back(key.text());
  return texts;
}

std::string suggestions(const JournalReader& source, const std::vector<std::string>& kinds, const Wanted& wanted) {
  const std::string name = text::lowered(wanted.name);
  std::set<std::pair<std::size_t, Key>> nearest;
  for (const std::string& kind : kinds) {
    std::size_t compared = 0;
    const auto compare = [&](const Key& key) {
      const std::size_t allowed = 1 + name.size() / 4;
      const bool holds_it = key.name().find(name) != std::string_view::npos;
      const bool is_far = std::max(name.size(), key.name().size()) - std::min(name.size(), key.name().size()) > allowed;
      const std::size_t distance = is_far ? allowed + 1 : edit_distance(name, key.name());
      if (distance <= allowed || holds_it) nearest.emplace(2 * distance + (key.ns() == wanted.ns ? 0 : 1), key);
      if (nearest.size() > most_suggestions) nearest.erase(std::prev(nearest.end()));
      return ++compared < most_compared;
    };
    if (!wanted.ns.empty()) source.scan_keys(kind, wanted.ns + "/", compare);
    source.scan_keys(kind, "", compare);
  }
  if (nearest.empty()) {
    for (const Key& key : objects_matching(source, source.kinds(), wanted)) nearest.emplace(0, key);
  }
  std::vector<std::string> texts;
  texts.reserve(nearest.size());
  for (const auto& [distance, key] : nearest) texts.push_back(key.text());
  return texts.empty() ? "" : fmt::format("; did you mean {}?", listed(texts, most_suggestions));
}

std::string group_of(std::string_view kind) {
  const std::size_t dot = kind.find('.');
  return dot == std::string_view::npos ? std::string() : text::lowered(kind.substr(dot + 1));
}

// A kind is spelled with its group only where another has its name, as Tinkerbell's Job has that of Kubernetes.
bool names_group(std::string_view name, std::string_view kind) {
  const std::string typed = group_of(name);
  const std::string group = kind == "Job" ? "batch" : group_of(kind);
  return typed.empty() || typed.ends_with(group) || group.starts_with(typed);
}

std::vector<std::string> kinds_named(const JournalReader& source, std::string_view name) {
  const std::vector<std::string> kinds = source.kinds();
  std::vector<std::string> named = kinds;
  std::erase_if(named, [&](const std::string& kind) { return !names_kind(name, kind); });
  if (!named.empty()) return named;
  throw std::invalid_argument(fmt::format(R"(there are no records of the kind "{}"{}{})", name,
                                          kinds.empty() ? "" : "; there are of ", listed(kinds, kinds.size())));
}

// Whether its name is that of an actor which stands for no object of that kind.
bool is_only_an_actor(const Key& key) {
  const ActorKind* kind = find_actor_kind(key.kind());
  return kind != nullptr && (kind->subject == nullptr || kind->subject->resource.kind != kind->name);
}

// Whether the actor of a decision that a version led to does more than read that object.
bool looks_after(const History& history, const Record& decision, const Fact& version) {
  if (is_pod(version->object) || version->object.kind() == "Event") return true;
  for (const Json& effect : decision.body.get("made.effects").items()) {
    if (is_write(effect) && effect["target"].str() == version->object.text()) return true;
  }
  const Json owners = version->body.get("metadata.ownerReferences");
  const Fact subject = history.get(seq_in(decision.body.get("saw.subject")));
  if (subject && owners.find("uid", object_uid(subject->body))) return true;
  // A hidden decision does not show whose it is.
  if (!decision.body && !owners.empty() && decision.object.ns() == version->object.ns()) return true;
  const std::optional<OwnWrite> write = write_behind(history, transition_of(history, version));
  return write && write->decision->object == decision.object;
}

// Of the decisions that a version of an object led to, that of its owner.
Key owner_among(const History& history, const Fact& version) {
  const std::vector<Fact> decisions = history.decisions_after(*version);
  for (const Fact& decision : decisions) {
    const Fact subject = history.get(seq_in(decision->body.get("saw.subject")));
    if (subject && is_controlled_by(version->body, subject->body)) return decision->object;
  }
  return decisions.size() == 1 && looks_after(history, *decisions.front(), version) ? decisions.front()->object : Key();
}

}  // namespace

bool names_kind(std::string_view name, std::string_view kind) {
  const std::string typed = text::lowered(name.substr(0, name.find('.')));
  const std::string singular = text::lowered(kind.substr(0, kind.find('.')));
  const auto is_short_name = [&](const auto& entry) {
    return entry.second == singular && (typed == entry.first || typed == std::string(entry.first) + "s");
  };
  const bool has_its_name = typed == singular || typed == singular + "s" || typed == singular + "es" ||
                            std::any_of(short_names.begin(), short_names.end(), is_short_name);
  return has_its_name && names_group(name, kind);
}

std::string find_kind_named(const JournalReader& source, std::string_view name) {
  return kinds_named(source, name).front();
}

Key find_object(const JournalReader& source, const std::vector<std::string>& words, std::string_view ns) {
  const Wanted wanted = parse(words, ns);
  const std::vector<std::string> kinds = wanted.kind.empty() ? source.kinds() : kinds_named(source, wanted.kind);
  std::vector<Key> found = objects_matching(source, kinds, wanted);
  if (found.empty())
    found = objects_matching(source, kinds, {wanted.kind, text::lowered(wanted.ns), text::lowered(wanted.name)});
  if (!std::all_of(found.begin(), found.end(), is_only_an_actor)) std::erase_if(found, is_only_an_actor);
  if (found.size() == 1) return found.front();
  const std::string kind = wanted.kind.empty() ? "object" : kinds.front();
  if (found.empty()) {
    throw std::invalid_argument(fmt::format("there are no records of {}{}", describe(Key(kind, wanted.ns, wanted.name)),
                                            suggestions(source, kinds, wanted)));
  }
  throw std::invalid_argument(
      fmt::format(R"(more than one {} is named "{}"; give one of {})", kind, wanted.name, listed(texts_of(found))));
}

Key owner_of(const History& history, const Key& object, Seq at) {
  if (find_actor_kind(object.kind()) != nullptr) return object;
  Key owner;
  int tried = 0;
  // A pod's last versions may come when its owner has gone, and others may watch it only while it runs.
  const auto visit = [&](const Fact& record) {
    if (record->type == RecordType::decision) owner = object;
    if (is_version(*record)) owner = owner_among(history, record);
    return owner.empty() && ++tried < most_versions_tried;
  };
  history.scan_back(object, visit, at);
  tried = 0;
  if (owner.empty()) history.scan(object, visit);
  return owner;
}

std::vector<Key> actors_with_subject_of(const Key& actor) {
  std::vector<Key> actors{actor};
  const ActorKind* own = find_actor_kind(actor.kind());
  if (own == nullptr || own->subject == nullptr) return actors;
  for (const System* system : all_systems()) {
    for (const ActorKind* kind : system->kinds) {
      if (kind != own && kind->subject == own->subject) actors.emplace_back(kind->name, actor.ns(), actor.name());
    }
  }
  return actors;
}

bool is_child(const Record& observation, const Record& subject) {
  const std::string_view kind = observation.object.kind();
  return observation.type == RecordType::observation &&
         (kind == "Pod" || kind == "Event" || is_controlled_by(observation.body, subject.body));
}

void add_family(const History& history, const Key& owner, Seq from, std::set<Key>& family) {
  std::set<Key> children;
  const auto visit = [&](const Fact& record) {
    if (record->type != RecordType::decision) return true;
    for (const Json& effect : record->body.get("made.effects").items()) {
      if (is_write(effect)) children.emplace(effect["target"].str());
    }
    const Fact subject = history.get(seq_in(record->body.get("saw.subject")));
    for (const Fact& fact : history.get_all(record->body.get("saw.facts"))) {
      if (subject && is_child(*fact, *subject)) children.insert(fact->object);
    }
    return true;
  };
  for (const Key& actor : actors_with_subject_of(owner)) {
    family.insert(actor);
    history.scan(actor, visit, from);
  }
  for (const Key& child : children) {
    if (family.insert(child).second && find_actor_kind(child.kind()) != nullptr)
      add_family(history, child, from, family);
  }
}

}  // namespace reckon
