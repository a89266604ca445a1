// Puts a devfile together with its parent and plugins, each of which is already flat.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "events/json.hpp"

namespace reckon::devworkspace {

// Every element, variable and attribute of a devfile, as its field and its name. Views last as long as the devfile.
using DefinedNames = std::set<std::pair<std::string_view, std::string_view>>;
DefinedNames defined_names(const Json& devfile);

struct Layer {
  std::string title;  // For messages: "the parent".
  Json devfile;
};

// The result has the parent's elements, then the plugins', then the devfile's own; the same goes for events.
//
// Volumes of one name become one, which has the largest size and is persistent if any of them is. Any other name that
// the devfile shares with an import, or the parent with a plugin, throws DevfileFlaw. Between plugins, the later
// variable or attribute counts, and repeated elements are left for later checks.
Json merge_layers(Layer own, Layer parent, std::vector<Layer> plugins);

}  // namespace reckon::devworkspace
