// The labels, annotations and attributes that several parts of the DevWorkspace system know.
#pragma once

#include <string_view>

namespace reckon::devworkspace {

// Labels.
inline constexpr std::string_view workspace_id_label = "controller.devfile.io/devworkspace_id";
inline constexpr std::string_view name_label = "controller.devfile.io/devworkspace_name";
inline constexpr std::string_view creator_label = "controller.devfile.io/creator";
inline constexpr std::string_view watch_config_map_label = "controller.devfile.io/watch-configmap";
inline constexpr std::string_view watch_secret_label = "controller.devfile.io/watch-secret";

// Annotations.
inline constexpr std::string_view restricted_annotation = "controller.devfile.io/restricted-access";
inline constexpr std::string_view started_at_annotation = "controller.devfile.io/started-at";
inline constexpr std::string_view routing_started_annotation = "controller.devfile.io/devworkspace-started";
inline constexpr std::string_view authors_annotation = "reckon/authors";
inline constexpr std::string_view downloads_annotation = "reckon/downloads";
inline constexpr std::string_view storage_type_annotation = "reckon/storage-type";

// Attributes of a devfile or a component.
inline constexpr std::string_view config_attribute = "controller.devfile.io/devworkspace-config";
inline constexpr std::string_view imported_by_attribute = "controller.devfile.io/imported-by";
inline constexpr std::string_view merge_attribute = "controller.devfile.io/merge-contribution";
inline constexpr std::string_view runtime_class_attribute = "controller.devfile.io/runtime-class";
inline constexpr std::string_view scc_attribute = "controller.devfile.io/scc";
inline constexpr std::string_view storage_type_attribute = "controller.devfile.io/storage-type";

}  // namespace reckon::devworkspace
