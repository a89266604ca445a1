#include "actors/workflow_template/text.hpp"

#include <fmt/core.h>

#include "actors/common/template/rendering.hpp"
#include "actors/common/template/template.hpp"
#include "actors/workflow_template/functions.hpp"
#include "actors/workflow_template/hardware_data.hpp"

namespace reckon::workflow_template {
namespace {

using tmpl::Value;

std::string run(std::string_view source, std::string_view name, const Value& data) {
  std::string text = Template(source, template_functions(), name).render(data, MissingKey::error);
  if (text.size() > max_text_bytes) throw tmpl::Failure(fmt::format("it is longer than {} bytes", max_text_bytes));
  tmpl::spend_bytes(text.size());  // Counts where several texts share one rendering.
  return text;
}

}  // namespace

std::string workflow_text(const Inputs& inputs) {
  tmpl::Dict data;
  for (const auto& [key, value] : inputs.hardware_map.members()) data.emplace(key, Value(value.string()));
  data["Hardware"] = hardware_summary(inputs.hardware);
  data["hardware"] = hardware_document(inputs.hardware);
  data["references"] = Value::from_json(inputs.references.or_else(Json::object()), tmpl::int64_type);
  return run(inputs.text, "workflow-template", Value(std::move(data)));
}

std::string boot_action_text(std::string_view source, const Json& hardware) {
  return run(source, "action", Value(tmpl::Fields{{"Hardware", hardware_spec(hardware)}}, "workflow.templateData"));
}

}  // namespace reckon::workflow_template
