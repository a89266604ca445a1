// The writer, discovery and the Event recorder.
#include "adapters/kube/discovery.hpp"
#include "adapters/kube/event_recorder.hpp"
#include "adapters/kube/writer.hpp"
#include "tests/adapters/kube/scripted_api.hpp"

namespace reckon {
namespace {

constexpr Resource pods{"v1", "Pod", "pods"};
constexpr Resource secrets{"v1", "Secret", "secrets"};
constexpr Resource widgets{"example.org/v1", "Widget", "widgets"};

Json stored() { return R"({"metadata":{"namespace":"ns","name":"a","uid":"u","resourceVersion":"8"}})"_json; }

struct Writing {
  explicit Writing(const Resource& resource = pods) : source{.id = "test", .resource = resource, .shape = true} {}

  void perform(Verb verb, const Json& body = Json::object(), const std::string& uid = "u",
               const std::string& version = "7") {
    writer->perform(
        {.verb = verb, .target = Key(source.resource.kind, "ns", "a"), .uid = uid, .version = version, .body = body},
        source, intake, [this](Outcome outcome, std::optional<Sighting> sighting) {
          outcomes.push_back(std::move(outcome));
          seen_version = sighting ? sighting->version : "none";
        });
  }

  FakeLoop loop;
  ScriptedApi api;
  Source source;
  Intake intake{source, "key"};
  bool leading = true;
  std::unique_ptr<Writer> writer = std::make_unique<Writer>(loop, api, [this] { return leading; });
  std::vector<Outcome> outcomes;
  std::string seen_version;
};

TEST_CASE_METHOD(Writing, "each verb becomes its request, with its preconditions") {
  const auto sent = [&] { return api.last().method + " " + api.last().path + " " + api.last().body; };
  perform(Verb::create, R"({"metadata":{"name":"a"}})"_json);
  CHECK(sent() == R"(POST /api/v1/namespaces/ns/pods {"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}})");
  perform(Verb::patch, R"({"metadata":{"labels":null},"spec":null})"_json);
  CHECK(sent() ==
        R"(PATCH /api/v1/namespaces/ns/pods/a {"metadata":{"labels":null,"resourceVersion":"7"},"spec":null})");
  CHECK(api.last().content_type == "application/merge-patch+json");
  perform(Verb::patch_status, R"({"status":1})"_json);
  CHECK(sent() == R"(PATCH /api/v1/namespaces/ns/pods/a/status {"metadata":{"resourceVersion":"7"},"status":1})");
  perform(Verb::remove);
  CHECK(sent() == R"(DELETE /api/v1/namespaces/ns/pods/a {"apiVersion":"v1","kind":"DeleteOptions",)"
                  R"("preconditions":{"resourceVersion":"7","uid":"u"},"propagationPolicy":"Background"})");
  perform(Verb::remove, {}, "u", "");
  CHECK(parse_json(api.last().body)["preconditions"] == R"({"uid":"u"})"_json);
  perform(Verb::read);
  CHECK(sent() == "GET /api/v1/namespaces/ns/pods/a ");
  api.last().answer(200, stored());
  CHECK(outcomes == std::vector<Outcome>{{.verb = Verb::read, .target = Key("Pod/ns/a"), .code = 200}});
  CHECK(seen_version == "8");
  writer.reset();
  CHECK(api.open_calls() == 0);
}

TEST_CASE_METHOD(Writing, "a list yields only who is there, and an answer with no items is not an empty list") {
  perform(Verb::list);
  CHECK(api.last().method + " " + api.last().path == "GET /api/v1/namespaces/ns/pods");
  api.last().answer(200, Json::object({{"items", Json::array({stored().with("spec", "private")})}}));
  CHECK(outcomes.at(0).result == R"({"items": [{"metadata": {"name": "a", "uid": "u"}}]})"_json);
  perform(Verb::list);
  api.last().answer(200, Json::object());
  CHECK_FALSE(outcomes.at(1).ok());
}

TEST_CASE_METHOD(Writing, "a removal yields the object only if it still exists") {
  const Json terminating = stored().with_path("metadata.deletionTimestamp", "2026-01-01T00:00:00Z");
  const std::vector<std::pair<Json, std::string>> rows{
      {R"({"kind":"Status","metadata":{},"status":"Success"})"_json, "none"},
      {stored(), "none"},
      {terminating.with_path("metadata.deletionGracePeriodSeconds", 0), "none"},
      {terminating.with_path("metadata.deletionGracePeriodSeconds", 30), "8"},
      {terminating.with_path("metadata.finalizers", Json::array({"x"})), "8"}};
  for (const auto& row : rows) {
    perform(Verb::remove);
    api.last().answer(200, row.first);
    CHECK(outcomes.back().ok());
    CHECK(seen_version == row.second);
  }
}

TEST_CASE_METHOD(Writing, "a failure gets the reason that tells what to do, and is not sent again") {
  struct Row {
    ApiResponse response;
    int code;
    std::string reason;
  };
  const auto failure = [](int code, const char* reason, const char* message, const Json& details = {}) {
    return ApiResponse{code, status_json(code, reason, message, details).dump()};
  };
  const std::vector<Row> rows{
      {failure(409, "Conflict", "modified"), 409, "Conflict"},
      {failure(404, "NotFound", "not found", R"({"name":"a","kind":"pods"})"_json), 404, "NotFound"},
      {failure(404, "NotFound", "no such resource", Json::object()), 404, "NotServed"},
      {{404, "404 page not found"}, 404, "NotServed"},
      {failure(403, "Forbidden", "", R"({"causes":[{"reason":"NamespaceTerminating"}]})"_json), 403,
       "NamespaceTerminating"},
      {failure(429, "", R"(admission webhook "w" denied the request: no)"), 429, "Denied"},
      {failure(500, "InternalError", "failed calling webhook"), 500, "InternalError"},
      {{0, "", "timed out"}, Outcome::unknown, ""},
      {{200, "{", "connection reset"}, Outcome::unknown, ""},
      {{200, "<html>"}, Outcome::unknown, ""}};
  for (const Row& row : rows) {
    perform(Verb::remove);
    api.last().end(row.response);
    CHECK(outcomes.back().code == row.code);
    CHECK(outcomes.back().reason == row.reason);
    CHECK(seen_version == "none");
  }
  loop.advance(1h);
  CHECK(api.calls.size() == rows.size());
}

TEST_CASE("a denial that quotes a Secret is known as one, without its text") {
  Writing writing(secrets);
  writing.perform(Verb::create);
  writing.api.last().answer(400, status_json(400, "", R"(admission webhook "w" denied the request: hunter2)"));
  CHECK(writing.outcomes.at(0).reason == "Denied");
  CHECK_THAT(writing.outcomes.at(0).message, !Contains("hunter2"));
}

TEST_CASE_METHOD(Writing, "a server that asks for patience gets no request until the time is up") {
  const auto [code, retry_after] = GENERATE(std::pair(429, 3s), std::pair(503, 3s), std::pair(429, 0s));
  perform(Verb::patch);
  perform(Verb::patch);
  api.calls[0].end({code, "busy", "", retry_after});
  api.calls[1].end({429, "busy"});
  perform(Verb::read);
  const Duration waited = api.await_call(loop);
  CHECK((waited >= std::max<Duration>(retry_after, 100ms) && waited <= retry_after + 200ms));
  CHECK(api.last().method == "GET");
  CHECK(outcomes.at(0).retry_after == retry_after);
}

TEST_CASE_METHOD(Writing, "requests beyond the limit wait in order, and a write is checked when its turn comes") {
  for (int i = 0; i < 34; ++i) perform(Verb::create, Json::object({{"n", i}}));
  perform(Verb::read);
  REQUIRE(api.calls.size() == Writer::max_in_flight);
  api.calls[5].answer(201, stored());
  CHECK(parse_json(api.last().body)["n"] == 32);
  leading = false;
  api.calls[0].answer(201, stored());
  CHECK(api.last().method == "GET");
  CHECK(outcomes.size() == 2);
  loop.advance();
  CHECK(outcomes.at(2).code == Outcome::stale);
}

TEST_CASE("discovery asks once for each group version, and again only about what is not served") {
  using State = Availability::State;
  FakeLoop loop;
  ScriptedApi api;
  std::vector<std::vector<Availability>> reports;
  const Discovery discovery(loop, api, {pods, secrets, widgets},
                            [&](const auto& report) { reports.push_back(report); });
  loop.advance();
  REQUIRE(api.calls.size() == 2);
  api.calls[0].answer(200, R"({"resources":[{"name":"pods"},{"name":"secrets"}]})"_json);
  CHECK(reports.empty());
  const std::vector<std::pair<ApiResponse, State>> rounds{
      {{404}, State::absent},
      {{503, "busy"}, State::unknown},
      {{200, R"({"resources":[{"name":"widgets/status"}]})"}, State::absent},
      {{200, "<html>"}, State::unknown},
      {{401}, State::refused},
      {{403}, State::unknown}};
  for (const auto& round : rounds) {
    CHECK(api.last().path == "/apis/example.org/v1");
    api.last().end(round.first);
    CHECK(reports.back()[1].state == State::served);
    CHECK(reports.back()[2].state == round.second);
    CHECK(reports.back()[2].message.empty() == (round.second == State::absent));
    CHECK(api.await_call(loop) >= 2s);
  }
  for (int i = 0; i < 9; ++i) {
    api.last().end({0, "", "timed out"});
    CHECK(api.await_call(loop) <= 10s);
  }
  CHECK(reports.size() == rounds.size());
  api.last().answer(200, R"({"resources":[{"name":"widgets"}]})"_json);
  CHECK(reports.back()[2].state == State::served);
  loop.advance(1h);
  CHECK(api.open_calls() == 0);
}

TEST_CASE("the cluster's identity is told apart from each reason for having none") {
  using State = ClusterIdentity::State;
  ScriptedApi api;
  const auto identity = [&](const ApiResponse& response) {
    ClusterIdentity result;
    cluster_identity(api, [&](ClusterIdentity found) { result = std::move(found); });
    api.last().end(response);
    return result;
  };
  CHECK(identity({200, stored().dump()}).state == State::ok);
  CHECK(identity({200, stored().dump()}).uid == "u");
  CHECK(identity({401}).state == State::refused);
  CHECK(identity({403}).state == State::forbidden);
  CHECK(identity({200, "{}"}).state == State::unreachable);
  CHECK_THAT(identity({0, "", "connection refused"}).message,
             Contains("kube-system") && Contains("connection refused"));
}

struct Recording {
  // Returns how many of `count` different notices, each about `name_of(i)`, became Events.
  std::size_t publish(int count, const std::function<std::string(int)>& name_of) {
    const std::size_t before = api.calls.size();
    for (int i = 0; i < count; ++i) {
      recorder.record(widgets, stored().with_path("metadata.name", name_of(i)),
                      {false, "Reason", std::to_string(++said)});
      if (api.last().open) api.last().end({500});
    }
    return api.calls.size() - before;
  }

  FakeLoop loop;
  ScriptedApi api;
  EventRecorder recorder{loop, api, "host"};
  int said = 0;
};

TEST_CASE_METHOD(Recording, "an Event is valid whatever its object is called and its notice says") {
  std::string message = "x";
  while (message.size() < 2000) message += "é";
  const Json object = Json::object({{"metadata", Json::object({{"name", ":System.a:" + std::string(240, '-')}})}});
  recorder.record(widgets, object, {true, "Broken", message});
  CHECK(api.last().path == "/apis/events.k8s.io/v1/namespaces/default/events");
  const Json event = parse_json(api.last().body);
  CHECK_THAT(event.get("metadata.name").string(), Catch::Matches(R"(ystem-a\.[0-9a-f]{16})"));
  CHECK(event["note"] == message.substr(0, 1023));
  CHECK(event["type"] == "Warning");
  CHECK(event["eventTime"] == "2027-01-15T08:00:00.000000Z");
  CHECK(event.get("regarding.name") == object.get("metadata.name"));
  api.last().end({201});
  recorder.record(widgets, object, {true, "Broken", message});
  CHECK(api.calls.size() == 1);
}

TEST_CASE_METHOD(Recording, "Events are limited for each object and overall") {
  const auto one = [](int) { return std::string("a"); };
  const auto many = [](int i) { return std::to_string(i); };
  CHECK(publish(40, one) == 25);
  loop.advance(5min);
  CHECK(publish(40, one) == 1);
  loop.advance(1min);
  CHECK(publish(300, many) == 100);
  loop.advance(1s);
  CHECK(publish(300, many) == 5);
}

}  // namespace
}  // namespace reckon
