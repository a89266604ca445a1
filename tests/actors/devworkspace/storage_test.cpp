// Claims, from the first user's wish to the last one's leaving.
#include "actors/devworkspace/storage.hpp"

#include <fmt/core.h>

#include "actors/workspace/system.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "tests/actors/devworkspace/site.hpp"
#include "tests/support/catch.hpp"

namespace reckon::devworkspace {
namespace {

Key job() { return Site::key("Job", "cleanup-ada"); }
Json own_storage() { return with_attribute("storage-type", "per-workspace"); }

Json ended(std::string_view type) {
  return Json().with_path("status.conditions", Json::array({Json::object({{"type", type}, {"status", "True"}})}));
}

void start(Site& site, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) site.add(name);
  site.rig.start();
  site.run();
}

void add_kubeflow_user(Site& site) {
  site.cluster.put(Site::key("Workspace", "lab"),
                   R"({"spec": {"kind": "any", "podTemplate": {"volumes": {"home": "claim-devworkspace"}}}})"_json);
}

// Makes an external config, and returns the change that names it.
Json configured_by(Site& site, const Json& workspace_config) {
  site.cluster.put(Site::key("DevWorkspaceOperatorConfig", "own"),
                   Json().with_path("config.workspace", workspace_config));
  return with_attribute("devworkspace-config", R"({"name": "own", "namespace": "team"})"_json);
}

bool mounts(const Site& site, std::string_view claim) {
  return !site.get(Site::key("Deployment", "ada")).get("spec.template.spec.volumes").find("name", claim).is_null();
}

struct Cost {
  std::size_t decisions;
  std::size_t records;
};

template <class Act>
Cost cost_of(Site& site, Act act) {
  const Cost before{site.rig.decisions(), site.rig.journal.records.size()};
  act();
  site.run();
  const std::size_t decisions = site.rig.decisions() - before.decisions;
  return {decisions, site.rig.journal.records.size() - before.records};
}

// Two workspaces use the claim "ours". Half of the rest share their namespace, and half use that name elsewhere.
// One in fifty of them runs, which keeps this test quick; a stopped one asks its claim's actor just the same.
std::vector<Cost> costs_among(int count) {
  Site site;
  site.cluster.put(Site::key("DevWorkspaceOperatorConfig", "ours"),
                   Json().with_path("config.workspace.pvcName", "ours"));
  const Json configured = with_attribute("devworkspace-config", R"({"name": "ours", "namespace": "team"})"_json);
  site.add("ada", configured);
  site.add("bob", configured);
  site.add("cyd");
  for (int index = 0; index < count - 3; ++index) {
    const bool near = index % 2 == 0;
    const Key key("DevWorkspace", near ? "team" : fmt::format("far-{}", index / 20), fmt::format("w{}", index));
    site.add(key, (near ? Json() : configured).with_path("spec.started", index % 100 < 2));
  }
  site.rig.start();
  site.run(10s);
  REQUIRE(site.phase("ada") == "Running");

  std::vector<Cost> costs;
  costs.push_back(cost_of(site, [&] { site.terminate(Site::claim("ours")); }));
  REQUIRE(site.phase("ada") == "Starting");
  costs.push_back(
      cost_of(site, [&] { site.cluster.patch(Site::claim("ours"), R"({"metadata": {"finalizers": null}})"_json); }));
  REQUIRE(site.phase("ada") == "Running");
  costs.push_back(cost_of(site, [&] { site.cluster.remove(Site::workspace("cyd")); }));
  REQUIRE(site.get(Site::key("Job", "cleanup-cyd")));
  return costs;
}

}  // namespace

TEST_CASE("deleting a claim, or one of its users, costs the same among 10 and among 5,000 workspaces") {
  const std::vector<Cost> few = costs_among(10);
  const std::vector<Cost> many = costs_among(5000);
  for (std::size_t step = 0; step < few.size(); ++step) {
    CAPTURE(step);
    CHECK(few[step].decisions > 0);
    CHECK(many[step].decisions == few[step].decisions);
    CHECK(many[step].records == few[step].records);
  }
}

TEST_CASE("a workspace's own claim is as large as its declared volumes") {
  const auto [volumes, size] = GENERATE(table<std::string, std::string>({
      {R"([])", "4Gi"},
      {R"([{}])", "4Gi"},
      {R"([{"size": "1536Mi"}, {"size": "2Gi"}])", "3584Mi"},
      {R"([{"size": "1G"}, {"size": "500M"}])", "1500000000"},
      {R"([{"size": "1Gi"}, {"size": "9Gi", "ephemeral": true}])", "1Gi"},
      {R"([{"size": "10Gi"}, {}])", "4Gi"},
      {R"([{"size": "11Gi"}, {}])", "11Gi"},
  }));
  Items components;
  for (const Json& volume : parse_json(volumes).items()) components.push_back(Json::object({{"volume", volume}}));
  CHECK(own_claim_size(Json::object({{"components", components}}), "10Gi", "4Gi") == size);
}

TEST_CASE("users that start together get one claim") {
  Site site;
  start(site, {"ada", "bob", "cyd"});
  CHECK(site.count("create PersistentVolumeClaim") == 1);
  CHECK(site.phase("cyd") == "Running");
}

TEST_CASE("a user whose pod alone keeps a deleted claim says so") {
  Site site;
  start(site, {"ada", "bob"});
  site.add_pod("ada-1", "ada");
  site.terminate(Site::claim());
  site.run();
  CHECK_THAT(site.message("ada"), Contains("this workspace's pod"));
  CHECK_THAT(site.message("bob"), Contains("being deleted") && !Contains("this workspace's pod"));
}

TEST_CASE("a workspace's own claim is not quietly replaced, nor taken from another owner") {
  Site site;
  site.cluster.put(Site::claim("storage-bob"),
                   R"({"metadata": {"ownerReferences": [{"uid": "x", "controller": true}]}})"_json);
  site.add("ada", own_storage());
  site.add("bob", own_storage());
  start(site, {});
  CHECK(is_controlled_by(site.get(Site::claim("storage-ada")), site.get(Site::workspace("ada"))));
  CHECK_THAT(site.message("bob"), Contains("storage-bob") && Contains("someone else"));

  site.add_pod("ada-1", "ada",
               R"({"spec": {"volumes": [{"persistentVolumeClaim": {"claimName": "storage-ada"}}]}})"_json);
  site.run();
  site.cluster.remove(Site::claim("storage-ada"));
  site.run();
  CHECK(site.phase("ada") == "Failed");
  CHECK_FALSE(site.get(Site::claim("storage-ada")));
}

TEST_CASE("users that are deleted within a moment of each other take the claim, and run no Job") {
  Site site;
  start(site, {"ada", "bob"});
  site.cluster.remove(Site::workspace("ada"));
  site.run(1s);
  site.cluster.remove(Site::workspace("bob"));
  site.run();
  CHECK(site.cluster.keys("DevWorkspace").empty());
  CHECK_FALSE(site.get(Site::claim()));
  CHECK(site.count("create Job") == 0);
  CHECK(site.rig.decisions_that_replay_differently().empty());
}

TEST_CASE("the live check saves a claim whose new user the watch has not shown yet") {
  const bool kubeflow = GENERATE(false, true);
  Site site(kubeflow);
  start(site, {"ada"});
  site.cluster.remove(Site::workspace("ada"));
  site.rig.hold_turns = true;
  site.rig.run();
  site.rig.held_sources = {kubeflow ? "workspaces" : "devworkspaces"};
  site.rig.hold_turns = false;
  kubeflow ? add_kubeflow_user(site) : site.add("bob");
  site.run(1min);
  CHECK(site.count("list") > 1);
  CHECK(site.get(Site::claim()));
  CHECK_FALSE(site.get(job()));

  site.rig.held_sources.clear();
  site.run();
  CHECK(site.get(Site::claim()));
  CHECK(site.get(job()));
}

TEST_CASE("a claim is saved by a user who came after the live check's list was made, and before its answer") {
  Site site;
  start(site, {"ada"});
  site.rig.hold_answers = true;
  site.cluster.remove(Site::workspace("ada"));
  site.run(5s);
  REQUIRE(site.count("list") == 1);
  site.rig.hold_turns = true;
  site.add("bob");
  site.run();
  site.rig.hold_answers = false;
  site.run();
  site.rig.hold_turns = false;
  site.run(1min);
  CHECK(site.count("delete PersistentVolumeClaim") == 0);
  CHECK(site.get(Site::claim()));
}

TEST_CASE("a claim is kept until every system that is installed has declared") {
  Site site(true);
  site.rig.held_sources = {"workspaces"};
  start(site, {"ada"});
  site.cluster.remove(Site::workspace("ada"));
  site.run(1min);
  CHECK(site.get(Site::claim()));
  CHECK(site.count("list") == 0);

  SECTION("the other's CRDs were never installed") { site.rig.engine().set_absent(workspaces_system(), true); }
  SECTION("or have been uninstalled") {
    for (Feed* feed : site.rig.engine().feeds_of(workspaces_system())) {
      if (feed->source().resource.api_version.starts_with("kubeflow.org/")) feed->unserved();
    }
  }
  site.run();
  CHECK_FALSE(site.get(Site::claim()));
  CHECK(site.count("list Workspace") == 0);
}

TEST_CASE("a claim that cannot be listed for or deleted stays, and goes when it can") {
  const Verb verb = GENERATE(Verb::list, Verb::remove);
  Site site;
  start(site, {"ada"});
  site.cluster.refuse = [&](const Effect& effect) -> std::optional<Outcome> {
    if (effect.verb != verb || effect.slot.starts_with("Deployment")) return std::nullopt;
    return Outcome{.code = 403, .reason = "Forbidden", .message = "not you"};
  };
  site.cluster.remove(Site::workspace("ada"));
  site.run(1min);
  CHECK(site.get(Site::claim()));
  CHECK(site.phase("ada") == (verb == Verb::remove ? "Error" : "Terminating"));
  CHECK(site.count("list") < 30);
  site.cluster.refuse = nullptr;
  site.run(2min);
  CHECK_FALSE(site.get(Site::claim()));
  CHECK_FALSE(site.get(Site::workspace("ada")));
}

TEST_CASE("the Job waits for the workspace's pod, and runs where the claim is mounted") {
  Site site;
  start(site, {"ada", "bob"});
  site.add_pod("ada-1", "ada");
  site.add_pod("bob-1", "bob", R"({"spec": {"nodeName": "south"}})"_json);
  site.cluster.remove(Site::workspace("ada"));
  site.run(10s);
  CHECK_FALSE(site.get(Site::key("Deployment", "ada")));
  CHECK_FALSE(site.get(job()));
  site.cluster.remove(Site::key("Pod", "ada-1"));
  site.run();
  CHECK_THAT(site.get(job()).get("spec.template.spec.affinity").dump(), Contains(R"(["south"])"));
}

TEST_CASE("a Job that a second deletion has orphaned is taken back") {
  Site site;
  start(site, {"ada", "bob"});
  site.cluster.remove(Site::workspace("ada"));
  site.run(1min);
  REQUIRE(site.get(job()));
  site.cluster.patch(job(), R"({"metadata": {"ownerReferences": null}})"_json);
  site.run(1min);
  CHECK(is_controlled_by(site.get(job()), site.get(Site::workspace("ada"))));
}

TEST_CASE("a Job that is out of retries is an Error, which does not end the finalizing") {
  Site site;
  start(site, {"ada", "bob"});
  site.cluster.remove(Site::workspace("ada"));
  site.run();
  site.cluster.patch(job(), ended("Failed"));
  site.run();
  CHECK(site.phase("ada") == "Error");
  CHECK_THAT(site.condition("ada", "Error")["message"].string(), Contains("cleanup-ada"));

  SECTION("deleting the Job runs another") {
    site.cluster.remove(job());
    site.run();
    CHECK(site.phase("ada") == "Terminating");
    site.cluster.patch(job(), ended("Complete"));
  }
  SECTION("it is abandoned when the last user goes") { site.cluster.remove(Site::workspace("bob")); }
  SECTION("or when the namespace does") { site.terminate(Key("Namespace/team")); }
  site.run();
  CHECK_FALSE(site.get(Site::workspace("ada")));
}

TEST_CASE("Che's own claim is used where it exists, is never deleted, and is cleaned only beside the configured one") {
  const bool both = GENERATE(false, true);
  Site site;
  site.cluster.put(Site::claim("claim-che-workspace"), Json::object());
  if (both) site.cluster.put(Site::claim(), Json::object());
  start(site, {"ada", "bob"});
  CHECK(mounts(site, "claim-che-workspace"));
  site.cluster.remove(Site::workspace("ada"));
  site.run();
  REQUIRE(site.count("create Job") == (both ? 1 : 0));
  if (both) site.cluster.patch(job(), ended("Complete"));
  site.run();
  CHECK_FALSE(site.get(Site::workspace("ada")));
  CHECK(site.get(Site::claim("claim-che-workspace")));
}

TEST_CASE("a Job that cannot be scheduled holds a workspace only if the claim was bound") {
  const std::string phase = GENERATE("Pending", "Bound");
  Site site;
  start(site, {"ada", "bob"});
  site.cluster.patch(Site::claim(), Json().with_path("status.phase", phase));
  site.cluster.remove(Site::workspace("ada"));
  site.run();
  site.add_pod("job-1", "ada", R"({"status": {"phase": "Pending"}})"_json);
  const Json pod =
      site.cluster.patch(Site::key("Pod", "job-1"), Json().with_path("metadata.labels.job-name", "cleanup-ada"));
  const Json about = Json::object({{"kind", "Pod"}, {"uid", object_uid(pod)}});
  site.cluster.put(Site::key("Event", "news"),
                   Json::object({{"reason", "FailedScheduling"}, {"involvedObject", about}}));
  site.run();
  CHECK(site.phase("ada") == (phase == "Bound" ? "Error" : ""));
}

TEST_CASE("a workspace stays on its claim while its external config is missing") {
  Site site;
  site.cluster.put(Site::claim(), Json::object());
  site.add("ada", configured_by(site, Json::object({{"pvcName", "ours"}})));
  start(site, {});
  site.cluster.remove(Site::key("DevWorkspaceOperatorConfig", "own"));
  site.run();
  CHECK(site.phase("ada") == "Running");
  CHECK(mounts(site, "ours"));
  site.cluster.remove(Site::workspace("ada"));
  site.run();
  CHECK(site.cluster.only("PersistentVolumeClaim") == Site::claim());
}

TEST_CASE("a claim that a Deployment still mounts outlives its last configured user") {
  Site site;
  site.add("bob", configured_by(site, Json::object({{"pvcName", "claim-devworkspace"}})));
  start(site, {"ada"});
  site.cluster.patch(Site::workspace("ada"), Json().with_path("spec.started", false));
  site.run();
  site.configure(Json::object({{"pvcName", "next"}}));
  site.run();
  site.cluster.remove(Site::workspace("bob"));
  site.run();
  CHECK(site.get(Site::claim()));
  CHECK(site.get(Site::key("Job", "cleanup-bob")));
}

TEST_CASE("a workspace gets no access before its storage is ready") {
  Site site;
  site.cluster.put(Site::claim(), Json::object());
  site.terminate(Site::claim());
  start(site, {"ada"});
  CHECK(site.get(Site::workspace("ada")).get("metadata.finalizers") == Json::array({"storage.controller.devfile.io"}));
  CHECK(site.cluster.keys("Role").empty());
  CHECK(site.cluster.keys("RoleBinding").empty());
}

TEST_CASE("a wish for the shared claim that is refused fails only the workspace that made it") {
  Site site;
  site.cluster.refuse = [](const Effect& effect) -> std::optional<Outcome> {
    if (effect.body.get("spec.storageClassName") != "scarce") return std::nullopt;
    return Outcome{.code = 403, .reason = "Forbidden", .message = "over quota"};
  };
  site.add("bob", configured_by(site, Json::object({{"storageClassName", "scarce"}})));
  site.configure(Json::object({{"storageClassName", "ample"}}));  // Of the two wishes, the later in order is tried.
  site.cluster.put(Site::claim(), Json::object());
  start(site, {"ada"});
  site.cluster.remove(Site::claim());
  site.run(10s);
  CHECK(site.phase("ada") == "Running");
  CHECK(site.phase("bob") == "Failed");
}

TEST_CASE("a workspace does not fail for a claim that only its watch has yet to show") {
  Site site;
  site.add("ada", own_storage());
  start(site, {});
  const Key claim = Site::claim("storage-ada");
  site.add_pod("ada-1", "ada", Json().with_path("spec.volumes", Json::array({claim_volume(claim.name())})));
  const Json saved = site.get(claim);
  site.rig.stop();
  site.cluster.remove(claim);
  site.rig.hold_requests = true;
  site.rig.start();
  site.run();
  site.rig.held_sources = {"claims"};
  site.cluster.put(claim, saved);
  site.rig.hold_requests = false;
  site.run();
  CHECK(site.phase("ada") == "Running");
}

TEST_CASE("a workspace's files are not given up for a claim that only a lagging watch shows as lost") {
  const bool seen_terminating = GENERATE(false, true);
  Site site;
  start(site, {"ada", "bob"});
  const Json saved = site.get(Site::claim());
  for (const std::string_view name : {"ada", "bob"})
    site.cluster.patch(Site::workspace(name), R"({"spec": {"started": false}})"_json);
  site.run();
  site.terminate(Site::claim());
  site.run();
  if (seen_terminating) site.rig.held_sources = {"claims"};
  site.cluster.patch(Site::claim(), R"({"metadata": {"finalizers": null}})"_json);
  site.run();
  REQUIRE_FALSE(site.get(Site::claim()));

  site.rig.held_sources = {"claims"};
  site.cluster.put(Site::claim(), saved);
  site.cluster.remove(Site::workspace("ada"));
  site.run(10s);
  CHECK(site.phase("ada") == "Terminating");
  CHECK(site.get(job()));
}

TEST_CASE("a workspace whose claim is terminating goes after one read of it, with no Job") {
  Site site;
  start(site, {"ada", "bob"});
  site.terminate(Site::claim());
  site.run();
  site.count("");
  site.cluster.remove(Site::workspace("ada"));
  site.run();
  CHECK_FALSE(site.get(Site::workspace("ada")));
  CHECK_FALSE(site.get(job()));
  CHECK(site.count("read PersistentVolumeClaim") == 1);
  CHECK(site.rig.decisions_that_replay_differently().empty());
}

}  // namespace reckon::devworkspace
