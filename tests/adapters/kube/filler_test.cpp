// Effects whose values the writer fetches from Secrets.
#include "adapters/kube/writer.hpp"
#include "events/digest.hpp"
#include "events/filling.hpp"
#include "tests/adapters/kube/scripted_api.hpp"

namespace reckon {
namespace {

Json holding(std::string_view name, std::string_view value) {
  return Json::object({{"metadata", Json::object({{"namespace", "ns"}, {"name", name}, {"resourceVersion", "8"}})},
                       {"data", Json::object({{"token", value}})}});
}

struct Filling {
  void perform(Verb verb) {
    const Json recipe = Json::array({text_part("a "), secret_part(intake.object(original.dump()).body, "token")});
    writer.perform({.verb = verb,
                    .source = std::string(source.id),
                    .target = Key(source.resource.kind, "ns", "copy"),
                    .body = Json().with_path("data.token", recipe)},
                   source, intake, [this](Outcome result, const std::optional<Sighting>& sighting) {
                     outcome = std::move(result);
                     seen = sighting ? sighting->body : Json();
                   });
  }

  FakeLoop loop;
  ScriptedApi api;
  Source source{.id = "filled/test", .resource = {"v1", "ConfigMap", "configmaps"}, .shape = true};
  Intake intake{source, "key"};
  Writer writer{loop, api, [] { return true; }};
  Json original = holding("original", base64_encode("swordfish"));
  Outcome outcome;
  Json seen;
};

TEST_CASE_METHOD(Filling, "a recipe is filled from a live read, and the answer comes back redacted") {
  const bool is_secret = GENERATE(false, true);
  if (is_secret) source.resource = {"v1", "Secret", "secrets"};
  const std::string value = is_secret ? base64_encode("a swordfish") : "a swordfish";
  perform(Verb::create);
  CHECK(api.last().path == "/api/v1/namespaces/ns/secrets/original");
  api.last().answer(200, original);
  CHECK(parse_json(api.last().body).get("data.token") == value);
  api.last().answer(201, holding("copy", value));
  CHECK(outcome == Outcome{.verb = Verb::create, .target = Key(source.resource.kind, "ns", "copy"), .code = 201});
  CHECK(seen.get("data.token") == hmac_sha256_hex("key", value));
}

TEST_CASE_METHOD(Filling, "a read with a recipe sends no value, and gives the digests that are right") {
  perform(Verb::read);
  api.last().answer(200, original);
  CHECK(api.last().method + api.last().body == "GET");
  api.last().answer(200, holding("copy", "a swordfish"));
  CHECK(outcome.result == Json::object({{"data", seen["data"]}}));
}

TEST_CASE_METHOD(Filling, "nothing is sent if a Secret has changed, has gone or may not be read") {
  const auto [code, body, expected] =
      GENERATE(table<int, Json, int>({{200, holding("original", "bmV3"), 409},
                                      {404, status_json(404, "NotFound", "", R"({"name": "original"})"_json), 409},
                                      {403, status_json(403, "Forbidden"), 403}}));
  perform(Verb::patch);
  api.last().answer(code, body);
  CHECK(api.calls.size() == 1);
  CHECK(outcome.code == expected);
  CHECK(outcome.target == Key("ConfigMap/ns/copy"));
  CHECK(!outcome.result);
}

TEST_CASE_METHOD(Filling, "a refusal of a filled object is not quoted") {
  perform(Verb::patch);
  api.last().answer(200, original);
  api.last().answer(422, status_json(422, "Invalid", "a swordfish is not allowed"));
  CHECK_THAT(outcome.message, Contains("422") && !Contains("swordfish"));
}

TEST_CASE_METHOD(Filling, "an object of any other source fetches no Secret, whatever it holds") {
  source.id = "test";
  perform(Verb::create);
  CHECK(api.calls.size() == 1);
  CHECK(api.last().method == "POST");
}

}  // namespace
}  // namespace reckon
