#pragma once

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "adapters/kube/reflector.hpp"
#include "adapters/sim/cluster/resources.hpp"

namespace reckon::load {

// Follows one kind in all namespaces of a real cluster, and tells of the changes to the objects that are wanted. What
// a broken watch has missed is told after the next list.
class KindWatch final : private Inlet {
 public:
  struct Ears {
    std::function<bool(const Key& key)> wants;
    // `before` is null for a creation, and `after` for a removal.
    std::function<void(const Key& key, const Json& before, const Json& after, const Json& writer)> changed;
    std::function<void()> listed;  // Once, after the first list.
    OnRefused refused;
  };

  KindWatch(Loop& loop, Api& api, const sim::ResourceType& type, Ears ears);

 private:
  struct Known {
    std::string version;
    Json object;
  };

  std::string_view cursor() const override { return cursor_; }
  void list_began() override { listed_.clear(); }
  void listed(reckon::Sighting sighting) override;
  void list_ended(std::string_view version) override;
  void caught_up() override {}
  void changed(reckon::Sighting sighting) override;
  void deleted(reckon::Sighting sighting) override;
  void bookmark(std::string_view version) override { cursor_ = version; }
  bool accepting() const override { return true; }

  Key key_of(const reckon::Sighting& sighting) const { return type_.key(sighting.key.ns(), sighting.key.name()); }
  void put(reckon::Sighting sighting);
  void drop(const Key& key);

  const sim::ResourceType& type_;
  Ears ears_;
  std::string cursor_;
  std::unordered_map<Key, Known> known_;
  std::unordered_set<Key> listed_;
  Source source_;
  Intake intake_;
  Telemetry telemetry_;
  Reflector reflector_;
};

}  // namespace reckon::load
