#include "adapters/cli/run_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "actors/common/setting_syntax.hpp"
#include "actors/systems.hpp"
#include "adapters/kube/log.hpp"
#include "events/label_syntax.hpp"
#include "events/quantity.hpp"
#include "events/text.hpp"

namespace reckon {
namespace {

[[noreturn]] void refuse(std::string_view origin, std::string_view value, std::string_view expected) {
  throw UsageError(fmt::format("{}: {} is not {}", origin, Json(value).dump(), expected));
}

std::string one_of(const std::vector<std::string_view>& choices) {
  std::string text;
  for (const std::string_view choice : choices) text += fmt::format("{}{}", text.empty() ? "one of " : ", ", choice);
  return text;
}

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

Json typed(const Setting& setting, std::string_view origin, std::string_view value) {
  if (setting.fallback.type() == Json::Type::boolean) {
    const std::string word = text::lowered(value);
    if (word == "true" || word == "t" || word == "1") return true;
    if (word == "false" || word == "f" || word == "0") return false;
    refuse(origin, value, "true or false");
  }
  if (setting.fallback.type() == Json::Type::integer) {
    if (const auto number = whole_number(value)) return *number;
    refuse(origin, value, "a whole number");
  }
  const auto& choices = setting.choices;
  if (!choices.empty() && std::find(choices.begin(), choices.end(), value) == choices.end())
    refuse(origin, value, one_of(choices));
  if (const std::string_view expected = unmet_syntax(setting.name, value); !expected.empty())
    refuse(origin, value, expected);
  return value;
}

}  // namespace

Json resolve_setting(const Setting& setting, const RunOptions& options, const Environment& environment) {
  if (const auto given = options.settings.find(setting.name); given != options.settings.end()) {
    return typed(setting, fmt::format("--{}", setting.name), given->second);
  }
  const char* variable = setting.environment.empty() ? nullptr : environment(std::string(setting.environment).c_str());
  return variable != nullptr && *variable != '\0' ? typed(setting, setting.environment, variable) : setting.fallback;
}

std::vector<const Setting*> all_settings() {
  std::vector<const Setting*> settings;
  for (const System* system : all_systems()) {
    for (const Setting& setting : system->settings) {
      const auto same = [&](const Setting* other) { return other->name == setting.name; };
      if (std::none_of(settings.begin(), settings.end(), same)) settings.push_back(&setting);
    }
  }
  return settings;
}

Json resolve_settings(const RunOptions& options, const Environment& environment) {
  Members settings;
  for (const Setting* setting : all_settings())
    settings.emplace(setting->name, resolve_setting(*setting, options, environment));
  return settings;
}

Json assigned_settings(const std::vector<std::string>& assignments) {
  const std::vector<const Setting*> known = all_settings();
  std::vector<std::string_view> names;
  names.reserve(known.size());
  for (const Setting* setting : known) names.push_back(setting->name);
  Members settings;
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) refuse("--set", assignment, "SETTING=VALUE");
    const std::string name = assignment.substr(0, equals);
    const auto found = std::find_if(known.begin(), known.end(), [&](const Setting* setting) {
      return setting->name == name || (!name.empty() && setting->environment == name);
    });
    if (found == known.end()) refuse("--set", name, one_of(names));
    settings[std::string((*found)->name)] = typed(**found, "--set " + name, assignment.substr(equals + 1));
  }
  return settings;
}

std::vector<const System*> chosen_systems(const RunOptions& options) {
  std::vector<const System*> systems = all_systems();
  std::vector<std::string_view> names;
  names.reserve(systems.size());
  for (const System* system : systems) names.push_back(system->name);
  const auto& chosen = options.controllers;
  for (const std::string& name : chosen) {
    if (std::find(names.begin(), names.end(), name) == names.end()) refuse("--controllers", name, one_of(names));
  }
  std::erase_if(systems, [&](const System* system) {
    return !chosen.empty() && std::find(chosen.begin(), chosen.end(), system->name) == chosen.end();
  });
  return systems;
}

std::vector<std::string> chosen_namespaces(const RunOptions& options) {
  std::vector<std::string> names = options.namespaces;
  for (const std::string& name : names) {
    if (!is_dns_label(name)) refuse("--namespace", name, "the name of a namespace");
  }
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

Duration duration_flag(std::string_view flag, std::string_view text) {
  const auto duration = parse_duration(text);
  if (!duration || *duration <= 0s) refuse(flag, text, "a positive duration such as 90s, 12h or 7d");
  return *duration;
}

std::uint64_t size_flag(std::string_view flag, std::string_view text, std::uint64_t least) {
  constexpr double most = 1e18;
  const auto size = Quantity::parse(text);
  if (!size || size->value() < static_cast<double>(least) || size->value() > most) {
    refuse(flag, text, fmt::format("a size of at least {}Mi, such as 512Mi or 2Gi", least >> 20U));
  }
  return static_cast<std::uint64_t>(size->value());
}

// Also takes zap's words: a number is a degree of debugging, and `console` is text.
std::uint64_t count_flag(std::string_view flag, std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t count = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || stop != text.end() || count < least || count > most)
    throw UsageError(fmt::format("{} must be a whole number from {} to {}, not '{}'", flag, least, most, text));
  return count;
}

void configure_log(const RunOptions& options) {
  static const std::map<std::string, log::Level> levels{{"debug", log::Level::debug},
                                                        {"info", log::Level::info},
                                                        {"warning", log::Level::warning},
                                                        {"error", log::Level::error},
                                                        {"panic", log::Level::error}};
  const auto level = levels.find(whole_number(options.log_level) > 0 ? "debug" : text::lowered(options.log_level));
  if (level == levels.end()) refuse("--log-level", options.log_level, "one of debug, info, warning, error");
  const std::string& format = options.log_format;
  if (format != "text" && format != "console" && format != "json") refuse("--log-format", format, "text or json");
  log::configure(level->second, format == "json" ? log::Format::json : log::Format::text);
}

}  // namespace reckon
