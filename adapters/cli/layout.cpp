#include "adapters/cli/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "events/text.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

constexpr std::size_t longest_value = 100;
constexpr std::size_t common_start_shown = 20;

// Plain only if no YAML parser could take it for anything but this string.
std::string yaml_string(std::string_view text) {
  static constexpr std::array<std::string_view, 9> keywords{"true", "false", "null", "yes", "no",
                                                            "on",   "off",   "y",    "n"};
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view(" ._-/:@=,()'").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  const bool plain = !text.empty() &&
                     (std::isalpha(static_cast<unsigned char>(text.front())) != 0 || text.front() == '/') &&
                     text.back() != ' ' && text.back() != ':' && text.find(": ") == std::string_view::npos &&
                     std::all_of(text.begin(), text.end(), is_plain) &&
                     std::find(keywords.begin(), keywords.end(), text::lowered(text)) == keywords.end();
  return plain ? std::string(text) : Json(text).dump();
}

bool is_block(const Json& value) { return (value.is_object() || value.is_array()) && !value.empty(); }

std::string yaml_scalar(const Json& value) { return value.is_string() ? yaml_string(value.str()) : value.dump(); }

// The first line begins with `lead`, which is as wide as the indent of the others.
void print_block(Console& console, const Json& value, std::string lead) {
  const std::string indent(lead.size(), ' ');
  if (!is_block(value)) return console.line(lead + console.paint(yaml_scalar(value)));
  for (const Json& item : value.items()) print_block(console, item, std::exchange(lead, indent) + "- ");
  for (const auto& [key, member] : value.members()) {
    const std::string start = std::exchange(lead, indent) + console.paint(yaml_string(key) + ":", Style::faint);
    console.line(is_block(member) ? start : start + " " + console.paint(yaml_scalar(member)));
    if (is_block(member)) print_block(console, member, member.is_array() ? indent : indent + "  ");
  }
}

// Two long texts that begin alike are shown from where they differ.
std::pair<std::string, std::string> cut_values(const FieldChange& change, std::size_t longest) {
  const std::string_view before = change.before.str();
  const std::string_view after = change.after.str();
  auto common = static_cast<std::size_t>(std::mismatch(before.begin(), before.end(), after.begin(), after.end()).first -
                                         before.begin());
  if (common + common_start_shown < longest)
    return {describe_value(change.before, longest), describe_value(change.after, longest)};
  for (common -= common_start_shown; common > 0 && (static_cast<unsigned char>(before[common]) & 0xC0U) == 0x80;)
    --common;
  return {"..." + describe_value(before.substr(common), longest),
          "..." + describe_value(after.substr(common), longest)};
}

}  // namespace

std::string date_and_time(Instant time) {
  const std::string text = format_time(time);
  return fmt::format("{} {} UTC", text.substr(0, 10), text.substr(11, 8));
}

std::string time_of_day(Instant time) { return format_time(time, 3).substr(11, 12); }

void print_changes(Console& console, const Changes& changes, std::size_t indent, std::size_t most, bool whole) {
  const std::string margin(indent, ' ');
  for (std::size_t index = 0; index < changes.size(); ++index) {
    if (index == most && changes.size() > most + 1)
      return console.line(margin + console.paint("and " + counted(changes.size() - most, "more field"), Style::faint));
    const FieldChange& change = changes[index];
    const auto [before, after] = cut_values(change, whole ? SIZE_MAX / 2 : longest_value);
    console.line(fmt::format("{}{}{} -> {}", margin, change.path.empty() ? "" : console.paint(change.path + ": "),
                             console.paint(before, change.before ? Style::bad : Style::faint),
                             console.paint(after, change.after ? Style::good : Style::faint)));
  }
}

void print_yaml(Console& console, const Json& value, std::size_t indent) {
  print_block(console, value, std::string(indent, ' '));
}

}  // namespace reckon
