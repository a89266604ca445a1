#include "actors/workflow/reference_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "events/object.hpp"
#include "events/text.hpp"

namespace reckon::workflow {
namespace {

std::vector<Pattern> patterns_in(const Json& settings, std::string_view setting) {
  std::vector<Pattern> patterns;
  for (const std::string& rule : text::split(settings[setting].str(), '|')) {
    try {
      patterns.emplace_back(parse_json(rule));
    } catch (const std::exception& error) {
      throw std::invalid_argument(
          fmt::format("--{}: rule {} is no Quamina pattern: {}", setting, patterns.size() + 1, error.what()));
    }
  }
  return patterns;
}

// The rules see a reference as written and as it is read, so that "Secrets" does not slip past "secrets".
Match best_match(const std::vector<Pattern>& patterns, const Json& source, const Json& reference) {
  Match best = Match::no;
  for (const Json& spelling : {reference, as_read(reference)}) {
    const Json event = Json::object({{"source", source}, {"reference", spelling}});
    for (const Pattern& pattern : patterns) best = std::max(best, pattern.match(event));
  }
  return best;
}

}  // namespace

ReferenceRules::ReferenceRules(const Json& settings)
    : allowed_(patterns_in(settings, allow_setting)), denied_(patterns_in(settings, deny_setting)) {}

bool ReferenceRules::may_allow(const Json& source, const Json& reference) const {
  return best_match(allowed_, source, reference) != Match::no ||
         (!denied_.empty() && best_match(denied_, source, reference) != Match::yes);
}

bool ReferenceRules::allow(const Json& hardware, const Json& reference) const {
  Members fields = reference.to_members();
  std::erase_if(fields, [](const auto& field) { return field.second.str().empty(); });
  return may_allow(Json::object({{"name", object_name(hardware)}, {"namespace", object_namespace(hardware)}}), fields);
}

bool ReferenceRules::may_allow_secrets() const {
  const Json any_object = Json::object({{"name", Pattern::any_text}, {"namespace", Pattern::any_text}});
  const Json secret = any_object.with("version", "v1");
  return may_allow(any_object, secret.with("resource", "secrets")) ||
         may_allow(any_object, secret.with("resource", "Secrets"));
}

Json as_read(const Json& reference) {
  const auto lowered = [&](std::string_view key) { return Json(text::lowered(reference[key].str())).unless_empty(); };
  return reference.with("group", lowered("group")).with("resource", lowered("resource"));
}

}  // namespace reckon::workflow
