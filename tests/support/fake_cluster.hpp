// An API server's storage in memory: uids, resourceVersions, generations, preconditions and finalizers.
// It has no defaults, no garbage collector and no other controller; a test plays those itself.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "actors/common/system.hpp"
#include "events/effect.hpp"

namespace reckon {

class FakeCluster {
 public:
  struct Change {
    Key key;
    Json before, after;  // Either may be null. The change at index N has the resourceVersion N + 1.
  };
  struct Reply {
    Outcome outcome;
    Json object;  // Null unless it exists afterwards.
  };

  // What a user does. `put` creates or replaces; the name and namespace come from the key.
  Json put(const Key& key, const Json& object);
  Json patch(const Key& key, const Json& merge_patch);
  void remove(const Key& key);  // An object with finalizers only begins to terminate.

  Json get(const Key& key) const;
  std::vector<Key> keys(std::string_view kind) const;
  Key only(std::string_view kind) const;  // Throws unless there is exactly one.
  const std::vector<Change>& history() const { return history_; }
  std::string version() const { return std::to_string(history_.size()); }

  Reply apply(const Effect& effect);  // What reckon does.

  // Sees each of reckon's requests first. An outcome is the answer, and the request is not applied.
  std::function<std::optional<Outcome>(const Effect&)> refuse;
  // Rewrites each object that reckon writes, as defaulting or a mutating webhook would.
  std::function<Json(const Key&, const Json&)> mutate;

 private:
  Reply serve(const Effect& effect);
  Json store(const Key& key, Json object);

  std::map<Key, Json> objects_;
  std::vector<Change> history_;
};

// What a watch of `source` would make of a stored object; nothing if the object is null or of another kind.
std::optional<Sighting> sight(const Source& source, const Key& key, const Json& object);
bool is_watched(const std::optional<Sighting>& sighting);

std::string describe(const Effect& effect);  // "create Service/team/web"
Json default_settings(const System& system);

}  // namespace reckon
