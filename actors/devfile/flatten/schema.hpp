// The fields of the devfile format. The API server checks no download, and may not check overrides.
#pragma once

#include <array>
#include <string_view>

#include "events/json.hpp"

namespace reckon::devworkspace {

// A list at the top of a devfile, and the member that identifies its elements.
struct Section {
  std::string_view list;
  std::string_view key;
};
inline constexpr std::array<Section, 5> sections{{{"components", "name"},
                                                  {"commands", "id"},
                                                  {"projects", "name"},
                                                  {"starterProjects", "name"},
                                                  {"dependentProjects", "name"}}};

// A shape is a list of one shape; an object of shapes, in which "*" stands for any name and "$one" lists members that
// exclude each other; or a type. The types are "flag", "number", "any", "text", "key" (text that must be there) and
// "varied" (text in which variables are replaced).
const Json& devfile_shape();

inline Json member_shape(const Json& shape, std::string_view name) {
  return name == "$one" && !shape["*"] ? Json() : shape[name].or_else(shape["*"]);
}

// The known fields of a devfile, in any case, with numbers and booleans made text where text belongs. Throws
// DevfileFlaw.
Json conformed(const Json& devfile);

}  // namespace reckon::devworkspace
