#include "actors/operator_config/namespace_overrides.hpp"

#include <fmt/core.h>

#include "actors/common/validation.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "events/object.hpp"
#include "events/quantity.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view node_selector_annotation = "controller.devfile.io/node-selector";
constexpr std::string_view tolerations_annotation = "controller.devfile.io/pod-tolerations";
constexpr std::string_view common_size_key = "commonPVCSize";
constexpr std::string_view per_workspace_size_key = "perWorkspacePVCSize";

std::string sizes_topic(std::string_view ns) { return fmt::format("devworkspace/sizes:{}", ns); }

Json only(std::string_view one, std::string_view other) { return Json::object({{one, true}, {other, true}}); }

bool is_node_selector(const Json& value) {
  for (const auto& [key, text] : value.members()) {
    if (!text.is_string()) return false;
  }
  return value.is_object();
}

bool is_toleration_list(const Json& value) {
  for (const Json& toleration : value.items()) {
    if (!toleration.is_object()) return false;
  }
  return value.is_array();
}

// Null if the annotation is absent or empty, and nothing if it is malformed.
std::optional<Json> json_annotation(const Json& object, std::string_view key, bool (*is_valid)(const Json&)) {
  const Json text = annotation(object, key);
  if (text.empty()) return Json();
  try {
    const Json value = parse_json(text.str());
    if (!value || is_valid(value)) return value.unless_empty();
  } catch (const JsonError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

const Source& namespace_source() {
  static const Source source{
      .id = "devworkspace/namespaces",
      .resource = {"v1", "Namespace", "namespaces", false},
      .shape = Json().with_path("metadata.annotations", only(node_selector_annotation, tolerations_annotation)),
      // A terminating one matters too, since no cleanup Job can be made there.
      .refine = [](const Json& object) {
        return object.get("metadata.annotations").empty() && !is_terminating(object) ? Json() : object;
      }};
  return source;
}

const Source& namespaced_config_source() {
  static const Source source{
      .id = "devworkspace/namespaced-configs",
      .resource = {"v1", "ConfigMap", "configmaps"},
      .label = "controller.devfile.io/namespaced-config=true",
      .shape = Json::object({{"data", only(common_size_key, per_workspace_size_key)}})
                   .with_path("metadata.labels", Json::object({{watch_config_map_label, true}})),
      .refine =
          [](const Json& object) { return label(object, watch_config_map_label).str() == "true" ? object : Json(); },
      .topics = [](const Json& object) { return std::vector{sizes_topic(object_namespace(object))}; }};
  return source;
}

void want_namespace_overrides(const View& view, Wants& wants) {
  wants.topics.push_back(namespace_source().topic({"Namespace", "", view.key.ns()}));
  wants.topics.push_back(sizes_topic(view.key.ns()));
}

Placement namespace_placement(const View& view) {
  const Fact ns = view.observed(namespace_source(), "", view.key.ns());
  if (!ns) return {};
  const auto malformed = [&](std::string_view key, std::string_view form) {
    return Placement{.problem =
                         fmt::format("The annotation {} of namespace {} is not a JSON {}", key, view.key.ns(), form)};
  };
  const std::optional<Json> selector = json_annotation(ns->body, node_selector_annotation, is_node_selector);
  if (!selector) return malformed(node_selector_annotation, "object of strings");
  const std::optional<Json> tolerations = json_annotation(ns->body, tolerations_annotation, is_toleration_list);
  if (!tolerations) return malformed(tolerations_annotation, "list of tolerations");
  return {.node_selector = *selector, .tolerations = *tolerations};
}

ClaimSizes namespace_claim_sizes(const View& view) {
  const std::vector<Fact> found = view.observed(namespaced_config_source());
  if (found.empty()) return {};
  const std::string_view name = found[0]->object.name();
  if (found.size() > 1) {
    return {.problem = fmt::format("ConfigMaps {} and {} both have the label {}; a namespace may have one", name,
                                   found[1]->object.name(), namespaced_config_source().label)};
  }
  const Json sizes = found[0]->body["data"];
  for (const auto& [key, size] : sizes.members()) {
    if (!size.empty() && !Quantity::from_json(size)) {
      return {.problem = fmt::format("{} in ConfigMap {} is {}, which is no quantity", key, name, cite(size.str()))};
    }
  }
  return {.common = sizes[common_size_key].unless_empty(),
          .per_workspace = sizes[per_workspace_size_key].unless_empty()};
}

}  // namespace reckon::devworkspace
