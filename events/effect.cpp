#include "events/effect.hpp"

#include <algorithm>
#include <array>

namespace reckon {
namespace {

constexpr std::array<std::string_view, 8> verb_names{"create", "patch", "patch-status", "delete",
                                                     "read",   "fetch", "exec",         "list"};

Verb decode_verb(const Json& name) {
  const auto* found = std::find(verb_names.begin(), verb_names.end(), name.str());
  if (found == verb_names.end()) throw JsonError("unknown verb " + name.dump());
  return static_cast<Verb>(found - verb_names.begin());
}

Json optional_text(std::string_view text) { return text.empty() ? Json() : Json(text); }

}  // namespace

std::string_view name_of(Verb verb) { return verb_names.at(static_cast<std::size_t>(verb)); }

Json encode(const Effect& effect) {
  return Json::object({{"slot", effect.slot},
                       {"verb", name_of(effect.verb)},
                       {"source", optional_text(effect.source)},
                       {"target", optional_text(effect.target.text())},
                       {"uid", optional_text(effect.uid)},
                       {"version", optional_text(effect.version)},
                       {"body", effect.body}});
}

Json encode(const Outcome& outcome) {
  return Json::object({{"verb", name_of(outcome.verb)},
                       {"target", optional_text(outcome.target.text())},
                       {"code", outcome.code},
                       {"reason", optional_text(outcome.reason)},
                       {"message", optional_text(outcome.message)},
                       {"retryAfter", outcome.retry_after > 0s ? Json(outcome.retry_after.count()) : Json()},
                       {"result", outcome.result}});
}

Effect decode_effect(const Json& encoded) {
  return {.slot = encoded["slot"].string(),
          .verb = decode_verb(encoded["verb"]),
          .source = encoded["source"].string(),
          .target = Key(encoded["target"].str()),
          .uid = encoded["uid"].string(),
          .version = encoded["version"].string(),
          .body = encoded["body"]};
}

Outcome decode_outcome(const Json& encoded) {
  return {.verb = decode_verb(encoded["verb"]),
          .target = Key(encoded["target"].str()),
          .code = static_cast<int>(encoded["code"].integer()),
          .reason = encoded["reason"].string(),
          .message = encoded["message"].string(),
          .retry_after = Duration(encoded["retryAfter"].integer()),
          .result = encoded["result"]};
}

}  // namespace reckon
