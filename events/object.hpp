// The metadata that every Kubernetes object has. Views last as long as the object.
#pragma once

#include <string_view>

#include "events/json.hpp"

namespace reckon {

inline std::string_view object_name(const Json& object) { return object.get("metadata.name").str(); }
inline std::string_view object_namespace(const Json& object) { return object.get("metadata.namespace").str(); }
inline std::string_view object_uid(const Json& object) { return object.get("metadata.uid").str(); }
inline std::int64_t object_generation(const Json& object) { return object.get("metadata.generation").integer(); }
inline bool is_terminating(const Json& object) { return !object.get("metadata.deletionTimestamp").is_null(); }
inline Json label(const Json& object, std::string_view key) { return object.get("metadata.labels")[key]; }
inline Json annotation(const Json& object, std::string_view key) { return object.get("metadata.annotations")[key]; }

// The owner reference with `controller: true`, or null.
inline Json controller_of(const Json& object) {
  for (const Json& owner : object.get("metadata.ownerReferences").items()) {
    if (owner["controller"].boolean()) return owner;
  }
  return {};
}

inline bool is_controlled_by(const Json& object, const Json& owner) {
  const Json reference = controller_of(object);
  return reference && reference["uid"].str() == object_uid(owner);
}

}  // namespace reckon
