// Schedules, pruning and backup, in the whole system. Simulated time begins at 2027-01-15T08:00:00Z, a Friday.
#include "actors/devworkspace_upkeep/cron.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "tests/actors/devworkspace/site.hpp"
#include "tests/support/catch.hpp"

namespace reckon::devworkspace {
namespace {

Key global_key() { return Key("DevWorkspaceOperatorConfig/operator/devworkspace-operator-config"); }

Json pruning(const Json& change = Json::object()) {
  const Json job = R"({"enable": true, "schedule": "@hourly", "retainTime": 1800})"_json;
  return Json::object({{"cleanupCronJob", apply_merge_patch(job, change)}});
}

Json backups(const Json& change = Json::object()) {
  const Json job = R"({"enable": true, "schedule": "@hourly", "registry": {"path": "registry.test/saved"}})"_json;
  return Json::object({{"backupCronJob", apply_merge_patch(job, change)}});
}

// The workspace "a" has run, and is stopped at about 08:00:30.
struct Stopped : Site {
  explicit Stopped(const Json& config, const Json& change = {}, bool openshift = false) {
    if (openshift) rig.unserved.clear();
    configure(config);
    add("a", change);
    rig.start();
    run(20s);
    for (const Key& claim : cluster.keys("PersistentVolumeClaim"))
      cluster.patch(claim, Json().with_path("status.phase", "Bound"));
    set_started(false);
    REQUIRE(phase("a") == "Stopped");
    rig.take_requests();
  }

  void set_started(bool started) {
    cluster.patch(workspace("a"), Json().with_path("spec.started", started));
    run(10s);
  }

  void reconfigure(const Json& config) { cluster.patch(global_key(), Json().with_path("config.workspace", config)); }

  void restart_without_journal() {
    rig.stop();
    rig.journal = {};
    rig.start();
    run();
  }

  void end_job(std::string_view type) {
    const Json end = Json::object({{"type", type},
                                   {"status", "True"},
                                   {"message", "no luck"},
                                   {"lastTransitionTime", format_time(rig.loop.now())}});
    cluster.patch(cluster.only("Job"), Json().with_path("status.conditions", Json::array({end})));
  }

  void finish_job(std::string_view type) {
    end_job(type);
    run();
    REQUIRE(job().get("spec.ttlSecondsAfterFinished") == 120);
    cluster.remove(cluster.only("Job"));
    run();
  }

  bool is_kept() const { return get(workspace("a")) && !is_terminating(get(workspace("a"))); }
  Json job() const { return get(cluster.only("Job")); }
  Json job_variable(std::string_view name) const {
    return job().get("spec.template.spec.containers").at(0)["env"].find("name", name)["value"];
  }
  Json last_backup(const std::string& what) const {
    return annotation(get(workspace("a")), "controller.devfile.io/last-backup-" + what);
  }
};

TEST_CASE("a schedule names the next time") {
  const auto [schedule, next] = GENERATE(table<const char*, const char*>({
      {"* * * * *", "2027-01-15T08:01:00Z"},
      {"0 0 1 * *", "2027-02-01T00:00:00Z"},
      {" 5,50-55/3\t7-8 ? * * ", "2027-01-15T08:05:00Z"},
      {"0 3/10 * * *", "2027-01-15T13:00:00Z"},
      {"0 8 * * *", "2027-01-16T08:00:00Z"},
      {"30 4 * Mar-may SUN", "2027-03-07T04:30:00Z"},
      {"0 0 20 * mon", "2027-01-18T00:00:00Z"},
      {"0 0 */10 * 6", "2027-01-16T00:00:00Z"},
      {"0 0 29 2 *", "2028-02-29T00:00:00Z"},
      {"*/2147483647 * * * *", "2027-01-15T09:00:00Z"},
      {"@weekly", "2027-01-17T00:00:00Z"},
      {"CRON_TZ=UTC @yearly", "2028-01-01T00:00:00Z"},
      {"@every 1h30m", "2027-01-15T09:30:00Z"},
      {"@every 1ms", "2027-01-15T08:00:01Z"},
  }));
  CAPTURE(schedule);
  CHECK(format_time(Cron(schedule).next_after(FakeLoop().now())) == next);
}

TEST_CASE("a malformed schedule is refused, with its flaw") {
  const auto [schedule, flaw] = GENERATE(table<std::string, const char*>({
      {"", "has 0"},
      {"0 0 0 1 * *", "has 6"},
      {"60 * * * *", "\"60\" is no minute"},
      {"* * 0 * *", "no day of the month"},
      {"* * * * 7", "no day of the week"},
      {"* * * anf *", "no month"},
      {"1-2-3 * * * *", "no minute"},
      {"*-3 * * * *", "no minute"},
      {", * * * *", "names no minute"},
      {"* 5-2 * * *", "backwards"},
      {"*/0 * * * *", "step"},
      {"0 0 30 2 *", "no month has that day"},
      {"@often", "no schedule has the name"},
      {"@every day", "no positive duration"},
      {"TZ=Asia/Tokyo 0 0 * * *", "in UTC"},
      {std::string(2000, '1'), "longer than"},
  }));
  CHECK_THROWS_WITH(Cron(schedule), Contains(flaw));
}

TEST_CASE("a malformed schedule is in the config's status until it is put right, and prunes nothing") {
  Stopped site(pruning(R"({"schedule": "hourly"})"_json));
  site.rig.run(2h);
  CHECK(site.is_kept());
  CHECK_THAT(site.get(global_key()).get("status.conditions").find("type", "PruningScheduled")["message"].string(),
             Contains(R"(cleanupCronJob.schedule "hourly" is invalid: it needs 5 fields)"));
  site.reconfigure(pruning());
  site.run();
  CHECK(site.get(global_key())["status"].empty());
}

TEST_CASE("a run prunes what has been stopped for long enough by then, and wakes no other workspace") {
  Stopped site(pruning(R"({"retainTime": 3600})"_json));
  site.add("running");
  site.run(10s);
  const std::size_t decisions = site.rig.decisions(Site::workspace("running"));
  site.rig.run(115min);
  CHECK(site.is_kept());  // It came of age only after the run at nine.
  CHECK(site.rig.decisions(Site::workspace("running")) == decisions);
  site.rig.run(5min);
  CHECK_FALSE(site.is_kept());
  CHECK(site.phase("running") == "Running");

  site.cluster.patch(Site::workspace("running"), Json().with_path("spec.started", false));
  site.run(10s);
  CHECK(site.phase("running") == "Stopped");
  CHECK(site.rig.decisions_that_replay_differently().empty());
}

TEST_CASE("a workspace that is started while it is being pruned stays") {
  Stopped site(pruning());
  site.cluster.refuse = [&](const Effect& effect) -> std::optional<Outcome> {
    if (effect.verb == Verb::remove) site.cluster.patch(Site::workspace("a"), Json().with_path("spec.started", true));
    return std::nullopt;
  };
  site.rig.run(1h);
  site.run(10s);
  CHECK(site.phase("a") == "Running");
}

TEST_CASE("a dry run says what it would prune, and switching it off prunes nothing before the next run") {
  Stopped site(pruning(R"({"dryRun": true})"_json));
  site.rig.run(70min);
  site.restart_without_journal();
  REQUIRE(site.rig.notices.size() == 1);
  CHECK(site.rig.notices.front().reason == "WouldBePruned");
  site.reconfigure(pruning(R"({"dryRun": false})"_json));
  site.rig.run(40min);
  CHECK(site.is_kept());
  site.rig.run(10min);
  CHECK_FALSE(site.is_kept());
}

TEST_CASE("runs that were missed are made up for once, but not those of a time when the job was off") {
  Stopped site(pruning());
  const bool was_off = GENERATE(false, true);
  site.reconfigure(pruning(Json::object({{"enable", !was_off}})));
  site.run();
  site.rig.stop();
  site.rig.loop.advance(200min);
  site.reconfigure(pruning());
  site.rig.journal = {};
  site.rig.take_requests();
  site.rig.start();
  site.run();
  CHECK(site.is_kept() == was_off);
  CHECK(site.count("patch DevWorkspaceOperatorConfig") == 1);
}

TEST_CASE("a workspace is backed up once for each time that it was stopped") {
  Stopped site(backups(R"({"backoffLimit": 4, "oras": {"extraArgs": "--plain-http"}})"_json));
  site.rig.run(1h);
  const Json pod = site.job().get("spec.template.spec");
  CHECK(site.job().get("spec.backoffLimit") == 4);
  CHECK(site.job_variable("BACKUP_SOURCE_PATH") == "/workspace/a/projects");
  CHECK(site.job_variable("DEVWORKSPACE_BACKUP_REGISTRY") == "registry.test/saved");
  CHECK(site.job_variable("ORAS_EXTRA_ARGS") == "--plain-http");
  CHECK_FALSE(site.job_variable("REGISTRY_AUTH_FILE"));
  CHECK(pod["volumes"].at(0).get("persistentVolumeClaim.claimName") == "claim-devworkspace");
  CHECK(site.get(Site::key("ServiceAccount", pod["serviceAccountName"].str())));
  CHECK(site.get(global_key()).get("status.lastBackupTime") == "2027-01-15T09:00:00Z");

  site.restart_without_journal();
  site.rig.run(1h);  // The next run finds that Job still at work.
  site.finish_job("Complete");
  CHECK(site.last_backup("successful") == "true");
  site.restart_without_journal();
  site.rig.run(2h);
  CHECK(site.count("create Job") == 1);

  site.set_started(true);
  site.set_started(false);
  CHECK(site.count("create Job") == 0);
  site.rig.run(1h);
  CHECK(site.count("create Job") == 1);
  CHECK(site.rig.decisions_that_replay_differently().empty());
}

TEST_CASE("a failed backup is recorded, also for a workspace that runs by then, and is repeated by the next run") {
  Stopped site(backups());
  site.rig.run(1h);
  const bool runs_meanwhile = GENERATE(false, true);
  site.set_started(runs_meanwhile);
  site.finish_job("Failed");
  CHECK(site.last_backup("successful") == "false");
  CHECK(site.last_backup("error") == "no luck");
  site.set_started(false);
  site.restart_without_journal();
  CHECK(site.count("create Job") == 1);
  site.rig.run(1h);
  site.finish_job("Complete");
  CHECK(site.last_backup("successful") == "true");
  CHECK_FALSE(site.last_backup("error"));
}

TEST_CASE("a crash after any request of a run leaves one Job") {
  Stopped site(backups());
  site.rig.hold_answers = true;
  site.rig.run(1h);
  for (int crashes = 0; crashes < 10; ++crashes) {
    site.rig.crash();
    site.rig.start();
    site.rig.run(2s);
  }
  site.rig.hold_answers = false;
  site.run();
  CHECK(site.cluster.keys("Job").size() == 1);
}

TEST_CASE("what is backed up depends on the storage type") {
  Stopped own(backups(), with_attribute("storage-type", "per-workspace"));
  own.rig.run(1h);
  CHECK(own.job_variable("BACKUP_SOURCE_PATH") == "/workspace/projects");
  CHECK(own.job().get("spec.template.spec.volumes").at(0).get("persistentVolumeClaim.claimName") == "storage-a");

  Stopped ephemeral(backups(), with_attribute("storage-type", "ephemeral"));
  ephemeral.rig.run(1h);
  CHECK(ephemeral.count("create") == 0);
}

TEST_CASE("a backup gets a copy of the registry's Secret, and fails by name without it") {
  Stopped site(backups(R"({"registry": {"authSecret": "push"}})"_json));
  site.rig.run(1h);
  CHECK(site.cluster.keys("Job").empty());
  CHECK_THAT(site.last_backup("error").string(), Contains("Secret operator/push"));

  const Json secret = R"({"metadata": {"labels": {"controller.devfile.io/watch-secret": "true"}},
      "type": "kubernetes.io/dockerconfigjson", "data": {".dockerconfigjson": "e30="}})"_json;
  site.cluster.put(Key("Secret/operator/push"), secret);
  site.rig.run(1h);
  const Json name = site.job().get("spec.template.spec.volumes").at(2).get("secret.secretName");
  CHECK(site.get(Site::key("Secret", name.str()))["data"] == secret["data"]);
  CHECK(site.job_variable("REGISTRY_AUTH_FILE") == "/tmp/.docker/.dockerconfigjson");
}

TEST_CASE("on OpenShift a backup may push to an ImageStream, which outlives the workspace") {
  Stopped site(backups(), {}, true);
  site.rig.run(1h);
  const Json binding = site.get(Site::key("RoleBinding", "devworkspace-image-builder-a"));
  CHECK(binding.get("roleRef.name") == "system:image-builder");
  CHECK(binding["subjects"].at(0)["name"] == site.job().get("spec.template.spec.serviceAccountName"));
  CHECK(is_controlled_by(binding, site.get(Site::workspace("a"))));
  CHECK(site.get(Site::key("ImageStream", "a")).get("spec.lookupPolicy.local") == true);
  CHECK_FALSE(controller_of(site.get(Site::key("ImageStream", "a"))));
}

TEST_CASE("pruning waits for a backup that is due") {
  Stopped site(apply_merge_patch(pruning(), backups()));
  site.rig.run(70min);
  CHECK(site.is_kept());
  site.end_job("Complete");
  site.run();
  CHECK_FALSE(site.is_kept());
}

}  // namespace
}  // namespace reckon::devworkspace
