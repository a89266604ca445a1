#include "actors/devfile/projects.hpp"

#include <fmt/core.h>

#include <set>

#include "actors/common/validation.hpp"
#include "actors/devfile/environment.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view starter_attribute = "controller.devfile.io/use-starter-project";

Json starter_project(const Json& devfile) {
  const Json chosen = devfile["attributes"][starter_attribute];
  return chosen.is_string() ? devfile["starterProjects"].find("name", chosen.str()) : Json();
}

// In the order in which they qualify as the project source.
Items all_projects(const Json& devfile) {
  Items projects = devfile["projects"].to_items();
  if (const Json starter = starter_project(devfile)) projects.push_back(starter);
  return joined(std::move(projects), devfile["dependentProjects"].to_items());
}

std::string_view clone_path(const Json& project) {
  return project["clonePath"].unless_empty().or_else(project["name"]).str();
}

// The shortest path that names the same place, going by the text alone.
std::string cleaned(std::string_view path) {
  const bool absolute = path.starts_with('/');
  std::vector<std::string_view> steps;
  while (!path.empty()) {
    const std::string_view step = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(step.size() + 1, path.size()));
    if (step == ".." && !steps.empty() && steps.back() != "..") {
      steps.pop_back();
    } else if (!step.empty() && step != "." && !(absolute && step == "..")) {
      steps.push_back(step);
    }
  }
  if (steps.empty()) return absolute ? "/" : ".";
  std::string result;
  for (const std::string_view step : steps) (result += '/') += step;
  return absolute ? result : result.substr(1);
}

}  // namespace

std::string find_project_flaw(const Json& devfile) {
  if (const Json chosen = devfile["attributes"][starter_attribute]; chosen && !starter_project(devfile)) {
    return fmt::format("The attribute {} names {}, which is not among the starterProjects", starter_attribute,
                       cite(chosen.is_string() ? chosen.string() : chosen.dump()));
  }
  std::set<std::string_view> names;
  std::map<std::string_view, std::string_view> names_by_path;
  for (const Json& project : all_projects(devfile)) {
    const std::string_view name = project["name"].str();
    if (!names.insert(name).second) return fmt::format("Two projects are named {}", cite(name));
    if (const auto [other, is_new] = names_by_path.emplace(clone_path(project), name); !is_new) {
      return fmt::format("Projects {} and {} are both cloned to {}", cite(other->second), cite(name),
                         cite(other->first));
    }
  }
  return {};
}

std::string project_source(const Json& devfile, std::string_view root) {
  const Items projects = all_projects(devfile);
  return cleaned(fmt::format("{}/{}", root, projects.empty() ? "" : clone_path(projects.front())));
}

bool has_containers(const Json& devfile) {
  for (const Json& component : devfile["components"].items()) {
    if (component["container"]) return true;
  }
  return false;
}

bool needs_project_clone(const Json& devfile) {
  if (devfile["attributes"]["controller.devfile.io/project-clone"].str() == "disable") return false;
  return has_containers(devfile) && !all_projects(devfile).empty();
}

}  // namespace reckon::devworkspace
