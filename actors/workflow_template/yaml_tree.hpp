// YAML as Go's libraries parse it, before it is given types.
//
// Those libraries are translations of libyaml, which is therefore used here and not events/yaml.hpp: a Template must
// be parsed as Tinkerbell parses it, and a scalar must keep its spelling until its field is known.
// Whatever is wrong with a text throws tmpl::Failure.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "actors/common/template/value.hpp"

namespace reckon::workflow_template {

inline constexpr int max_yaml_nesting = 100;

struct YamlNode {
  enum class Form : std::uint8_t { scalar, sequence, mapping };

  Form form = Form::scalar;
  std::size_t line = 1;
  std::string text;
  std::string tag;                     // Of a scalar: empty if it is plain, else such as "str" or "int".
  std::vector<const YamlNode*> parts;  // Items, or keys and values in turn. An alias is the node that it names.

  bool is_merge_key() const { return text == "<<" && (tag.empty() || tag == "merge"); }
  [[noreturn]] void refuse(const std::string& cause) const;  // Adds the line.
};

// The first document of a text; nothing after it is read. An empty one is a null scalar.
class YamlTree {
 public:
  explicit YamlTree(std::string_view text);
  YamlTree(const YamlTree&) = delete;
  YamlTree& operator=(const YamlTree&) = delete;

  const YamlNode& root() const { return nodes_.front(); }

 private:
  std::deque<YamlNode> nodes_;
};

// The mappings that the value of a merge key names.
std::vector<const YamlNode*> merged_mappings(const YamlNode& value);

// Nil, a boolean, a number or a string, by YAML 1.1. Dates are strings.
tmpl::Value plain_scalar_value(const std::string& text);
tmpl::Value scalar_value(const YamlNode& scalar);

}  // namespace reckon::workflow_template
