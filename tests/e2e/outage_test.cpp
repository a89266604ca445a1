// The API server, or the way to it, fails. Each time reckon converges by itself.
#include <algorithm>

#include "tests/e2e/rig/relay.hpp"
#include "tests/e2e/steps.hpp"

namespace reckon::rig {
namespace {

// Priority and fairness then serves one of reckon's requests at a time, and answers 429 to the rest.
constexpr const char* throttle_text = R"(
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: throttled}
spec:
  type: Limited
  limited: {nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: {type: Reject}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: throttled}
spec:
  matchingPrecedence: 100
  priorityLevelConfiguration: {name: throttled}
  rules:
    - subjects: [{kind: User, user: {name: reckon}}]
      resourceRules: [{verbs: ["*"], apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true}]
)";

bool has_record(const Items& records, std::string_view type, std::string_view field, std::string_view value) {
  return std::any_of(records.begin(), records.end(),
                     [&](const Json& record) { return record["type"] == type && record[field] == value; });
}

void check_survives_black_hole(Sandbox& box, const Arguments& flags) {
  Relay relay(box.plane.port());
  Operator reckon(box.plane, {.flags = flags, .kubeconfig = box.plane.kubeconfig("reckon", relay.port())});
  add_workspaces(box, 1);
  box.await_state("w0", "Running");

  relay.black_hole();
  const auto began = std::chrono::steady_clock::now();
  const auto seconds = [&] { return (std::chrono::steady_clock::now() - began) / 1s; };
  set_image(box, "w0", "two");
  await_unready(reckon);
  const auto noticed = seconds();
  relay.restore();
  await_running(box, "w0", image_two);
  reckon.await_ready();
  fmt::print("a black hole was noticed after {} s, and overcome after {} s\n", noticed, seconds());
  check_one_child_each(box);
  check_replays(reckon);
}

}  // namespace

TEST_CASE("reckon is not ready while the API server is away, and carries on when it returns", "[outage]") {
  Sandbox box;
  Operator reckon(box.plane);
  add_workspaces(box, 10);
  box.plane.kill_api_server();
  await_unready(reckon);
  CHECK(metric(reckon, "reckon_in_contact") == 0);

  box.plane.start_api_server();
  set_image(box, "w0", "two");
  reckon.await_ready();
  await_running(box, "w0", image_two);
  settle(box, reckon, 10);
  check_one_child_each(box);
  check_replays(reckon);
}

TEST_CASE("what was deleted in a gap that etcd has compacted is noticed", "[outage]") {
  Sandbox box;
  Operator reckon(box.plane, {.flags = {"--log-level=debug"}});
  add_workspaces(box, 3);
  const std::int64_t before = settle(box, reckon, 3);
  reckon.kill();
  const Json service = box.children("Service", "w1").at(0);
  box.client.remove(key_of(service));
  box.client.remove(box.key("Workspace", "w2"));
  box.plane.compact();

  const ControlPlane::Mark mark = box.plane.mark();
  reckon.start();
  eventually("the Service is back", [&] { return box.children("Service", "w1").size() == 1; });
  settle(box, reckon, 2);
  CHECK_THAT(reckon.log(), Contains("the saved version has expired"));
  const Items records = reckon.journal(before);
  for (const char* source : {"workspaces", "workspaces/services"})
    CHECK(has_record(records, "listed", "topic", source));
  for (const Key& gone : {box.key("Workspace", "w2"), key_of(service)}) {
    CHECK(has_record(records, "deletion", "object", gone.text()));
  }
  CHECK_FALSE(has_record(records, "observation", "object", box.key("Workspace", "w0").text()));
  CHECK_THAT(describe(box.plane.writes(mark)), !Contains("w0") && !Contains("w2"));
  check_replays(reckon);
}

TEST_CASE("a leader whose connections fall into a black hole makes new ones", "[outage]") {
  Sandbox box;
  check_survives_black_hole(box, lease_flags(box, "4s", "3s", "500ms"));
}

// With no Lease to renew, it takes longer to notice.
TEST_CASE("time to notice a black hole at rest", "[.measure]") {
  Sandbox box;
  check_survives_black_hole(box, {});
}

TEST_CASE("a storm of 429s delays Workspaces, and neither fails nor doubles any", "[outage]") {
  constexpr std::size_t count = 30;
  Sandbox box;
  add_workspaces(box, count);
  std::optional<Temporary> throttle(std::in_place, box.client, from_yaml(throttle_text));
  eventually("the throttle is in force", [&] {
    return box.client.get(Key("FlowSchema/throttled")).get("status.conditions").find("type", "Dangling")["status"] ==
           "False";
  });

  const ControlPlane::Mark mark = box.plane.mark();
  Operator reckon(box.plane, {.await_ready = false});
  eventually("many writes were refused", [&] {
    const std::vector<Request> writes = box.plane.writes(mark);
    return std::count_if(writes.begin(), writes.end(), [](const Request& write) { return write.code == 429; }) >= 30;
  });
  throttle.reset();
  settle(box, reckon, count);
  reckon.await_ready();
  check_one_child_each(box);
  CHECK_THAT(describe(box.plane.writes(mark)), !Contains("create events"));
  check_replays(reckon);
}

}  // namespace reckon::rig
