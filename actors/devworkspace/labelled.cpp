#include "actors/devworkspace/labelled.hpp"

#include <fmt/core.h>

#include <array>

#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

Source labelled(std::string_view id, const Resource& resource, std::string_view label) {
  return {.id = id, .resource = resource, .label = label, .shape = Json::object(), .topics = [](const Json& object) {
            return std::vector{labelled_topic(object_namespace(object))};
          }};
}

const std::array<Source, 6>& all() {
  constexpr Resource config_maps{"v1", "ConfigMap", "configmaps"};
  constexpr Resource secrets{"v1", "Secret", "secrets"};
  constexpr std::string_view mount = "controller.devfile.io/mount-to-devworkspace=true";
  static const std::array sources{
      labelled("devworkspaces/mounted-configmaps", config_maps, mount),
      labelled("devworkspaces/mounted-secrets", secrets, mount),
      labelled("devworkspaces/mounted-claims", {"v1", "PersistentVolumeClaim", "persistentvolumeclaims"}, mount),
      labelled("devworkspaces/git-certificates", config_maps, "controller.devfile.io/git-tls-credential=true"),
      labelled("devworkspaces/git-credentials", secrets, "controller.devfile.io/git-credential=true"),
      labelled("devworkspaces/pull-secrets", secrets, "controller.devfile.io/devworkspace_pullsecret=true")};
  return sources;
}

}  // namespace

std::vector<const Source*> labelled_sources() {
  std::vector<const Source*> sources;
  for (const Source& source : all()) sources.push_back(&source);
  return sources;
}

std::string labelled_topic(std::string_view ns) { return fmt::format("devworkspace-labelled:{}", ns); }

std::string labelled_problem(const View& view) {
  for (const Source& source : all()) {
    const std::vector<Fact> found = view.observed(source);
    if (found.empty()) continue;
    return fmt::format("This version of reckon does not support the label {}, which {} {} has", source.label,
                       source.resource.kind, found.front()->object.name());
  }
  return {};
}

}  // namespace reckon::devworkspace
