// Kubernetes objects from files, as `kubectl apply -f` takes them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "events/yaml.hpp"

namespace reckon {

struct Manifest {
  Json object;  // Has an apiVersion and a kind.
  std::string file;
  std::shared_ptr<const LocatedDocument> document;
  std::string path;  // Within the document, for an item of a List.

  std::string place(std::string_view field = {}) const;  // "FILE:LINE"
  YamlError error(std::string_view field, std::string_view cause) const;
};

// Lists are opened. Throws YamlError.
std::vector<Manifest> parse_manifests(std::string_view text, const std::string& file);

// A file; "-" for standard input; or a directory, for its .yaml, .yml and .json files in the order of their names.
// Throws std::runtime_error.
std::vector<Manifest> read_manifests(const std::string& path);

}  // namespace reckon
