#include "tests/support/fake_cluster.hpp"

#include <fmt/core.h>

#include "events/filling.hpp"
#include "events/intake.hpp"
#include "events/lookup.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

Json content_of(const Json& object) { return object.with("metadata", {}).with("status", {}); }

FakeCluster::Reply failure(int code, const char* reason) {
  return {.outcome = {.code = code, .reason = reason, .message = reason}};
}

constexpr const char* digest_key = "a key for tests";

// Plays the adapter's part: see events/filling.hpp.
FakeCluster::Reply serve_filled(const FakeCluster& cluster, Effect effect,
                                const std::function<FakeCluster::Reply(const Effect&)>& serve) {
  static const Source filled{.id = filled_prefix, .shape = true};
  static const Intake intake(filled, digest_key);
  Secrets secrets;
  for (const Key& key : secrets_named(effect)) secrets.emplace(key, cluster.get(key));
  const std::optional<Json> data = filled_data(effect, secrets, intake);
  if (!data) return {.outcome = secret_has_changed(effect)};
  effect.body = effect.body.with("data", *data);
  FakeCluster::Reply reply = serve(effect);
  if (effect.verb == Verb::read && reply.outcome.ok())
    reply.outcome.result = Json::object({{"data", digests_of(*data, intake)}});
  return reply;
}

}  // namespace

Json FakeCluster::get(const Key& key) const {
  const auto found = objects_.find(key);
  return found != objects_.end() ? found->second : Json();
}

std::vector<Key> FakeCluster::keys(std::string_view kind) const {
  std::vector<Key> found;
  for (const auto& [key, object] : objects_) {
    if (key.kind() == kind) found.push_back(key);
  }
  return found;
}

Key FakeCluster::only(std::string_view kind) const {
  const std::vector<Key> found = keys(kind);
  if (found.size() != 1) throw std::logic_error(fmt::format("there are {} of kind {}", found.size(), kind));
  return found.front();
}

Json FakeCluster::store(const Key& key, Json object) {
  const Json before = get(key);
  if (is_terminating(object) && object.get("metadata.finalizers").empty()) object = {};
  if (object == before) return object;
  if (object) {
    object = object.with_path("metadata.resourceVersion", std::to_string(history_.size() + 1));
    objects_[key] = object;
  } else {
    objects_.erase(key);
  }
  history_.push_back({key, before, object});
  return object;
}

Json FakeCluster::put(const Key& key, const Json& object) {
  const Json before = get(key);
  const Json uid = before.get("metadata.uid").or_else(object.get("metadata.uid"));
  const bool moved = !before || content_of(before) != content_of(object);
  const Json metadata = object["metadata"]
                            .with("name", key.name())
                            .with("namespace", Json(key.ns()).unless_empty())
                            .with("uid", uid.or_else(fmt::format("{:08}-uid", history_.size() + 1)))
                            .with("generation", object_generation(before) + (moved ? 1 : 0))
                            .with("resourceVersion", before.get("metadata.resourceVersion"));
  return store(key, object.with("metadata", metadata));
}

Json FakeCluster::patch(const Key& key, const Json& merge_patch) {
  if (!get(key)) throw std::logic_error("there is no " + key.text());
  return put(key, apply_merge_patch(get(key), merge_patch));
}

void FakeCluster::remove(const Key& key) {
  store(key, get(key).with_path("metadata.deletionTimestamp", "2027-01-01T00:00:00Z"));
}

FakeCluster::Reply FakeCluster::apply(const Effect& effect) {
  const std::optional<Outcome> refusal = refuse ? refuse(effect) : std::nullopt;
  Reply reply = refusal ? Reply{.outcome = *refusal} : serve(effect);
  reply.outcome.verb = effect.verb;
  reply.outcome.target = effect.target;
  return reply;
}

FakeCluster::Reply FakeCluster::serve(const Effect& effect) {
  if (needs_filling(effect)) return serve_filled(*this, effect, [this](const Effect& filled) { return serve(filled); });
  const Key& key = effect.target;
  const Json live = get(key);
  const auto write = [&](int code, const Json& object) {
    return Reply{{.code = code}, put(key, mutate ? mutate(key, object) : object)};
  };
  if (effect.verb == Verb::create) return live ? failure(409, "AlreadyExists") : write(201, effect.body);
  if (effect.verb == Verb::list) {
    Items items;
    for (const Key& other : keys(key.kind())) {
      if (other.ns() == key.ns()) items.push_back(get(other));
    }
    return {{.code = 200, .result = Json::object({{"items", items}})}};
  }
  if (!live) return failure(404, "NotFound");
  if (is_lookup(effect)) return {{.code = 200, .result = live}};  // Of what a test has put at its target.
  if (effect.verb == Verb::read) return {{.code = 200}, live};
  if (!effect.version.empty() && effect.version != live.get("metadata.resourceVersion").str())
    return failure(409, "Conflict");
  if (effect.verb == Verb::remove) {
    remove(key);
    return {{.code = 200}, get(key)};
  }
  const Json patched = apply_merge_patch(live, effect.body);
  return write(200, effect.verb == Verb::patch ? patched.with("status", live["status"])
                                               : live.with("status", patched["status"]));
}

std::optional<Sighting> sight(const Source& source, const Key& key, const Json& object) {
  if (!object || key.kind() != source.resource.kind) return std::nullopt;
  return Intake(source, digest_key).object(object.dump());
}

bool is_watched(const std::optional<Sighting>& sighting) { return sighting && sighting->selected && sighting->body; }

std::string describe(const Effect& effect) { return fmt::format("{} {}", name_of(effect.verb), effect.target.text()); }

Json default_settings(const System& system) {
  Members settings;
  for (const Setting& setting : system.settings) settings.emplace(setting.name, setting.fallback);
  return settings;
}

}  // namespace reckon
