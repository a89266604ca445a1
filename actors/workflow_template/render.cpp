#include "actors/workflow_template/render.hpp"

#include <fmt/core.h>

#include "actors/common/template/error.hpp"
#include "actors/common/template/rendering.hpp"
#include "actors/workflow_template/tasks.hpp"
#include "actors/workflow_template/text.hpp"

namespace reckon::workflow_template {

Rendered render(const Inputs& inputs) {
  try {
    return {.status = read_tasks(workflow_text(inputs), inputs.id_seed)};
  } catch (const TemplateError& error) {
    return {.error = fmt::format("in the template, {}", error.what())};
  } catch (const tmpl::Failure& failure) {
    return {.error = fmt::format("in the rendered YAML, {}", failure.what())};
  }
}

RenderedActions render_boot_actions(const Json& actions, const Json& hardware) {
  constexpr std::string_view path = "virtualMediaAction.mediaURL";
  if (!hardware || !actions) return {.actions = actions};
  Items rendered;
  try {
    const tmpl::Rendering whole;  // One budget for all, however many there are.
    for (const Json& action : actions.items()) {
      const Json source = action.get(path);
      rendered.push_back(source ? action.with_path(path, boot_action_text(source.str(), hardware)) : action);
    }
  } catch (const std::runtime_error& error) {
    return {.error = fmt::format("in the mediaURL of action {}, {}", rendered.size() + 1, error.what())};
  }
  return {.actions = rendered};
}

}  // namespace reckon::workflow_template
