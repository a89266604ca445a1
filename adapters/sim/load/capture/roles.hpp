// The kinds that users write, and what a replayed load must know of each.
//
// A journal holds objects cut down to what deciders read. These functions make of one an object that a cluster accepts,
// and on whose account the operator contacts nothing but that cluster.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "events/json.hpp"
#include "events/key.hpp"

namespace reckon::load {

// What else the record holds at its end.
struct Surroundings {
  Json settings;                                // With their defaults.
  std::function<Json(const Key& key)> content;  // As the load has it; null if it has no such object.
};

// A system's main kind.
struct SubjectKind {
  std::string_view system;
  std::string_view kind;
  std::vector<std::string_view> children;  // Kinds whose writes answer an edit, besides its own.

  std::string_view (*state)(const Json& object);  // Empty while it has no status.
  bool (*is_healthy)(const Json& object);         // Whether its state is the one that its spec asks for.
  // Others' objects that it depends on.
  std::vector<Key> (*needs)(const Key& key, const Json& object, const Surroundings& surroundings) = nullptr;
  // The object before an edit that its status has yet to follow, if the status tells that; otherwise null.
  Json (*before_edit)(const Json& object) = nullptr;
  std::string_view lasting_failure;  // A state that outlives its cause, so that the end depends on timing.
};

struct Role {
  std::string_view source;  // Its id in the journal.
  std::string_view kind;
  std::vector<std::string_view> systems;
  Json (*content)(const Json& object);  // The part that users write, without the name.
  // An object as the answer of its actor describes it; null if the answer says that users have made none.
  Json (*from_answer)(const Json& answer) = nullptr;
  const SubjectKind* subject = nullptr;
};

std::span<const Role> all_roles();                       // What others need comes first.
const Role* role_for(std::string_view kind);             // Null if users write no such kind.
bool serves(const Role* role, std::string_view system);  // False for null.

// Whether an object was there some time before the journal first shows it.
bool has_a_past(const Json& object);

}  // namespace reckon::load
