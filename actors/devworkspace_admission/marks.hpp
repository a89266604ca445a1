// What admission looks for in an object or a devfile.
#pragma once

#include <string_view>

#include "actors/devfile/vocabulary.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace::admission {

inline bool is_restricted(const Json& object) { return annotation(object, restricted_annotation).str() == "true"; }
inline Json scc_of(const Json& devfile) { return devfile["attributes"][scc_attribute]; }

// The `kubernetes` or `openshift` member of a component, which mean the same; null for any other component.
inline Json manifest_of(const Json& component) { return component["kubernetes"].or_else(component["openshift"]); }
// Whether a start makes the component's object. One that is given by URI is never made.
inline bool is_deployed(const Json& component) {
  const Json manifest = manifest_of(component);
  return manifest["deployByDefault"].boolean() && manifest["uri"].empty() && !manifest["inlined"].empty();
}

// The `resourceAttributes` of the right to use an SCC.
inline Json use_of_scc(std::string_view ns, std::string_view name) {
  return Json::object({{"namespace", ns},
                       {"verb", "use"},
                       {"group", "security.openshift.io"},
                       {"resource", "securitycontextconstraints"},
                       {"name", name}});
}

}  // namespace reckon::devworkspace::admission
