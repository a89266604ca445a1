#include "actors/workflow_template/yaml_tree.hpp"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <new>

#include "actors/common/template/error.hpp"
#include "actors/common/template/literal.hpp"
#include "actors/common/template/rendering.hpp"
#include "actors/common/template/unicode.hpp"
#include "events/digest.hpp"

namespace reckon::workflow_template {
namespace {

using tmpl::Failure;
using tmpl::Kind;
using tmpl::Value;

constexpr std::size_t max_reread_bytes = std::size_t{4} << 20;  // Each mending starts the parser again.
constexpr int max_directives = 100;                             // libyaml takes time by the square of their number.
constexpr std::size_t max_tag_bytes = 256;  // A directive can make each short tag stand for a long one.

std::string text_of(const yaml_char_t* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

// A text that libyaml's scanner refuses.
struct ScanFailure : Failure {
  ScanFailure(const std::string& message, std::size_t at) : Failure(message), character(at) {}
  std::size_t character;
};

class Parser {
 public:
  Parser(std::string_view text, std::deque<YamlNode>& nodes) : nodes_(nodes) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data()),
                                 text.size());
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  void read_document() {
    advance();  // The start of the stream.
    if (advance() != YAML_DOCUMENT_START_EVENT) return;
    advance();
    read_node(1);
    advance();
  }

 private:
  yaml_event_type_t advance() {
    tmpl::spend(2);
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    if (parser_.problem == nullptr) throw std::bad_alloc();
    if (parser_.error == YAML_READER_ERROR)
      throw Failure(fmt::format("byte {}: {}", parser_.problem_offset, parser_.problem));
    const std::string context = parser_.context == nullptr
                                    ? ""
                                    : fmt::format(" {} from line {}", parser_.context, parser_.context_mark.line + 1);
    const std::string message = fmt::format("line {}: {}{}", parser_.problem_mark.line + 1, parser_.problem, context);
    if (parser_.error == YAML_SCANNER_ERROR) throw ScanFailure(message, parser_.problem_mark.index);
    throw Failure(message);
  }

  const YamlNode* read_node(int depth) {
    YamlNode& node = nodes_.emplace_back();
    node.line = event_.start_mark.line + 1;
    if (event_.type == YAML_ALIAS_EVENT) return aliased(node);
    if (depth > max_yaml_nesting) node.refuse(fmt::format("it is nested more than {} deep", max_yaml_nesting));
    const bool is_scalar = event_.type == YAML_SCALAR_EVENT;
    const bool is_mapping = event_.type == YAML_MAPPING_START_EVENT;
    const std::string anchor = text_of(is_scalar    ? event_.data.scalar.anchor
                                       : is_mapping ? event_.data.mapping_start.anchor
                                                    : event_.data.sequence_start.anchor);
    if (is_scalar) {
      read_scalar(node);
    } else {
      node.form = is_mapping ? YamlNode::Form::mapping : YamlNode::Form::sequence;
      while (advance() != (is_mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT))
        node.parts.push_back(read_node(depth + 1));
    }
    if (!anchor.empty()) anchors_[anchor] = &node;  // Only now, so that no node can hold itself.
    return &node;
  }

  const YamlNode* aliased(const YamlNode& alias) const {
    const std::string name = text_of(event_.data.alias.anchor);
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) alias.refuse("no complete value has the anchor " + tmpl::excerpt(name));
    return found->second;
  }

  void read_scalar(YamlNode& node) const {
    constexpr std::string_view standard = "tag:yaml.org,2002:";
    const auto& scalar = event_.data.scalar;
    node.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const std::string tag = text_of(scalar.tag);
    if (tag.size() > max_tag_bytes) node.refuse("a tag is too long");
    if (tag.starts_with(standard)) {
      node.tag = tag.substr(standard.size());
    } else if (tag.size() > 1 || scalar.style != YAML_PLAIN_SCALAR_STYLE) {
      node.tag = "str";
    }
  }

  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::deque<YamlNode>& nodes_;
  std::map<std::string, const YamlNode*> anchors_;
};

void check_directives(std::string_view text) {
  int count = 0;
  for (std::size_t at = text.find("%TAG"); at != std::string_view::npos; at = text.find("%TAG", at + 1)) {
    const bool is_directive = text.substr(at + 4).starts_with(' ') || text.substr(at + 4).starts_with('\t');
    if (is_directive && ++count > max_directives)
      throw Failure(fmt::format("it has more than {} directives", max_directives));
  }
}

// Go takes two things that libyaml does not: the escape \' and a tab before a comment. Says whether one was removed.
bool mend(std::string& text, std::size_t character) {
  std::string_view rest = text;
  if (rest.starts_with("\xEF\xBB\xBF")) tmpl::take_rune(rest);  // libyaml does not count it.
  for (; character > 0 && !rest.empty(); --character) tmpl::take_rune(rest);
  const std::size_t blanks = std::min(rest.find_first_not_of(" \t"), rest.size());
  const bool indents_comment = rest.starts_with('\t') && rest.substr(blanks).starts_with('#');
  if (!indents_comment && !rest.starts_with("\\'")) return false;
  text.erase(text.size() - rest.size(), indents_comment ? blanks : 1);
  return true;
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), text) != words.end();
}

std::optional<Value> number(std::string text) {
  if (text.empty() || std::string_view("+-.0123456789").find(text[0]) == std::string_view::npos) return std::nullopt;
  if (text[0] != '.') std::erase(text, '_');
  std::optional<Value> whole = tmpl::read_number(text);
  if (whole && (whole->kind() == Kind::integer || whole->type().name == tmpl::oversized_type.name)) return whole;
  if (text.find_first_not_of("+-.0123456789eE_") != std::string::npos) return std::nullopt;
  const std::optional<double> real = tmpl::read_float(text);
  return real ? std::optional(Value(*real)) : std::nullopt;
}

}  // namespace

void YamlNode::refuse(const std::string& cause) const { throw Failure(fmt::format("line {}: {}", line, cause)); }

YamlTree::YamlTree(std::string_view text) {
  check_directives(text);
  std::string mended(text);
  for (std::size_t reread = text.size();; reread += text.size()) {
    try {
      Parser(mended, nodes_).read_document();
      break;
    } catch (const ScanFailure& failure) {
      if (reread > max_reread_bytes || !mend(mended, failure.character)) throw;
      tmpl::spend(32 + text.size() / 16);
      nodes_.clear();
    }
  }
  if (nodes_.empty()) nodes_.emplace_back();
}

std::vector<const YamlNode*> merged_mappings(const YamlNode& value) {
  std::vector<const YamlNode*> mappings = value.form == YamlNode::Form::sequence ? value.parts : std::vector{&value};
  for (const YamlNode* mapping : mappings) {
    if (mapping->form != YamlNode::Form::mapping) value.refuse("only mappings can be merged");
  }
  return mappings;
}

Value plain_scalar_value(const std::string& text) {
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return Value::nil();
  if (is_one_of(text, {"true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON"})) return Value(true);
  if (is_one_of(text, {"false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF"}))
    return Value(false);
  if (is_one_of(text, {".nan", ".NaN", ".NAN"})) return Value(std::nan(""));
  if (is_one_of(std::string_view(text).substr(text[0] == '+' || text[0] == '-' ? 1 : 0), {".inf", ".Inf", ".INF"})) {
    return Value(text[0] == '-' ? -HUGE_VAL : HUGE_VAL);
  }
  const std::optional<Value> value = number(text);
  return value ? *value : Value(text);
}

Value scalar_value(const YamlNode& scalar) {
  if (scalar.tag == "binary") {
    const std::optional<std::string> bytes = base64_decode(scalar.text);
    if (!bytes) scalar.refuse("a binary value is not base64");
    return Value(*bytes);
  }
  if (!is_one_of(scalar.tag, {"", "null", "bool", "int", "float"})) return Value(scalar.text);
  Value value = plain_scalar_value(scalar.text);
  const bool is_integer = value.kind() == Kind::integer;
  const std::string_view tag = value.absent()               ? "null"
                               : is_integer                 ? "int"
                               : value.kind() == Kind::real ? "float"
                                                            : value.type().name;
  if (!scalar.tag.empty() && scalar.tag != tag && !(scalar.tag == "float" && is_integer)) {
    scalar.refuse(fmt::format("{} is not a !!{}", tmpl::excerpt(scalar.text), scalar.tag));
  }
  return value;
}

}  // namespace reckon::workflow_template
