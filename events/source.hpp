// What reckon watches, and the form in which a watched object enters the process.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "events/json.hpp"
#include "events/key.hpp"

namespace reckon {

struct Resource {
  std::string_view api_version;  // "v1" or "apps/v1".
  std::string_view kind;
  std::string_view plural;
  bool namespaced = true;

  // "/apis/apps/v1/namespaces/NS/statefulsets/NAME", escaped. An empty namespace or name is left out.
  std::string path(std::string_view ns = {}, std::string_view name = {}) const;
  std::string discovery_path() const;  // "/api/v1" or "/apis/apps/v1".
};

// A filtered, projected view of one resource. Sources are static; their addresses and ids identify them.
struct Source {
  // Which namespaces are watched when `--namespace` narrows the operator's own.
  enum class Scope : std::uint8_t { own, everywhere, elsewhere };

  std::string_view id;  // Stored in the journal: "workspaces/pods".
  Resource resource;
  std::string_view label;  // A selector that the server applies: "key" or "key=value".
  std::string_view field_selector;
  Scope scope = Scope::own;

  // What deciders read, as a shape for `parse_json`. The name, namespace, uid, generation and deletionTimestamp are
  // always kept. A change to anything else is no event.
  Json shape;
  // Objects that we converge. One with no stamp also keeps the `managedFields` that say who set what.
  bool children = false;
  // Reduces a shaped object further; null means that it concerns nobody. Raise `revision` when this changes.
  Json (*refine)(const Json& object) = nullptr;
  int revision = 1;

  // The topics that an object answers to. Without this function, only its key.
  std::vector<std::string> (*topics)(const Json& object) = nullptr;

  // Its system runs without it too: while the cluster does not serve it, it is empty, and a `served` record says so.
  bool optional = false;

  std::string topic(const Key& key) const;  // The topic of one object of this source, by name.
  std::string served_topic() const { return "served:" + std::string(id); }
  // Changes with anything that would make saved objects differ from a fresh list.
  std::string fingerprint() const;
};

// An object after projection and redaction.
struct Sighting {
  Key key;
  std::string uid;
  std::string version;   // Its resourceVersion, which is no part of the body.
  Json body;             // Null if the source's `refine` dropped it.
  Json writer;           // {manager, time, subresource} of the latest change, where the server said so.
  bool selected = true;  // Whether it has the source's label. The watch says nothing about one that has not.
};

// Whether `a` is known to be older than `b`. Versions are ordered within one resource.
bool is_older(std::string_view a, std::string_view b);

}  // namespace reckon
