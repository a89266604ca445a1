// What reckon does not do: wake bystanders, write at rest, list again, or keep what is none of its business.
#include <random>

#include "events/digest.hpp"
#include "tests/e2e/steps.hpp"

namespace reckon::rig {
namespace {

constexpr double mib = 1 << 20;

std::string lists_since(const ControlPlane& plane, ControlPlane::Mark mark) {
  std::vector<Request> requests = plane.requests(mark);
  std::erase_if(requests, [](const Request& request) { return request.verb != "list"; });
  return describe(requests);
}

Json event_about(const Sandbox& box, const std::string& pod, const char* type) {
  const Json about = Json::object({{"kind", "Pod"}, {"namespace", box.ns}, {"name", pod}, {"uid", pod}});
  return Json::object({{"kind", "Event"}, {"type", type}, {"reason", "BackOff"}, {"involvedObject", about}})
      .with("metadata", Json::object({{"namespace", box.ns}, {"name", pod}}));
}

// As many Secrets, ConfigMaps, Pods and Events each, of which every second one is a Warning.
void add_unrelated(Sandbox& box, int each) {
  const std::string text(1024, 'x');
  const Json pod = R"({"containers": [{"name": "main", "image": "example.com/main"}], "nodeName": "rig-node"})"_json;
  for (int index = 0; index < each; ++index) {
    const std::string name = fmt::format("unrelated-{}", index);
    const Json metadata = Json::object({{"namespace", box.ns}, {"name", name}});
    const Json object = Json().with("metadata", metadata.with("annotations", Json().with(manual_annotation, "")));
    box.client.create(object.with("kind", "Secret").with_path("stringData.text", text));
    box.client.create(object.with("kind", "ConfigMap").with_path("data.text", text));
    box.client.create(object.with("kind", "Pod").with("spec", pod));
    box.client.create(event_about(box, name, index % 2 == 0 ? "Normal" : "Warning").with("message", text));
  }
}

void check_ignores_unrelated(int each) {
  Sandbox box;
  Operator reckon(box.plane);
  add_workspaces(box, 1);
  settle(box, reckon, 1);
  const auto check_journal = [&](const char* when) {
    // A watch keeps its order, so this Event comes after all the others.
    eventually("the last Event is journaled",
               [&] { return !Json(reckon.journal()).find("object", box.key("Event", "ws-last").text()).empty(); });
    CHECK(Json(reckon.journal()).dump().find("unrelated-") == std::string::npos);
    fmt::print("resident {}, with {} unrelated objects: {:.1f} MiB\n", when, 4 * each, resident_mib(reckon));
  };
  fmt::print("resident with no unrelated objects: {:.1f} MiB\n", resident_mib(reckon));
  add_unrelated(box, each);
  box.client.create(event_about(box, "ws-last", "Warning"));
  check_journal("after watching");
  lose_journal(reckon);
  reckon.start();
  check_journal("after listing");
}

// Text that the journal's compression cannot shrink.
std::string noise(std::mt19937& random, std::size_t size) {
  std::string bytes(size / 4 * 3, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return base64_encode(bytes);
}

double disk_mib(const Operator& reckon) {
  return std::stod(run({"du", "--summarize", "--block-size=1", reckon.data_dir()}).out) / mib;
}

// Sends ten times the retained size through the journal. Each step gets a Workspace with `size` bytes of noise, and
// makes the journal store at least that many `copies` of them.
void check_bounded_under_churn(std::size_t size, std::size_t copies,
                               const std::function<void(Sandbox&, std::size_t, const Json&)>& step) {
  constexpr std::size_t retained_mib = 4;
  Sandbox box;
  const Operator reckon(box.plane, {.flags = {fmt::format("--retain-size={}Mi", retained_mib)}});
  box.client.apply(box.kind());
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same churn every time.
  std::size_t steps = 0;
  for (std::size_t round = 1; round <= 10; ++round) {
    for (; steps * size * copies < round * (retained_mib << 20U); ++steps) {
      const Json paused = box.workspace("churn").with_path("spec.paused", true);
      step(box, steps, paused.with_path("spec.podTemplate.podMetadata.annotations.noise", noise(random, size)));
    }
    const double disk = disk_mib(reckon);
    fmt::print("churn of {} MiB: {:.1f} MiB on disk, {:.1f} MiB resident\n", round * retained_mib, disk,
               resident_mib(reckon));
    CHECK(disk < 2 * retained_mib);
  }
  reckon.await_rest(500ms);
  CHECK(reckon.journal().front()["seq"].integer() > 1);
  check_replays(reckon);
}

}  // namespace

TEST_CASE("deleting a claim wakes its 3 users among 200 Workspaces, and no other", "[economy]") {
  Sandbox box;
  const Operator reckon(box.plane);
  box.client.apply(box.claim("shared"));
  box.client.apply(box.claim("private"));
  add_workspaces(box, 196);
  box.client.create(box.workspace("loner", "private"));
  std::set<std::string> concerned{box.key("PersistentVolumeClaim", "shared").text()};
  for (const char* user : {"ada", "emmy", "grace"}) {
    concerned.insert(key_of(box.client.create(box.workspace(user, "shared"))).text());
  }
  settle(box, reckon, 200);
  const std::int64_t before = reckon.await_rest();

  box.client.remove(box.key("PersistentVolumeClaim", "shared"));
  eventually("the users have decided", [&] { return reckon.deciders(before).size() >= concerned.size(); });
  reckon.await_rest(1s);
  CHECK(reckon.deciders(before) == concerned);
  check_replays(reckon);
}

TEST_CASE("nothing is written at rest, after a kill or after the journal's loss", "[economy]") {
  Sandbox box;
  Operator reckon(box.plane, {.flags = {"--use-istio", "--istio-gateway=mesh/gateway"}});
  box.client.apply(box.claim("home"));
  add_workspaces(box, 2);
  box.client.patch(key_of(box.kind()),
                   R"({"spec": {"podTemplate": {"serviceAccount": {"clusterRoles": [{"name": "view"}]}}}})"_json);
  box.client.create(box.workspace("ada", "home"));
  for (const char* kind : {"RoleBinding", "VirtualService"}) {
    eventually(fmt::format("each has a {}", kind), [&] { return box.client.list(kind, box.ns).size() == 3; });
  }
  settle(box, reckon, 3);

  const ControlPlane::Mark mark = box.plane.mark();
  const std::int64_t before = reckon.await_rest(3s);
  check_no_writes(box.plane, mark);

  reckon.kill();
  reckon.start();
  eventually("all have decided again", [&] { return reckon.deciders(before).size() >= 5; });
  reckon.await_rest();
  check_no_writes(box.plane, mark);
  CHECK_THAT(lists_since(box.plane, mark), !Contains("list"));
  check_replays(reckon);

  lose_journal(reckon);
  reckon.start();
  settle(box, reckon, 3);
  reckon.await_rest();
  check_no_writes(box.plane, mark);
  CHECK_THAT(lists_since(box.plane, mark), Contains("list workspaces"));
  check_replays(reckon);
}

TEST_CASE("unrelated Secrets, ConfigMaps, Pods and Events never reach the journal", "[economy]") {
  check_ignores_unrelated(20);
}

TEST_CASE("memory with 10000 unrelated objects", "[.measure]") { check_ignores_unrelated(2500); }

TEST_CASE("churn of ten times the retained size leaves the disk bounded, and the rest replays", "[economy]") {
  // The Workspace, the request and the StatefulSet each hold the noise, too far apart for compression to notice.
  check_bounded_under_churn(128 << 10, 3, [](Sandbox& box, std::size_t step, const Json& next) {
    step == 0 ? box.client.create(next) : box.client.patch(key_of(next), next);
    eventually("the StatefulSet has the edit",
               [&] { return stateful_set(box, "churn").get("metadata.generation") == step + 1; });
  });
}

TEST_CASE("memory while Workspaces come and go", "[.measure]") {
  check_bounded_under_churn(64 << 10, 1, [](Sandbox& box, std::size_t step, const Json& next) {
    constexpr std::size_t alive = 20;
    box.client.create(next.with_path("metadata.name", fmt::format("w{}", step)));
    if (step < alive) return;
    const std::string oldest = fmt::format("w{}", step - alive);
    box.await_state(oldest, "Paused");
    box.client.remove(box.key("Workspace", oldest));
  });
}

}  // namespace reckon::rig
