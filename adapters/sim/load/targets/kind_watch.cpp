#include "adapters/sim/load/targets/kind_watch.hpp"

#include "events/object.hpp"

namespace reckon::load {

KindWatch::KindWatch(Loop& loop, Api& api, const sim::ResourceType& type, Ears ears)
    : type_(type),
      ears_(std::move(ears)),
      source_{.id = type.resource.plural, .resource = type.resource, .shape = true},
      intake_(source_, std::to_string(loop.random())),
      reflector_(loop, api, telemetry_, intake_, {.source = &source_}, *this, ears_.refused) {}

void KindWatch::listed(reckon::Sighting sighting) {
  if (ears_.wants(key_of(sighting))) listed_.insert(key_of(sighting));
  put(std::move(sighting));
}

void KindWatch::list_ended(std::string_view version) {
  std::vector<Key> gone;
  for (const auto& [key, known] : known_) {
    if (!listed_.contains(key)) gone.push_back(key);
  }
  listed_.clear();
  for (const Key& key : gone) drop(key);
  if (std::exchange(cursor_, version).empty()) ears_.listed();
}

void KindWatch::changed(reckon::Sighting sighting) {
  cursor_ = sighting.version;
  put(std::move(sighting));
}

void KindWatch::deleted(reckon::Sighting sighting) {
  cursor_ = sighting.version;
  drop(key_of(sighting));
}

void KindWatch::put(reckon::Sighting sighting) {
  const Key key = key_of(sighting);
  if (!ears_.wants(key)) return;
  if (const auto found = known_.find(key); found != known_.end() && object_uid(found->second.object) != sighting.uid)
    drop(key);
  Known& known = known_[key];
  if (known.version == sighting.version) return;
  const Json object = sighting.body.with("apiVersion", type_.resource.api_version).with("kind", type_.resource.kind);
  const Known earlier = std::exchange(known, {std::move(sighting.version), object});
  ears_.changed(key, earlier.object, object, sighting.writer);
}

void KindWatch::drop(const Key& key) {
  if (const auto entry = known_.extract(key)) ears_.changed(key, entry.mapped().object, {}, {});
}

}  // namespace reckon::load
