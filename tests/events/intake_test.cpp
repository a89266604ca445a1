#include "events/intake.hpp"

#include "events/merge_patch.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

const Source secrets{.id = "secrets", .resource = {"v1", "Secret", "secrets"}, .shape = true};
const Source parts{.id = "parts",
                   .resource = {"toy/v1", "Part", "parts"},
                   .label = "ours=yes",
                   .shape = R"({"metadata": {"annotations": true}, "spec": true})"_json,
                   .children = true};

// The object as it comes in an answer, from a watch and in a list.
std::vector<Sighting> by_every_door(const Intake& intake, const Json& object) {
  const Json page =
      R"({"metadata": {"resourceVersion": "9"}})"_json.with("items", Json::array({object.with("kind", {})}));
  std::vector<Sighting> sightings{intake.object(object.dump()), intake.page(page.dump()).items.at(0)};
  for (const char* type : {"ADDED", "MODIFIED", "DELETED"})
    sightings.push_back(intake.event(Json::object({{"type", type}, {"object", object}}).dump()).sighting);
  return sightings;
}

TEST_CASE("no Secret value passes in an object, and its digests follow the value and the key") {
  const Json plain = R"({"kind": "Secret", "metadata": {"name": "s", "annotations": {"mount": "/etc"}},
                         "data": {"password": "aHVudGVyMg=="}, "stringData": {"token": "hunter2"}})"_json;
  const Json copies = Json::object({{"kubectl.kubernetes.io/last-applied-configuration", plain.dump()},
                                    {"another.tool/original", plain.dump()},
                                    {"openshift.io/token-secret.value", "hunter2"}});
  const Json secret = apply_merge_patch(plain, Json().with_path("metadata.annotations", copies));
  const Intake intake(secrets, "key");
  for (const Sighting& sighting : by_every_door(intake, secret)) {
    CHECK_THAT(sighting.body.dump(), !Contains("aHVudGVyMg") && !Contains("hunter2"));
    CHECK(sighting.body.get("metadata.annotations") == R"({"mount": "/etc"})"_json);
  }
  const Json digest = intake.object(secret.dump()).body.get("data.password");
  CHECK(digest.str().size() == 64);
  CHECK(digest != intake.object(secret.with_path("data.password", "eA==").dump()).body.get("data.password"));
  CHECK(digest != Intake(secrets, "other").object(secret.dump()).body.get("data.password"));
}

TEST_CASE("no Secret value passes in an error") {
  const Intake intake(secrets, "key");
  const Json status = R"({"kind": "Status", "code": 422, "reason": "Invalid", "message": "bad: hunter2"})"_json;
  for (const Status& read : {intake.status(422, status.dump()), intake.status(422, "a proxy saw hunter2"),
                             intake.event(Json::object({{"type", "ERROR"}, {"object", status}}).dump()).status}) {
    CHECK(read.code == 422);
    CHECK_THAT(read.message, !Contains("hunter2"));
  }
  CHECK_THROWS_WITH(intake.object(R"({"data": {"password": "hunter2")"), !Contains("hunter2"));
}

TEST_CASE("an object has the same body by every door, and keeps managedFields only while it has no stamp") {
  const bool stamped = GENERATE(false, true);
  const Json object = R"({"kind": "Part", "spec": {"a": 1}, "status": {"b": 2}, "metadata": {
      "name": "p", "namespace": "ns", "resourceVersion": "7", "labels": {"ours": "yes"}, "managedFields": [
        {"manager": "first", "time": "2024-01-01T00:00:00Z", "fieldsV1": {"f:spec": {}}},
        {"manager": "last", "time": "2024-01-02T00:00:00Z", "subresource": "status", "fieldsV1": {}}]}})"_json;
  const Json stamp = Json::object({{stamp_annotation, stamped ? Json("{}") : Json()}});
  const auto sightings = by_every_door(Intake(parts, ""), object.with_path("metadata.annotations", stamp));
  for (const Sighting& sighting : sightings) {
    CHECK(sighting.body == sightings[0].body);
    CHECK(sighting.key.text() == "Part/ns/p");
    CHECK(sighting.version == "7");
    CHECK(sighting.selected);
    CHECK(sighting.writer["manager"] == "last");
  }
  CHECK_FALSE(sightings[0].body["status"]);
  CHECK(sightings[0].body.get("metadata.managedFields").size() == (stamped ? 0 : 1));
}

TEST_CASE("the writer comes with the others of the same second, and with the last to edit") {
  const Json object = R"({"metadata": {"name": "p", "managedFields": [
      {"manager": "oldest", "time": "2024-01-01T00:00:00Z"},
      {"manager": "editor", "time": "2024-01-02T00:00:00Z", "fieldsV1": {"f:spec": {}}},
      {"manager": "kubelet", "time": "2024-01-03T00:00:00Z", "subresource": "status"},
      {"manager": "reckon", "time": "2024-01-03T00:00:00Z", "subresource": "status"}]}})"_json;
  CHECK(Intake(parts, "").object(object.dump()).writer ==
        R"({"manager": "reckon", "time": "2024-01-03T00:00:00Z", "subresource": "status", "others": [
            {"manager": "editor", "time": "2024-01-02T00:00:00Z"},
            {"manager": "kubelet", "time": "2024-01-03T00:00:00Z", "subresource": "status"}]})"_json);
}

TEST_CASE("the intake notes a missing label, bounds a message, and refuses what is malformed") {
  const Intake intake(parts, "");
  CHECK_FALSE(intake.object(R"({"metadata": {"name": "p", "labels": {"ours": "no"}}})").selected);
  CHECK(intake.status(502, std::string(10'000, 'x')).message.size() == Intake::max_message_bytes);
  CHECK_THROWS_WITH(intake.object("{}"), Contains("no name"));
  CHECK_THROWS_WITH(intake.page(R"({"items": []})"), Contains("resourceVersion"));
  CHECK_THROWS_WITH(intake.event(R"({"type": "ODD"})"), Contains("type"));
}

}  // namespace
}  // namespace reckon
