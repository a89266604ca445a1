#include "actors/workflow/pattern.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <stdexcept>

namespace reckon::workflow {
namespace {

[[noreturn]] void refuse(const std::string& why) { throw std::invalid_argument(why); }

std::string quoted(std::string_view text) { return RE2::QuoteMeta(std::string(text)); }

std::string from_wildcard(std::string_view text, bool has_escapes) {
  std::string expression = "(?s)";
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text.substr(index, 2) == "**") refuse("a wildcard has two stars in a row");
    if (text[index] == '*') {
      expression += ".*";
      continue;
    }
    if (has_escapes && text[index] == '\\') {
      ++index;
      if (text.find_first_of("*\\", index) != index) refuse("a wildcard may escape only a star or a backslash");
    }
    expression += quoted(text.substr(index, 1));
  }
  return expression;
}

// Quamina's expressions escape with "~", and have no anchors.
std::string from_regexp(std::string_view text) {
  std::string expression;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    if (letter == '~') {
      expression += '\\';
      if (++index < text.size()) expression += text[index];
      continue;
    }
    const bool negates = letter == '^' && expression.ends_with('[') && !expression.ends_with("\\[");
    if (letter == '\\' || letter == '$' || (letter == '^' && !negates)) expression += '\\';
    expression += letter;
  }
  return expression;
}

std::string expression_for(std::string_view type, const Json& argument) {
  const std::string_view text = argument.str();
  std::string expression;
  if (type == "prefix") {
    expression = "(?s)" + quoted(text) + ".*";
  } else if (type == "wildcard" || type == "shellstyle") {
    expression = from_wildcard(text, type == "wildcard");
  } else if (type == "equals-ignore-case") {
    expression = "(?i)" + quoted(text);
  } else if (type == "regexp") {
    expression = from_regexp(text);
  } else {
    refuse("there is no pattern type " + Json(type).dump());
  }
  if (!argument.is_string()) refuse(std::string(type) + " takes a string");
  return expression;
}

Member only_member(const Json& extended) { return *extended.members().begin(); }

void check_choice(const Json& choice, bool is_alone) {
  if (choice.is_array()) refuse("a list holds another list");
  if (!choice.is_object()) return;
  if (choice.size() != 1) refuse("an extended pattern needs exactly one member");
  const auto [type, argument] = only_member(choice);
  if (type == "exists") {
    if (argument.type() != Json::Type::boolean) refuse("exists takes true or false");
  } else if (type == "anything-but") {
    const Items texts = argument.to_items();
    if (texts.empty() || !std::all_of(texts.begin(), texts.end(), [](const Json& text) { return text.is_string(); }))
      refuse("anything-but takes a list of strings");
  } else {
    if (const RE2 compiled(expression_for(type, argument), RE2::Quiet); !compiled.ok()) refuse(compiled.error());
    return;
  }
  if (!is_alone) refuse(std::string(type) + " cannot be combined with other values");
}

Match match_if(bool matches) { return matches ? Match::yes : Match::no; }

Match match_choice(const Json& choice, const Json& leaf) {
  const bool is_unknown = leaf == Json(Pattern::any_text);
  const bool exists = is_unknown || leaf.is_string();
  if (choice["exists"]) return match_if(choice["exists"].boolean() == exists);
  if (!exists) return Match::no;
  if (!choice.is_object())
    return is_unknown && choice.is_string() ? Match::maybe : match_if(choice.is_string() && choice == leaf);
  const auto [type, argument] = only_member(choice);
  if (type == "anything-but") return is_unknown ? Match::maybe : match_if(!argument.contains(leaf));
  const std::string expression = expression_for(type, argument);
  if (is_unknown) return expression == "(?s).*" || expression == ".*" ? Match::yes : Match::maybe;
  return match_if(RE2::FullMatch(leaf.string(), RE2(expression, RE2::Quiet)));
}

}  // namespace

Pattern::Pattern(const Json& pattern) {
  if (!pattern.is_object()) refuse("it is not a JSON object");
  add_fields(pattern, {});
}

void Pattern::add_fields(const Json& node, const std::vector<std::string>& path) {
  for (const auto& [name, value] : node.members()) {
    std::vector<std::string> inner = path;
    inner.emplace_back(name);
    if (value.is_object()) {
      add_fields(value, inner);
      continue;
    }
    if (!value.is_array()) refuse("the value of " + Json(name).dump() + " is not in a list");
    for (const Json& choice : value.items()) check_choice(choice, value.size() == 1);
    fields_.push_back({inner, value.to_items()});
  }
}

Match Pattern::match(const Json& event) const {
  Match all = match_if(!fields_.empty());
  for (const Field& field : fields_) {
    Json leaf = event;
    for (const std::string& name : field.path) leaf = leaf[name];
    Match any = Match::no;
    for (const Json& choice : field.choices) any = std::max(any, match_choice(choice, leaf));
    all = std::min(all, any);
  }
  return all;
}

}  // namespace reckon::workflow
