// What the server does to any object of a resource as it reads it: it drops, fills in and respells fields.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "adapters/sim/cluster/answer.hpp"

namespace reckon::sim {

// Schemas are made once, and last as long as the process.
struct Schema {
  // Besides null, which values count as absent. Go leaves out more than a custom resource does.
  enum class Absent : std::uint8_t { never, if_blank, if_zero };  // "" and []; and then also {}, 0 and false.

  std::map<std::string, const Schema*, std::less<>> members;
  const Schema* others = nullptr;  // Of the members that are not named. Without it they are pruned.
  const Schema* items = nullptr;
  bool verbatim = false;  // The value is kept whole.
  Absent absent = Absent::never;
  Json fallback;                                // The default, where its parent is present.
  Json (*finish)(const Json& value) = nullptr;  // For the defaults that follow from other fields.

  // What a CRD demands.
  std::string type;
  Json required;
  Json choices;
  bool frozen = false;

  const Schema* member(std::string_view name) const;
};

Json conform(const Schema& schema, const Json& value);

// The first demand that `value` does not meet. As on the real server, parts that equal those of `old` are spared.
std::optional<Flaw> find_violation(const Schema& schema, const Json& value, const Json& old);

const Schema& verbatim_schema();
const Schema& builtin_schema(std::string_view name);  // Of a kind, or "Metadata".
// From deploy/crds, which is compiled in. A custom resource that is not defined there takes any content.
const Schema& custom_schema(const ResourceType& type);
const Schema& schema_of(const ResourceType& type);

}  // namespace reckon::sim
