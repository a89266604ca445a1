// Reads YAML into fields of known types, as Go's yaml.v3 fills a struct.
//
// A null node stands for an absent field. That, or a YAML null, gives the type's zero value. A value of another type,
// or a key that is repeated, throws tmpl::Failure; `what` names the field in its message.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "actors/workflow_template/yaml_tree.hpp"
#include "events/json.hpp"

namespace reckon::workflow_template {

// What one reader may read in all, which aliases could otherwise make vast.
inline constexpr std::size_t max_expanded_bytes = std::size_t{1} << 20;

class FieldReader {
 public:
  using Entries = std::map<std::string, const YamlNode*>;  // Its [] gives null for an absent field.

  Entries mapping(const YamlNode* node, std::string_view what);  // With merges, which lose to the mapping's own keys.
  std::vector<const YamlNode*> sequence(const YamlNode* node, std::string_view what);  // Without its nulls.
  std::string text(const YamlNode* node, std::string_view what);                       // Any scalar, as it is spelled.
  std::int64_t integer(const YamlNode* node, std::string_view what);                   // Drops a fraction.
  Json texts(const YamlNode* node, std::string_view what);     // An array, or null if it would be empty.
  Json text_map(const YamlNode* node, std::string_view what);  // An object, or null if it would be empty.

 private:
  bool is_set(const YamlNode* node);
  bool has_form(const YamlNode* node, YamlNode::Form form, std::string_view what);
  void add_entries(Entries& entries, const YamlNode& mapping, int depth);

  std::size_t bytes_read_ = 0;
};

}  // namespace reckon::workflow_template
