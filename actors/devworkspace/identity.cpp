#include "actors/devworkspace/identity.hpp"

#include <fmt/core.h>

#include <tuple>

#include "actors/common/validation.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "actors/devworkspace/sources.hpp"
#include "events/label_syntax.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view override_annotation = "controller.devfile.io/devworkspace_id_override";
constexpr std::size_t uid_digits = 16;
constexpr std::size_t longest_id = 25;

std::string_view published_id(const Json& workspace) { return workspace.get("status.devworkspaceId").str(); }

// Of two that ask for one id at the same time, both must agree on who gets it.
bool comes_before(const Json& one, const Json& other) {
  const auto rank = [](const Json& workspace) {
    return std::tuple(published_id(workspace).empty(), workspace.get("metadata.creationTimestamp").str(),
                      object_name(workspace));
  };
  return rank(one) < rank(other);
}

}  // namespace

bool has_finalizer(const Json& workspace, std::string_view name) {
  return workspace.get("metadata.finalizers").contains(name);
}

std::string wanted_id(const Json& workspace) {
  if (!published_id(workspace).empty()) return std::string(published_id(workspace));
  if (awaits_chosen_id(workspace)) return annotation(workspace, override_annotation).string();
  std::string digits(object_uid(workspace));
  std::erase(digits, '-');
  return "workspace" + digits.substr(0, uid_digits);
}

bool awaits_chosen_id(const Json& workspace) {
  return published_id(workspace).empty() && !annotation(workspace, override_annotation).empty();
}

std::string chosen_id_problem(const View& view) {
  const Json workspace = view.object();
  const std::string id = wanted_id(workspace);
  if (id.size() > longest_id || !is_dns_label(id)) {
    return fmt::format("The id {} in {} must be at most {} lower-case letters, digits and inner hyphens", cite(id),
                       override_annotation, longest_id);
  }
  for (const Fact& other : view.observed(workspace_sources().workspaces)) {
    if (comes_before(other->body, workspace))
      return fmt::format("The id {} in {} is that of DevWorkspace {}", id, override_annotation, other->object.name());
  }
  return {};
}

Json identity_labels(const Json& workspace, std::string_view id) {
  return Json::object({{workspace_id_label, id}, {name_label, object_name(workspace)}});
}

Json workload_labels(const Json& workspace, std::string_view id) {
  return identity_labels(workspace, id).with(creator_label, label(workspace, creator_label));
}

Json access_restriction(const Json& workspace) {
  return Json::object({{restricted_annotation, annotation(workspace, restricted_annotation)}});
}

}  // namespace reckon::devworkspace
