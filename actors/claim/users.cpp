#include "actors/claim/users.hpp"

#include "actors/devworkspace/sources.hpp"
#include "actors/tensorboard/sources.hpp"
#include "actors/workspace/sources.hpp"

namespace reckon {

std::vector<const Source*> sources_of_users(const View& view) {
  std::vector<const Source*> sources;
  if (view.has_declared("workspaces")) sources.push_back(&workspace::sources().workspaces);
  if (view.has_declared("devworkspace")) sources.push_back(&devworkspace::workspace_sources().workspaces);
  if (view.has_declared("tensorboard")) sources.push_back(&tensorboard::sources().tensorboards);
  return sources;
}

}  // namespace reckon
