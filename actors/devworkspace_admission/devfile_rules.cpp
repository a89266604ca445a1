// What the devfile format forbids and its schema cannot, and the parts of it that have no effect here.
#include <fmt/core.h>

#include <algorithm>

#include "actors/common/names.hpp"
#include "actors/common/validation.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "actors/devworkspace_admission/marks.hpp"
#include "actors/devworkspace_admission/rules.hpp"
#include "events/text.hpp"

namespace reckon::devworkspace::admission {
namespace {

using Texts = std::vector<std::string>;

std::string joined(const Texts& texts, std::string_view separator) {
  std::string all;
  for (const std::string& text : texts) (all += all.empty() ? "" : separator) += text;
  return abridged(all, 2000);
}

// The members of a composite that are not defined here may come with an import.
bool is_of_type(const Json& command, std::string_view type, const Members& commands) {
  for (const Json& id : command.get("composite.commands").items()) {
    const auto member = commands.find(id.str());
    if (member != commands.end() && !member->second[type]) return false;
  }
  return command[type] || command["composite"];
}

void check_events(const Json& devfile, Texts& faults) {
  Members commands;
  for (const Json& command : devfile["commands"].items()) commands[text::lowered(command["id"].str())] = command;
  for (const auto& [event, type] :
       {std::pair{"preStart", "apply"}, {"postStart", "exec"}, {"preStop", "exec"}, {"postStop", "apply"}}) {
    for (const Json& id : devfile["events"][event].items()) {
      const auto command = commands.find(text::lowered(id.str()));
      if (command == commands.end()) {
        faults.push_back(fmt::format("events.{} names {}, and there is no such command", event, cite(id.str())));
      } else if (!is_of_type(command->second, type, commands)) {
        faults.push_back(fmt::format("events.{} names {}, which is neither an {} command nor a composite of those",
                                     event, cite(id.str()), type));
      }
    }
  }
}

std::string remote_fault(const Json& git, bool allows_several) {
  const std::size_t count = git["remotes"].size();
  const Json chosen = git.get("checkoutFrom.remote");
  if (count == 0) return "has no remote";
  if (count > 1 && !allows_several) return "may have only one remote";
  if (count > 1 && chosen.empty()) return "has several remotes, so it needs checkoutFrom.remote";
  if (chosen.empty() || git["remotes"][chosen.str()]) return {};
  return fmt::format("checks out from {}, which is none of its remotes", cite(chosen.str()));
}

void check_projects(const Json& projects, std::string_view list, Texts& faults) {
  for (const Json& project : projects.items()) {
    const std::string fault = project["git"] ? remote_fault(project["git"], list != "starterProjects") : "";
    if (!fault.empty()) faults.push_back(fmt::format("{} in {} {}", cite(project["name"].str()), list, fault));
  }
}

// An attribute may spell a boolean as Go reads one.
std::optional<bool> truth_of(const Json& value) {
  static const Json yes = parse_json(R"([true, "true", "True", "TRUE", "t", "T", "1"])");
  static const Json no = parse_json(R"([false, "false", "False", "FALSE", "f", "F", "0"])");
  if (yes.contains(value)) return true;
  return !value || no.contains(value) ? std::optional(false) : std::nullopt;
}

Texts parts_without_effect(const Json& devfile) {
  Texts parts;
  for (const Json& component : devfile["components"].items()) {
    const auto add = [&](std::string_view what) {
      parts.push_back(fmt::format("{} {}", what, cite(component["name"].str())));
    };
    if (component.get("container.annotation.service")) add("annotation.service of");
    if (component.get("container.dedicatedPod").boolean()) add("dedicatedPod of");
    if (component["image"]) add("the image component");
    if (component["custom"]) add("the custom component");
    const Json manifest = manifest_of(component);
    if (manifest["deployByDefault"].boolean() && !manifest["uri"].empty()) add("the uri of");
  }
  for (const Json& id : devfile.get("events.postStop").items()) parts.push_back("the postStop event " + cite(id.str()));
  std::sort(parts.begin(), parts.end());
  return parts;
}

}  // namespace

std::string devfile_refusal(const Json& devfile, const Json& old_devfile) {
  const auto is_new = [&](std::string_view part) { return devfile[part] != old_devfile[part]; };
  Texts faults;
  if (is_new("events") || is_new("commands")) check_events(devfile, faults);
  for (const char* list : {"projects", "dependentProjects", "starterProjects"}) {
    if (is_new(list)) check_projects(devfile[list], list, faults);
  }
  return faults.empty() ? "" : "The devfile is not valid: " + joined(faults, "; ");
}

std::string merge_target_refusal(const Json& devfile, const Json& old_devfile) {
  if (devfile["components"] == old_devfile["components"]) return {};
  Texts targets;
  for (const Json& component : devfile["components"].items()) {
    if (!component["container"]) continue;
    const std::string name = cite(component["name"].str());
    const std::optional<bool> is_target = truth_of(component["attributes"][merge_attribute]);
    if (!is_target) return fmt::format("The attribute {} of {} must be true or false", merge_attribute, name);
    if (*is_target) targets.push_back(name);
  }
  if (targets.size() < 2) return {};
  return fmt::format("Only one component may have the attribute {}, and these do: {}", merge_attribute,
                     joined(targets, ", "));
}

std::vector<std::string> devfile_warnings(const Json& devfile, const Json& old_devfile) {
  if (devfile == old_devfile) return {};
  const Texts before = parts_without_effect(old_devfile);
  Texts added = parts_without_effect(devfile);
  std::erase_if(added, [&](const std::string& part) { return std::binary_search(before.begin(), before.end(), part); });
  if (added.empty()) return {};
  return {"These parts of the devfile have no effect: " + joined(added, ", ")};
}

}  // namespace reckon::devworkspace::admission
