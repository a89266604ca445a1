#include "adapters/kube/manifests.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "adapters/kube/files.hpp"

namespace reckon {
namespace {

std::string joined(std::string_view path, std::string_view field) {
  return fmt::format("{}{}{}", path, path.empty() || field.empty() ? "" : ".", field);
}

void add(const Manifest& manifest, std::vector<Manifest>& manifests) {
  const Json object = manifest.object;
  if (!object.is_object()) throw manifest.error("", "this is no Kubernetes object, since it is not a map");
  for (const std::string_view field : {"apiVersion", "kind"}) {
    if (object[field].str().empty()) throw manifest.error(field, fmt::format("{} must be set, as text", field));
  }
  const std::string_view kind = object["kind"].str();
  if (!kind.ends_with("List") || (kind != "List" && !object["items"])) return manifests.push_back(manifest);
  if (object["items"] && !object["items"].is_array()) throw manifest.error("items", "items must be a list");
  std::size_t index = 0;
  for (Json item : object["items"].items()) {
    // The API server's own lists leave the type out of their items.
    if (kind != "List" && item.is_object() && !item["kind"])
      item = item.with("kind", kind.substr(0, kind.size() - 4)).with("apiVersion", object["apiVersion"]);
    add({item, manifest.file, manifest.document, joined(manifest.path, fmt::format("items[{}]", index++))}, manifests);
  }
}

}  // namespace

std::string Manifest::place(std::string_view field) const {
  return fmt::format("{}:{}", file, document->line_of(joined(path, field)));
}

YamlError Manifest::error(std::string_view field, std::string_view cause) const {
  std::string text = fmt::format("{}: {}", place(field), cause);
  std::replace(text.begin(), text.end(), '\0', '?');  // Which would end an exception's text.
  return YamlError{text};
}

std::vector<Manifest> parse_manifests(std::string_view text, const std::string& file) {
  std::vector<Manifest> manifests;
  for (LocatedDocument& document : parse_located_yaml(text, file)) {
    const auto shared = std::make_shared<const LocatedDocument>(std::move(document));
    add({shared->value, file, shared}, manifests);
  }
  return manifests;
}

std::vector<Manifest> read_manifests(const std::string& path) {
  if (path == "-") return parse_manifests(read_config_file("/dev/stdin", max_yaml_mib), "standard input");
  std::error_code unreadable;
  if (!std::filesystem::is_directory(path, unreadable))
    return parse_manifests(read_config_file(path, max_yaml_mib), path);
  std::set<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    const std::string extension = entry.path().extension();
    if (entry.is_regular_file() && (extension == ".yaml" || extension == ".yml" || extension == ".json"))
      files.insert(entry.path());
  }
  std::vector<Manifest> manifests;
  for (const std::string& file : files) {
    for (Manifest& manifest : read_manifests(file)) manifests.push_back(std::move(manifest));
  }
  return manifests;
}

}  // namespace reckon
