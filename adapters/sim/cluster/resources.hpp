// The resources that the simulated cluster knows: one static table.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "events/source.hpp"

namespace reckon::sim {

struct ResourceType {
  enum Trait : unsigned {
    custom = 1U << 0U,          // Defined by a CRD.
    status = 1U << 1U,          // Has the subresource.
    generation = 1U << 2U,      // Counts the changes of its spec.
    echoes_removal = 1U << 3U,  // A delete is answered with the object, and not with a Status.
  };

  Resource resource;
  unsigned traits = 0;
  std::string_view alias;  // Stands for the kind in Keys, where an earlier resource has a kind of the same name.

  bool has(Trait trait) const { return (traits & trait) != 0; }
  std::string_view key_kind() const { return alias.empty() ? resource.kind : alias; }
  std::string_view group() const;  // Empty for the core group.
  std::size_t index() const;       // In `resource_types`.
  Key key(std::string_view ns, std::string_view name) const {
    return {key_kind(), resource.namespaced ? ns : "", name};
  }
};

std::span<const ResourceType> resource_types();

// Each gives null if there is no such resource.
const ResourceType* find_type(std::string_view key_kind);
const ResourceType* find_type(std::string_view api_version, std::string_view kind);
const ResourceType* find_type_by_plural(std::string_view api_version, std::string_view plural);

// Of an object that has its apiVersion and kind; empty if there is no such resource.
Key key_of(const Json& object);

}  // namespace reckon::sim
