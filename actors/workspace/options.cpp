#include "actors/workspace/options.hpp"

#include <fmt/core.h>

#include <set>

#include "actors/common/template/template.hpp"
#include "actors/workspace/path_template.hpp"
#include "events/object.hpp"

namespace reckon::workspace {

Json Option::status() const {
  return Json::object({{"desired", desired}, {"redirectChain", Json(chain).unless_empty()}});
}

Option resolve_option(const Json& workspace, const Json& kind, std::string_view option) {
  const std::string_view kind_name = workspace.get("spec.kind").str();
  const Json values = kind.get("podTemplate.options")[option]["values"];
  const std::string_view chosen = workspace.get("spec.podTemplate.options")[option].str();
  Option resolved{.value = values.find("id", chosen), .desired = std::string(chosen)};
  if (!resolved.value) throw Flaw(fmt::format("WorkspaceKind {} has no {} \"{}\"", kind_name, option, chosen));

  std::set<std::string_view> visited{chosen};
  for (Json target = resolved.value.get("redirect.to"); target;) {
    const Json next = values.find("id", target.str());
    if (!next || !visited.insert(target.str()).second) {
      throw Flaw(fmt::format("In WorkspaceKind {}, {} \"{}\" redirects to \"{}\", which {}", kind_name, option,
                             resolved.desired, target.str(), next ? "closes a cycle" : "does not exist"));
    }
    resolved.chain.push_back(Json::object({{"source", resolved.desired}, {"target", target}}));
    resolved.desired = target.str();
    target = next.get("redirect.to");
  }
  return resolved;
}

std::string Blueprint::connect_path(std::string_view port_id) const {
  return fmt::format("/workspace/connect/{}/{}/{}/", object_namespace(workspace), object_name(workspace), port_id);
}

std::string Blueprint::expand(std::string_view text, std::string_view place, std::string_view name) const {
  try {
    return render_path_template(text,
                                [&](std::string_view id) { return ports().find("id", id) ? connect_path(id) : ""; });
  } catch (const TemplateError& error) {
    throw Flaw(fmt::format("In WorkspaceKind {}, the template of {} \"{}\" fails: {}", workspace.get("spec.kind").str(),
                           place, name, error.what()));
  }
}

}  // namespace reckon::workspace
