// An AdmissionReview, put to every hook of every system. The input's own member `cluster` says what the hooks find
// when they look: {object, tally}, and the result of each kind of inquiry, by its source.
#include "actors/systems.hpp"
#include "adapters/http/admission_review.hpp"
#include "adapters/kube/salvage.hpp"
#include "events/digest.hpp"
#include "tests/fuzz/target.hpp"

namespace reckon::fuzz {
namespace {

class GivenLookup : public Lookup {
 public:
  explicit GivenLookup(Json cluster) : cluster_(std::move(cluster)) {}

  Json object(const Source&, std::string_view, std::string_view) override { return cluster_["object"]; }
  Json live_object(const Source&, std::string_view, std::string_view) override { return cluster_["object"]; }
  Json tally(const Key&) override { return cluster_["tally"]; }
  Json inquire(const Effect& inquiry) override { return cluster_[inquiry.source]; }

 private:
  Json cluster_;
};

void check_hook(std::string_view input, const Json& review, const AdmissionHook& hook) {
  GivenLookup lookup(review["cluster"]);
  const auto answer = unless_refused<JsonError>([&] { return answer_review(input, hook, lookup); });
  if (!answer) return;
  const Json response = parse_json(answer->dump())["response"];
  const Json status = response["status"];
  require(response["uid"].is_string() && response["uid"] == review.get("request.uid"), "the answer names its request");
  require(status["code"].integer() != 500, "a hook does not throw while the cluster answers");
  require(response["allowed"] == Json(status["code"].integer() == 200), "the verdict agrees with the code");
  require(response["allowed"].boolean() || !status["message"].str().empty(), "a refusal says why");
  for (const Json& cause : status.get("details.causes").items()) {
    require(!cause["field"].str().empty() && !cause["message"].str().empty(), "a cause names a field and its fault");
  }
  for (const Json& warning : response["warnings"].items()) {
    require(!has_control_character(warning.str()), "a warning can be an HTTP header");
  }
  if (response["patch"]) {
    require(response["allowed"].boolean(), "a refusal patches nothing");
    require(parse_json(base64_decode(response["patch"].str()).value_or("0")).is_array(), "a patch is a JSON patch");
  }
  require(answer_review(input, hook, lookup) == *answer, "equal requests get equal answers");
}

void check(std::string_view input) {
  const auto review = unless_refused<JsonError>(
      [&] { return read_or_salvage(input, [](std::string_view text) { return parse_json(text); }); });
  for (const System* system : all_systems()) {
    for (const AdmissionHook* hook : system->hooks) check_hook(input, review.value_or(Json()), *hook);
  }
}

const Target target("admission", check);

}  // namespace
}  // namespace reckon::fuzz
