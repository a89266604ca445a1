#pragma once

#include "actors/common/admission.hpp"

namespace reckon {

struct BrokenLookup : Lookup {
  Json object(const Source& /*source*/, std::string_view /*ns*/, std::string_view /*name*/) override { return {}; }
  Json live_object(const Source& /*source*/, std::string_view /*ns*/, std::string_view /*name*/) override { return {}; }
  Json tally(const Key& /*actor*/) override { throw std::runtime_error("out of contact"); }
  Json inquire(const Effect& /*inquiry*/) override { return {}; }
};

// Does what the object asks: {look, deny, warn, wrong: [field], patch}.
inline Verdict obey(const AdmissionRequest& request, Lookup& lookup) {
  if (request.object["look"]) lookup.tally({});
  Verdict verdict{.denial = request.object["deny"].string(), .patch = request.object["patch"].to_items()};
  for (const Json& field : request.object["wrong"].items())
    verdict.errors.push_back({field.string(), "FieldValueInvalid", "bad"});
  if (const Json warning = request.object["warn"]) {
    verdict.warnings = {warning.string() + " by " + request.user["username"].string() + " on " + request.operation};
  }
  return verdict;
}

inline constexpr AdmissionHook sample_hook{"/check", obey};

inline std::string review_of(const Json& object) {
  return parse_json(R"({"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"id",
      "kind":{"group":"example.org","kind":"Widget"},"operation":"CREATE","userInfo":{"username":"me"}}})")
      .with_path("request.object", object)
      .dump();
}

}  // namespace reckon
