// What the Workspace's actor watches, and which parts of its children are its own.
#pragma once

#include <string>
#include <string_view>

#include "actors/common/child.hpp"
#include "events/source.hpp"

namespace reckon::workspace {

inline constexpr std::string_view name_label = "notebooks.kubeflow.org/workspace-name";
inline constexpr std::string_view revision_label = "controller-revision-hash";

struct Sources {
  Source workspaces;
  Source remote_workspaces;  // Those outside `--namespace`, which still count as users of their kind.
  Source pods, warnings, namespaces;
  Source service_accounts, role_bindings, stateful_sets, services, virtual_services;
};
const Sources& sources();

struct ChildKinds {
  ChildKind service_account, role_binding, stateful_set, service, virtual_service;
};
const ChildKinds& child_kinds();

// The topic of all children and pods that carry this Workspace's name, whoever owns them.
std::string family_topic(std::string_view ns, std::string_view name);

}  // namespace reckon::workspace
