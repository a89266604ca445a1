// Kubernetes' API server, in memory. It is passive and synchronous, and equal calls give equal answers.
//
// A Key's kind is a `ResourceType::key_kind`. Objects have their apiVersion and kind. `manager` says who writes.
// docs/simulation.md lists what is modelled.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "adapters/sim/cluster/answer.hpp"
#include "adapters/sim/cluster/store.hpp"
#include "events/time.hpp"

namespace reckon::sim {

// A committed write. One that takes an object's last finalizer is a removal, and `before` still has that finalizer.
struct Change {
  Key key;
  Json before;  // Null for a creation.
  Json after;   // Null for a removal.
  std::string_view manager;
  std::uint64_t version = 0;
};

// `unset` obeys a finalizer that is already there, and else is `background`, or for a Job `orphan`.
enum class Propagation : std::uint8_t { unset, background, foreground, orphan };

struct Removal {
  Propagation propagation = Propagation::background;
  std::string uid;  // Preconditions, unless empty.
  std::string version;
  std::optional<std::int64_t> grace_seconds;  // For a pod.
};

struct ClusterOptions {
  // A uid follows from the seed, the key and how many objects have had that key, and so not from the order of writes.
  std::uint64_t seed = 0;
  std::vector<std::string> absent_groups;  // Such as "route.openshift.io".
};

class ApiServer {
 public:
  // It starts with the namespaces "default" and "kube-system".
  explicit ApiServer(std::function<Instant()> clock, ClusterOptions options = {});
  ApiServer(const ApiServer&) = delete;
  ApiServer& operator=(const ApiServer&) = delete;

  Json get(const Key& key) const;                                     // Null if there is none.
  Items list(std::string_view kind, std::string_view ns = {}) const;  // In the order of their keys.

  Answer create(const Json& object, std::string_view manager);
  // The subresource is "status", or one that only Kubernetes' own controllers write: "binding" or "finalize".
  Answer update(const Json& object, std::string_view manager, std::string_view subresource = {});
  Answer patch(const Key& key, const Json& merge_patch, std::string_view manager, std::string_view subresource = {});
  Answer remove(const Key& key, std::string_view manager, const Removal& removal = {});

  // Each sees every change, inside the write that made it. It may read, and must not write.
  std::vector<std::function<void(const Change&)>> observers;
  // Plays a mutating webhook: it returns the object to store. It sees each create (`old` is null) and each update or
  // patch but those of a subresource, after defaulting, also those that would change nothing.
  std::function<Json(const Key& key, const Json& object, const Json& old)> mutate;

  // Forgets all history: a new watch from an earlier version, or the next page of an earlier list, gets 410. Open
  // watches carry on. History is kept until this is called.
  void compact() { store_.compact(); }
  // Bounds the memory of a long run: see `Store::trim`. Uids stay unique, but depend on the order of writes after it.
  void trim(std::uint64_t version, std::size_t most);

  bool serves(const ResourceType& type) const;
  void set_served(std::string_view group, bool served);  // Objects and open watches stay as they are.

  Instant now() const { return clock_(); }
  std::uint64_t version() const { return store_.version(); }
  Store& store() { return store_; }
  const Store& store() const { return store_; }

 private:
  struct Write;

  const ResourceType* served(const ResourceType* type) const;
  std::optional<Answer> refuse_namespace(const ResourceType& type, const Key& key) const;
  std::string generate_name(const ResourceType& type, const Json& metadata);
  Answer admit(const Write& write, const Json& object) const;
  Answer replace(const Write& write, const Json& object);
  Json commit(const Write& write, const Json& object);
  Json recorded(const Write& write, const Json& object) const;

  std::function<Instant()> clock_;
  ClusterOptions options_;
  Store store_;
  std::map<Key, std::uint64_t> removals_;  // How many objects have had each key, and gone.
  std::uint64_t forgotten_removals_ = 0;   // No key had more than this when `removals_` was last emptied.
  std::uint64_t names_ = 0;
};

}  // namespace reckon::sim
