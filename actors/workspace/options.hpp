// A Workspace's choice of image and pod size, looked up in its kind.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon::workspace {

// A fault in a Workspace or its kind. Its text is the Workspace's state message.
struct Flaw : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Option {
  Json value;           // The kind's entry for the chosen id. The pod follows this, not the redirects.
  std::string desired;  // Where the redirects end.
  Items chain;          // {source, target} for each redirect on the way.

  Json status() const;
};

// `option` is "imageConfig" or "podConfig". Throws Flaw for an unknown id, a dead end or a cycle.
Option resolve_option(const Json& workspace, const Json& kind, std::string_view option);

// All that a Workspace's children are rendered from. `kind` is the answer of the kind's actor.
struct Blueprint {
  Json workspace;
  Json kind;
  Option image;
  Option size;

  Json own(std::string_view field) const { return workspace.get("spec.podTemplate").get(field); }
  Json inherited(std::string_view field) const { return kind["podTemplate"].get(field); }
  Json ports() const { return image.value.get("spec.ports"); }
  bool paused() const { return workspace.get("spec.paused").boolean(); }

  std::string connect_path(std::string_view port_id) const;
  // Renders a Go template of the kind's. Throws Flaw, which names the template's `place` and `name`.
  std::string expand(std::string_view text, std::string_view place, std::string_view name) const;
};

}  // namespace reckon::workspace
