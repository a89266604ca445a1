#include <cmath>

#include "actors/common/template/error.hpp"
#include "actors/common/template/print.hpp"
#include "actors/common/template/rendering.hpp"
#include "actors/workflow_template/yaml_functions.hpp"
#include "actors/workflow_template/yaml_tree.hpp"

namespace reckon::workflow_template {
namespace {

using tmpl::Kind;
using tmpl::Value;

Value convert(const YamlNode& node, int depth);

std::string convert_key(const YamlNode& key) {
  const Value value = key.form == YamlNode::Form::scalar ? scalar_value(key) : Value();
  if (value.absent()) key.refuse("a key must be a string, number or boolean");
  tmpl::spend_bytes(key.text.size());
  return tmpl::sprint({&value, 1});
}

// A later entry replaces an earlier one, even if it comes from a merge.
void add_entries(tmpl::Dict& entries, const YamlNode& mapping, int depth) {
  tmpl::check_depth(depth);
  tmpl::spend(1 + mapping.parts.size());
  for (std::size_t i = 0; i < mapping.parts.size(); i += 2) {
    const YamlNode& value = *mapping.parts[i + 1];
    if (!mapping.parts[i]->is_merge_key()) {
      entries[convert_key(*mapping.parts[i])] = convert(value, depth + 1);
      continue;
    }
    const std::vector<const YamlNode*> sources = merged_mappings(value);
    for (std::size_t left = sources.size(); left > 0; --left) add_entries(entries, *sources[left - 1], depth + 1);
  }
}

Value convert(const YamlNode& node, int depth) {
  tmpl::check_depth(depth);
  tmpl::spend(1);
  tmpl::spend_bytes(node.text.size());
  if (node.form == YamlNode::Form::mapping) {
    tmpl::Dict entries;
    add_entries(entries, node, depth);
    return Value(std::move(entries));
  }
  if (node.form == YamlNode::Form::sequence) {
    tmpl::List items;
    for (const YamlNode* item : node.parts) items.push_back(convert(*item, depth + 1));
    return Value(std::move(items));
  }
  Value value = scalar_value(node);
  if (value.kind() == Kind::integer) return Value(static_cast<double>(value.integer()));
  if (value.kind() != Kind::real) return value;
  if (!std::isfinite(value.real())) node.refuse("a number is not finite");
  return Value(value.real());
}

}  // namespace

Value from_yaml(const std::string& text) {
  if (text.empty()) throw tmpl::Failure("the text is empty");
  tmpl::spend(16);  // For the parser's buffers.
  return convert(YamlTree(text).root(), 0);
}

}  // namespace reckon::workflow_template
