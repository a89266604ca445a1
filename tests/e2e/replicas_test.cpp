// Several operators on one cluster: replicas that share a Lease, and deployments that split the namespaces.
#include <thread>

#include "tests/e2e/steps.hpp"

namespace reckon::rig {
namespace {

Json holder(Sandbox& box) { return box.client.get(box.key("Lease", "reckon")).get("spec.holderIdentity"); }

// Two replicas, with three Workspaces at rest.
struct Pair {
  Pair(const char* lease, const char* renew_deadline, const char* retry_period)
      : options{.flags = lease_flags(box, lease, renew_deadline, retry_period)} {
    add_workspaces(box, 3);
    settle(box, leader, 3);
  }

  Sandbox box;
  OperatorOptions options;
  Operator first{box.plane, options};
  Operator second{box.plane, options};
  Operator& leader = first_leads() ? first : second;
  Operator& standby = &leader == &first ? second : first;

 private:
  bool first_leads() const {
    const auto leads = [](const Operator& one) { return metric(one, "leader_election_master_status") == 1; };
    eventually("one leads", [&] { return leads(first) || leads(second); });
    return leads(first);
  }
};

// Where the decisions of a journal sent their writes. Kinds count as "".
std::set<std::string> namespaces_written(const Operator& reckon) {
  std::set<std::string> namespaces;
  for (const Json& record : reckon.journal()) {
    if (record["type"] != "decision") continue;
    for (const Json& effect : record.get("body.made.effects").items()) {
      namespaces.emplace(Key(effect["target"].str()).ns());
    }
  }
  return namespaces;
}

}  // namespace

TEST_CASE("the standby finishes what a killed leader began, and makes no child twice", "[replicas]") {
  Pair pair("4s", "3s", "500ms");
  Sandbox& box = pair.box;
  set_image(box, "w0", "two");
  for (int index = 0; index < 10; ++index) box.client.create(box.workspace(fmt::format("late{}", index)));
  pair.leader.kill();
  box.client.create(box.workspace("orphan"));
  await_running(box, "w0", image_two);
  settle(box, pair.standby, 14);
  check_one_child_each(box);

  const ControlPlane::Mark mark = box.plane.mark();
  pair.leader.start();
  pair.leader.await_rest(1s);
  check_no_writes(box.plane, mark);
  check_replays(pair.leader);
  check_replays(pair.standby);
}

TEST_CASE("a leader that is thawed after its Lease has passed on writes nothing", "[replicas]") {
  Pair pair("4s", "3s", "500ms");
  Sandbox& box = pair.box;
  pair.leader.freeze();
  // These wait in its sockets, and are out of date when it reads them.
  set_image(box, "w0", "two");
  box.client.create(box.workspace("late"));
  await_running(box, "w0", image_two);
  set_image(box, "w0", "one");
  set_image(box, "w1", "two");
  await_running(box, "w0", image_one);
  await_running(box, "w1", image_two);
  settle(box, pair.standby, 4);

  const ControlPlane::Mark mark = box.plane.mark();
  pair.leader.thaw();
  eventually("it has seen what it missed",
             [&] { return pair.leader.deciders().contains(box.key("Workspace", "late").text()); });
  pair.leader.await_rest();
  check_no_writes(box.plane, mark);
  check_one_child_each(box);
  CHECK(image_of(stateful_set(box, "w0").get("spec.template")) == image_one);
  CHECK(image_of(stateful_set(box, "w1").get("spec.template")) == image_two);
  check_replays(pair.leader);
  check_replays(pair.standby);
}

// The Lease is far longer than any wait of the rig's.
TEST_CASE("SIGTERM hands the Lease over without waiting for its end", "[replicas]") {
  Pair pair("1h", "30m", "10m");
  Sandbox& box = pair.box;
  const Json before = holder(box);
  const auto began = std::chrono::steady_clock::now();
  CHECK(pair.leader.stop() == 0);
  set_paused(box, "w0", true);
  eventually("the standby writes", [&] { return stateful_set(box, "w0").get("spec.replicas") == 0; });
  fmt::print("from SIGTERM to the successor's first write: {} ms\n", (std::chrono::steady_clock::now() - began) / 1ms);
  CHECK(holder(box) != before);
  check_replays(pair.leader);
  check_replays(pair.standby);
}

TEST_CASE("deployments that split a cluster write only at home, and agree on a kind", "[replicas]") {
  Sandbox east;
  Sandbox west;
  Sandbox unserved;
  Client& client = east.client;
  const Operator eastern(east.plane, {.flags = {"--namespace", east.ns}});
  const Operator western(west.plane, {.flags = {"--namespace", west.ns}});
  const Key kind = key_of(east.kind());
  add_workspaces(east, 2);
  client.create(west.workspace("ada").with_path("spec.kind", east.ns));
  client.create(unserved.workspace("emmy").with_path("spec.kind", east.ns));
  east.await_all(2, "Running");
  west.await_all(1, "Running");
  await_count(east, 4);
  CHECK(unserved.children("ServiceAccount", "emmy").empty());

  client.remove(kind);
  for (const char* name : {"w0", "w1"}) client.remove(east.key("Workspace", name));
  client.remove(unserved.key("Workspace", "emmy"));
  await_count(east, 1);
  for (const Operator* reckon : {&eastern, &western}) reckon->await_rest(1s);
  CHECK(client.get(kind).get("metadata.finalizers").size() == 1);

  client.remove(west.key("Workspace", "ada"));
  eventually("the kind is gone", [&] { return !client.get(kind); });
  for (const auto& [reckon, home] : {std::pair(&eastern, east.ns), std::pair(&western, west.ns)}) {
    std::set<std::string> written = namespaces_written(*reckon);
    written.erase("");
    CHECK(written == std::set{home});
    check_replays(*reckon);
  }
}

TEST_CASE("deployments that split a cluster do not fight over a count that is moving", "[replicas]") {
  Sandbox east;
  Sandbox west;
  east.client.apply(east.kind());
  const Operator eastern(east.plane, {.flags = {"--namespace", east.ns}});
  std::optional<Operator> western;

  // One of them starts in the middle of it, so that they count at different moments.
  const ControlPlane::Mark mark = east.plane.mark();
  constexpr std::size_t count = 40;
  for (std::size_t index = 0; index < count; ++index) {
    east.client.create(east.workspace(fmt::format("w{}", index)).with_path("spec.paused", true));
    if (index == 5) western.emplace(west.plane, OperatorOptions{.flags = {"--namespace", west.ns}});
    std::this_thread::sleep_for(100ms);
  }
  await_count(east, count);
  eastern.await_rest(1s);
  western->await_rest(1s);
  await_count(east, count);

  std::vector<Request> writes = east.plane.writes(mark);
  std::erase_if(writes, [](const Request& write) { return write.resource != "workspacekinds/status"; });
  CHECK(writes.size() <= 4 * count);  // At worst each writes every count, and again after a conflict.
}

}  // namespace reckon::rig
