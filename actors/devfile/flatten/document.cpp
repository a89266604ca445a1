#include "actors/devfile/flatten/document.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "actors/common/validation.hpp"
#include "actors/devfile/flatten/flaw.hpp"
#include "actors/devfile/flatten/schema.hpp"
#include "events/yaml.hpp"

namespace reckon::devworkspace {
namespace {

Json devfile_in(const Json& document) {
  if (const Json written = document["schemaVersion"]; !written.empty()) {
    const std::string version = written.is_string() ? written.string() : written.dump();
    if (version.starts_with("2.") && version.size() > 2) return document;
    throw DevfileFlaw(fmt::format("its schemaVersion is {}, and only 2.x is supported", cite(version)));
  }
  if (document["kind"].str() == "DevWorkspace") return document.get("spec.template").or_else(Json::object());
  if (document["kind"].str() == "DevWorkspaceTemplate") return document["spec"].or_else(Json::object());
  throw DevfileFlaw("it is not a devfile, a DevWorkspace or a DevWorkspaceTemplate");
}

}  // namespace

Import read_document(std::string_view text) {
  try {
    const std::vector<Json> documents = parse_yaml_documents(text, "line");
    const Json devfile = devfile_in(documents.empty() ? Json() : documents.front());
    // Aliases can make it larger than its text.
    if (devfile.bytes().size() > max_imported_bytes)
      return {.problem = fmt::format("it comes to over {} KiB", max_imported_bytes / 1024)};
    return {.devfile = conformed(devfile)};
  } catch (const YamlError& error) {
    return {.problem = fmt::format("it is not YAML ({})", abridged(error.what(), 200))};
  } catch (const DevfileFlaw& flaw) {
    return {.problem = flaw.what()};
  }
}

}  // namespace reckon::devworkspace
