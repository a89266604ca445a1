// What needs no socket: admission reviews, HTTP framing and metrics.
#include <fstream>
#include <set>
#include <sstream>

#include "adapters/http/admission_review.hpp"
#include "adapters/http/metrics.hpp"
#include "adapters/http/responder.hpp"
#include "tests/adapters/http/sample_hook.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

Json response_to(const Json& object) {
  BrokenLookup lookup;
  const Json review = answer_review(review_of(object), sample_hook, lookup);
  CHECK(review["apiVersion"] == "admission.k8s.io/v1");
  CHECK(review["kind"] == "AdmissionReview");
  CHECK(review.get("response.uid") == "id");
  return review["response"].with("uid", {});
}

TEST_CASE("an allowed request may carry warnings, each on one line") {
  CHECK(response_to(Json::object()) == R"({"allowed":true,"status":{"code":200}})"_json);
  CHECK(response_to(R"({"warn":"a\nb"})"_json)["warnings"] == Json::array({"a b by me on CREATE"}));
}

TEST_CASE("a patch travels as base64, and never with a refusal") {
  CHECK(response_to(R"({"patch":[{}]})"_json) ==
        R"({"allowed":true,"status":{"code":200},"patchType":"JSONPatch","patch":"W3t9XQ=="})"_json);
  CHECK(!response_to(R"({"patch":[{}],"deny":"no"})"_json)["patch"]);
}

TEST_CASE("field errors become an Invalid status with causes") {
  CHECK(response_to(R"({"metadata":{"name":"w"},"wrong":["spec.a"]})"_json) == R"({"allowed":false,"status":{
      "status":"Failure","code":422,"reason":"Invalid","message":"Widget.example.org \"w\" is invalid: spec.a: bad",
      "details":{"group":"example.org","kind":"Widget","name":"w",
                 "causes":[{"field":"spec.a","reason":"FieldValueInvalid","message":"bad"}]}}})"_json);
  CHECK_THAT(response_to(R"({"wrong":["a","b"]})"_json).get("status.message").string(), Contains("[a: bad, b: bad]"));
}

TEST_CASE("a denial has no causes, and a lookup that fails is one") {
  CHECK(response_to(R"({"deny":"no"})"_json) ==
        R"({"allowed":false,"status":{"status":"Failure","code":403,"reason":"Forbidden","message":"no"}})"_json);
  const Json failed = response_to(R"({"look":true})"_json);
  CHECK(failed["allowed"] == false);
  CHECK(failed.get("status.code") == 500);
  CHECK_THAT(failed.get("status.message").string(), Contains("out of contact"));
}

TEST_CASE("what is not a review is refused") {
  BrokenLookup lookup;
  const Json review = parse_json(review_of(Json::object()));
  CHECK_THROWS_AS(answer_review("{", sample_hook, lookup), JsonError);
  CHECK_THROWS_WITH(answer_review(review.with("apiVersion", "v0").dump(), sample_hook, lookup),
                    Contains("admission.k8s.io/v1"));
  CHECK_THROWS_WITH(answer_review(review.with("request", {}).dump(), sample_hook, lookup), Contains("request.uid"));
}

std::vector<Route> echo_routes(int& calls) {
  return {{"POST", "/echo",
           [&calls](const ServedRequest& request) {
             return Reply{200 + calls++, std::string(request.body)};
           },
           10},
          {"GET", "/broken", [](const ServedRequest&) -> Reply { throw std::runtime_error("broken"); }}};
}

TEST_CASE("a request is answered once, when its last byte has come") {
  int calls = 0;
  const std::vector<Route> routes = echo_routes(calls);
  Responder responder(routes);
  const std::string request =
      "POST /echo?timeout=10s HTTP/1.1\r\nContent-Length: 5\r\nAccept-Encoding: gzip\r\n\r\nhello";
  for (std::size_t size = 1; size < request.size(); ++size) {
    const Exchange exchange = responder.respond(request.substr(0, size));
    CHECK((exchange.answer.empty() && !exchange.last));
    CHECK((size < exchange.request_bytes && exchange.request_bytes <= request.size()));
  }
  const Exchange exchange = responder.respond(request + "POST /next");
  CHECK_THAT(exchange.answer, Catch::StartsWith("HTTP/1.1 200") && Catch::EndsWith("\r\n\r\nhello"));
  CHECK(exchange.request_bytes == request.size());
  CHECK_FALSE(exchange.last);
}

TEST_CASE("a bad request is refused without waiting for its body, and ends the connection") {
  int calls = 0;
  const std::vector<Route> routes = echo_routes(calls);
  Responder responder(routes);
  const std::vector<std::pair<std::string, std::string>> rows{
      {"nonsense", "400"},
      {"GET /other HTTP/1.1", "404"},
      {"GET /echo HTTP/1.1", "405"},
      {"POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked", "411"},
      {"POST /echo HTTP/1.1\r\nContent-Length: -1", "411"},
      {"POST /echo HTTP/1.1\r\nContent-Length: 11\r\nExpect: 100-continue", "413"},
      {"GET /broken HTTP/1.0", "500"}};
  for (const auto& row : rows) {
    const Exchange exchange = responder.respond(row.first + "\r\n\r\n");
    CHECK_THAT(exchange.answer, Catch::StartsWith("HTTP/1.1 " + row.second));
    CHECK(exchange.last);
  }
  CHECK(responder.respond(std::string(Responder::max_header_bytes, 'a')).last);
  CHECK(calls == 0);
}

void exercise(Metrics& metrics) {
  metrics.woken("WorkspaceKind");
  metrics.decided("WorkspaceKind", Telemetry::Verdict::error, 3ms, 1ms);
  metrics.decided("Workspace", Telemetry::Verdict::success, 3ms, 1ms);
  metrics.decided("Workspace", Telemetry::Verdict::success, 3ms, 1ms);
  metrics.write_sent(2ms);
  metrics.committed(true, 1ms);
  metrics.committed(false, 1ms);
  metrics.requested("GET", 200);
  metrics.requested("GET", 0);
  metrics.listed("workspaces/pods");
  metrics.update({.leading = true, .waiting_actors = 7, .journal_bytes = 4096});
  metrics.devworkspace_started("che", "basic");
  metrics.devworkspace_running("che", "basic", 25s);
  metrics.devworkspace_failed("che", "BadRequest");
  metrics.webhook_began("/check");
  metrics.webhook_ended("/check", 200, 1ms);
}

TEST_CASE("metrics count what they are told") {
  Metrics metrics("lock");
  exercise(metrics);
  const std::string text = metrics.render();
  for (const std::string line :
       {R"(controller_runtime_reconcile_total{controller="workspace",result="success"} 2)",
        R"(controller_runtime_reconcile_errors_total{controller="workspacekind"} 1)",
        R"(workqueue_adds_total{controller="workspacekind",name="workspacekind"} 1)",
        R"(rest_client_requests_total{code="<error>",method="GET"} 1)",
        R"(rest_client_requests_total{code="200",method="GET"} 1)", R"(leader_election_master_status{name="lock"} 1)",
        R"(controller_runtime_webhook_requests_in_flight{webhook="/check"} 0)",
        R"(devworkspace_started_total{routingclass="basic",source="che"} 1)",
        R"(devworkspace_started_success_total{routingclass="basic",source="che"} 1)",
        R"(devworkspace_fail_total{reason="BadRequest",source="che"} 1)",
        R"(devworkspace_startup_time_bucket{routingclass="basic",source="che",le="20"} 0)",
        R"(devworkspace_startup_time_bucket{routingclass="basic",source="che",le="30"} 1)",
        R"(reckon_lists_total{source="workspaces/pods"} 1)", "reckon_journal_sync_seconds_count 1",
        "reckon_event_to_write_seconds_sum 0.002", "reckon_mailbox_depth 7", "reckon_journal_size_bytes 4096",
        "reckon_journal_writable 1", "reckon_in_contact 0"}) {
    CHECK_THAT(text, Contains("\n" + line + "\n"));
  }
  CHECK_THAT(text, !Contains("\nprocess_resident_memory_bytes 0\n"));
}

TEST_CASE("labels that users choose make only so many series") {
  Metrics metrics;
  metrics.devworkspace_started("che", std::string(64, 'x'));
  for (int source = 0; source < 300; ++source) metrics.devworkspace_started(std::to_string(source), "basic");
  CHECK_THAT(metrics.render(), Contains(R"(started_total{routingclass="other",source="che"} 1)") &&
                                   Contains(R"(started_total{routingclass="other",source="other"} 45)"));
}

TEST_CASE("the manual lists exactly the metrics that there are, with their types") {
  Metrics metrics;
  exercise(metrics);
  std::set<std::string> served;
  std::set<std::string> documented;
  std::istringstream text(metrics.render());
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("# TYPE ")) served.insert(line.substr(7));
  }
  std::ifstream manual("docs/metrics.md");
  for (std::string line; std::getline(manual, line);) {
    for (const std::string type : {"counter", "gauge", "histogram"}) {
      const std::size_t end = line.find("` | " + type + " |");
      if (end != std::string::npos) documented.insert(line.substr(3, end - 3) + " " + type);
    }
  }
  CHECK(served == documented);
}

}  // namespace
}  // namespace reckon
