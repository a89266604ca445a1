#include "actors/workflow_template/yaml_fields.hpp"

#include <fmt/core.h>

#include "actors/common/template/unicode.hpp"

namespace reckon::workflow_template {

using Form = YamlNode::Form;

bool FieldReader::is_set(const YamlNode* node) {
  if (node == nullptr) return false;
  bytes_read_ += 1 + node->text.size();
  if (bytes_read_ > max_expanded_bytes)
    node->refuse(fmt::format("aliases make it larger than {} bytes", max_expanded_bytes));
  return node->form != Form::scalar || !scalar_value(*node).absent();
}

bool FieldReader::has_form(const YamlNode* node, Form form, std::string_view what) {
  if (!is_set(node)) return false;
  if (node->form == form) return true;
  const auto name = [](Form of) {
    return of == Form::mapping ? "a mapping" : of == Form::sequence ? "a list" : "a single value";
  };
  node->refuse(fmt::format("{} must be {}, but is {}", what, name(form),
                           node->form == Form::scalar ? tmpl::excerpt(node->text) : name(node->form)));
}

void FieldReader::add_entries(Entries& entries, const YamlNode& mapping, int depth) {
  if (depth > max_yaml_nesting) mapping.refuse(fmt::format("merges are nested more than {} deep", max_yaml_nesting));
  Entries own;
  const YamlNode* merged = nullptr;
  for (std::size_t i = 0; i < mapping.parts.size(); i += 2) {
    const YamlNode* key = mapping.parts[i];
    if (!has_form(key, Form::scalar, "a key")) continue;
    if (!own.emplace(key->text, key).second) key->refuse("the key " + tmpl::excerpt(key->text) + " is repeated");
    if (key->is_merge_key()) {
      merged = mapping.parts[i + 1];
    } else {
      entries.emplace(key->text, mapping.parts[i + 1]);
    }
  }
  if (merged == nullptr) return;
  for (const YamlNode* source : merged_mappings(*merged)) {
    if (is_set(source)) add_entries(entries, *source, depth + 1);
  }
}

FieldReader::Entries FieldReader::mapping(const YamlNode* node, std::string_view what) {
  Entries entries;
  if (has_form(node, Form::mapping, what)) add_entries(entries, *node, 0);
  return entries;
}

std::vector<const YamlNode*> FieldReader::sequence(const YamlNode* node, std::string_view what) {
  if (!has_form(node, Form::sequence, what)) return {};
  std::vector<const YamlNode*> items = node->parts;
  std::erase_if(items, [this](const YamlNode* item) { return !is_set(item); });
  return items;
}

std::string FieldReader::text(const YamlNode* node, std::string_view what) {
  if (!has_form(node, Form::scalar, what)) return {};
  return node->tag == "binary" ? scalar_value(*node).string() : node->text;
}

std::int64_t FieldReader::integer(const YamlNode* node, std::string_view what) {
  if (!has_form(node, Form::scalar, what)) return 0;
  const tmpl::Value value = scalar_value(*node);
  if (value.kind() == tmpl::Kind::integer) return value.integer();
  if (value.kind() == tmpl::Kind::real && std::abs(value.real()) < 0x1p63)
    return static_cast<std::int64_t>(value.real());
  node->refuse(
      fmt::format("{} must be an unquoted number of at most 63 bits, but is {}", what, tmpl::excerpt(node->text)));
}

Json FieldReader::texts(const YamlNode* node, std::string_view what) {
  Items items;
  const std::string each = fmt::format("an item of {}", what);
  for (const YamlNode* item : sequence(node, what)) items.emplace_back(text(item, each));
  return Json(items).unless_empty();
}

Json FieldReader::text_map(const YamlNode* node, std::string_view what) {
  Members members;
  for (const auto& [key, value] : mapping(node, what))
    members[key] = text(value, fmt::format("{} of {}", tmpl::excerpt(key), what));
  return Json(members).unless_empty();
}

}  // namespace reckon::workflow_template
