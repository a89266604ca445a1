#include "adapters/sim/load/recipes/parts.hpp"

#include <charconv>
#include <stdexcept>

#include "adapters/sim/cluster/resources.hpp"

namespace reckon::load {

Edit creation(const Ground& ground, const Key& key, const Json& content) {
  const Resource& resource = sim::find_type(key.kind())->resource;
  Json metadata = content["metadata"].with("name", key.name()).with("namespace", Json(key.ns()).unless_empty());
  if (key.ns().empty()) metadata = metadata.with("labels", metadata["labels"].with(run_label, ground.run));
  return {Edit::Verb::create, key,
          content.with("apiVersion", resource.api_version).with("kind", resource.kind).with("metadata", metadata)};
}

Edit claim_creation(const Ground& ground, std::string_view ns, std::string_view name, std::string_view access_mode) {
  static const Json base = parse_json(R"({"spec": {"resources": {"requests": {"storage": "1Gi"}}},
      "metadata": {"labels": {"notebooks.kubeflow.org/can-mount": "true", "app.kubernetes.io/part-of": "bench"}}})");
  const Json spec = base["spec"]
                        .with("accessModes", Json::array({access_mode}))
                        .with("storageClassName", ground.pods_run ? Json() : Json(nowhere));
  return creation(ground, {"PersistentVolumeClaim", ns, name}, base.with("spec", spec));
}

Json selector_of_no_node() { return Json::object({{"reckon/bench-node", "none"}}); }

Json edition_annotation(std::string_view key, std::uint32_t edition) {
  return Json::object({{key, std::to_string(edition)}});
}

std::uint32_t final_number(std::string_view text) {
  const std::string_view digits = text.substr(text.find_last_not_of("0123456789") + 1);
  std::uint32_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

std::unique_ptr<Recipe> recipe_for(std::string_view system, const Ground& ground) {
  if (system == "workspaces") return workspaces_recipe(ground);
  if (system == "devworkspace") return devworkspaces_recipe(ground);
  if (system == "tensorboard") return tensorboards_recipe(ground);
  if (system == "tinkerbell") return workflows_recipe(ground);
  throw std::invalid_argument("there is no load for the system " + std::string(system));
}

}  // namespace reckon::load
