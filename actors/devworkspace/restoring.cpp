#include "actors/devworkspace/restoring.hpp"

#include "actors/devfile/projects.hpp"
#include "actors/devfile/restore.hpp"
#include "actors/registry_auth/registry_auth.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

// Subscriptions are chosen before the devfile is flattened, so a wish that comes by import is noted on the workspace.
constexpr std::string_view imported_wish = "reckon/restore";

bool asks_itself(const Json& workspace) { return asks_for_restore(workspace.get("spec.template")); }

bool is_noted(const Start& start, bool restores) {
  const Json note = restores && !asks_itself(start.workspace) ? Json("true") : Json();
  return annotation(start.workspace, imported_wish) == note ||
         start.plan.edit(Json().with_path("metadata.annotations", Members{{std::string(imported_wish), note}}));
}

}  // namespace

void want_restore(const View& view, Wants& wants) {
  const Json workspace = view.object();
  if (asks_itself(workspace) || annotation(workspace, imported_wish)) want_registry_auth(view, wants);
}

Restoring prepare_restore(const Start& start) {
  const bool restores = asks_for_restore(start.devfile) && has_containers(start.devfile);
  const bool noted = is_noted(start, restores);
  if (!restores) return {Progress::ready()};
  if (const Backup backup = backup_to_restore(start.workspace, start.devfile, start.config); !backup.problem.empty()) {
    return {Progress::failed(backup.problem)};
  }
  const RegistryAuth auth = noted ? registry_auth(start.view, start.plan, start.config) : RegistryAuth{.pending = true};
  if (!auth.problem.empty()) return {Progress::failed("Its backup cannot be restored. " + auth.problem).from_outside()};
  if (auth.pending) return {Progress::waiting("Waiting for the credentials of the backup registry")};
  return {Progress::ready(), auth.present ? registry_auth_name : ""};
}

}  // namespace reckon::devworkspace
