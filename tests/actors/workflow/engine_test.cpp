// Workflows among each other, their Hardware's actor and the journal.
#include "actors/workflow/reference_rules.hpp"
#include "events/sensitivity.hpp"
#include "tests/actors/workflow/samples.hpp"
#include "tests/support/engine_rig.hpp"

namespace reckon::workflow {
namespace {

constexpr const char* toggling = R"({"toggleAllowNetboot": true})";
constexpr const char* password = "hunter2";  // It serves as a Secret's data too: nothing here decodes that.
const Key secret_key("secrets/metal/login");

struct Site : EngineRig {
  Site() : EngineRig({&tinkerbell_system()}) {}
  Json status(const Key& key = workflow_key) const { return cluster.get(key)["status"]; }
  Json allows_netboot() const { return cluster.get(machine_key).get("spec.interfaces").at(0).get("netboot.allowPXE"); }

  void refer_to_secret(const std::string& note) {
    options.settings = options.settings.with(allow_setting, R"({"reference": {"name": ["login"]}})");
    furnish(cluster);
    cluster.put(template_key, template_with(note));
    cluster.patch(machine_key, parse_json(R"({"spec": {"references": {
        "login": {"version": "v1", "resource": "secrets", "namespace": "metal", "name": "login"},
        "other": {"version": "v1", "resource": "secrets", "namespace": "metal", "name": "other"}}}})"));
  }
  void put_secret() { cluster.put(secret_key, Json::object({{"kind", "Secret"}}).with_path("data.word", password)); }

  // How many records hold the password. Each of them must be marked.
  std::size_t records_with_password() {
    std::size_t count = 0;
    for (int type = 0; type <= static_cast<int>(RecordType::served); ++type) {
      for (const Fact& record : records(static_cast<RecordType>(type))) {
        count += record->body.dump().find(password) != std::string::npos ? 1 : 0;
        CHECK_THAT(encode(*censored(record)).dump(), !Contains(password));
        CHECK_THAT(record->body.get("made.reason").dump() + record->body.get("made.memo").dump(), !Contains(password));
      }
    }
    return count;
  }
};

TEST_CASE("only a Hardware's actor writes it, and once for Workflows that agree") {
  Site site;
  furnish(site.cluster, workflow_with(toggling));
  const Key second("Workflow/metal/b");
  site.cluster.put(second, workflow_with(toggling));
  site.start();
  site.run(1min);
  CHECK(site.status()["state"] == "PENDING");
  CHECK(site.status(second)["state"] == "PENDING");
  CHECK(site.allows_netboot() == true);
  const Requests requests = site.take_requests();
  CHECK(std::count(requests.begin(), requests.end(), "patch " + machine_key.text()) == 1);
  CHECK(site.engine().vitals().actors == 2);

  report(site.cluster, 1, "SUCCESS");
  site.run(1min);
  CHECK(site.status()["state"] == "SUCCESS");
  CHECK(site.allows_netboot() == false);
  site.take_requests();
  site.stop();
  site.start();
  site.run(1h);
  CHECK(site.take_requests().empty());
  CHECK(site.decisions_that_replay_differently().empty());
}

TEST_CASE("a toggle that the server refuses fails the Workflow") {
  Site site;
  furnish(site.cluster, workflow_with(toggling));
  site.cluster.refuse = [](const Effect& effect) {
    return effect.target == machine_key ? std::optional(Outcome{.code = 422, .message = "frozen"}) : std::nullopt;
  };
  site.start();
  site.run(1min);
  CHECK(site.status()["state"] == "FAILED");
  CHECK_THAT(message_of(site.status(), "AllowNetbootTrue"), Contains("frozen"));
}

TEST_CASE("a Template wakes only the Workflows that wait for it") {
  Site site;
  furnish(site.cluster);
  const Key waiting("Workflow/metal/waiting");
  site.cluster.put(waiting, workflow_with().with_path("spec.templateRef", "late"));
  site.start();
  site.run(1h);
  const std::size_t before = site.decisions();
  site.cluster.put(template_key, template_with("edited"));
  site.run(1h);
  CHECK(site.decisions() == before);
  site.cluster.put(Key("Template/metal/late"), template_with());
  site.run(1s);
  CHECK(site.status(waiting)["state"] == "PENDING");
  CHECK(site.decisions() == before + 2);
}

TEST_CASE("without Rufio's CRDs, only a boot mode waits") {
  Site site;
  furnish(site.cluster, workflow_with(R"({"bootMode": "netboot"})"));
  const Key plain("Workflow/metal/plain");
  site.cluster.put(plain, workflow_with());
  site.unserved = {sources().jobs.id, sources().tasks.id};
  site.start();
  site.run(1min);
  CHECK(site.status(plain)["state"] == "PENDING");
  CHECK_THAT(message_of(site.status(), "BootJobSetupFailed"), Contains("not installed"));
  site.unserved.clear();
  site.run(1min);
  CHECK(site.status().get("bootOptions.jobs.netboot-a.uid"));
}

TEST_CASE("every record with a Secret's value is marked, also in a journal that starts later") {
  Site site;
  site.refer_to_secret("{{ .references.login.data.word }}");
  site.start();
  site.run(1h);
  CHECK_THAT(message_of(site.status(), rendered_condition),
             Contains("login does not exist") && Contains("other is denied"));
  CHECK(site.take_requests().size() < 30);

  site.put_secret();
  site.run(5min);
  REQUIRE_THAT(site.status()["tasks"].dump(), Contains(password));
  site.cluster.refuse = [](const Effect&) { return Outcome{.code = 422, .message = password}; };
  report(site.cluster, 0, "RUNNING");
  site.run(1s);
  CHECK(site.records_with_password() >= 4);
  CHECK(site.decisions_that_replay_differently().empty());

  Site later;
  const bool by_upstream = GENERATE(false, true);
  later.cluster.put(workflow_key, by_upstream ? site.cluster.get(workflow_key).with_path("metadata.annotations", {})
                                              : site.cluster.get(workflow_key).with_path("spec.hardwareRef", {}));
  later.start();
  later.run(1s);
  CHECK(later.records_with_password() >= 2);
}

TEST_CASE("a Workflow that reads no Secret is not marked") {
  Site site;
  furnish(site.cluster);
  site.start();
  site.run(1s);
  for (const Fact& record : site.records(RecordType::decision)) CHECK_FALSE(is_sensitive(*record));
}

TEST_CASE("an error never quotes a Secret") {
  Site site;
  site.refer_to_secret("{{ range .references.login.data.word }}{{ end }}");
  site.put_secret();
  site.start();
  site.run(1s);
  CHECK_THAT(message_of(site.status(), rendered_condition), Contains("range") && !Contains(password));
}

TEST_CASE("a reference that cannot be read for now is not taken for missing") {
  Site site;
  site.refer_to_secret("{{ len .references }}");
  site.put_secret();
  site.cluster.refuse = [](const Effect& effect) {
    return effect.target == secret_key ? std::optional(Outcome{.code = 503}) : std::nullopt;
  };
  site.start();
  site.run(1min);
  CHECK_THAT(message_of(site.status(), rendered_condition), Contains("for now"));
  site.cluster.refuse = {};
  site.run(2min);
  CHECK(site.status()["tasks"].at(0)["actions"].at(0).get("environment.NOTE") == "1");
}

TEST_CASE("a refused status backs off, and its references with it") {
  Site site;
  site.refer_to_secret("plain");
  site.cluster.refuse = [](const Effect& effect) {
    return is_write(effect.verb) ? std::optional(Outcome{.code = 403}) : std::nullopt;
  };
  site.start();
  site.run(10min);
  CHECK(site.take_requests().size() < 60);
}

TEST_CASE("a Workflow fails for a missing Hardware only once that has been read live") {
  const bool exists = GENERATE(true, false);
  Site site;
  site.start();
  site.run();
  site.held_sources = {sources().hardware.id};
  if (exists) site.cluster.put(machine_key, sample_machine());
  site.cluster.put(workflow_key, workflow_with(toggling).with_path("status.state", "PREPARING"));  // By another leader.
  site.run(1min);
  CHECK(site.status()["state"] == (exists ? "PENDING" : "FAILED"));
}

TEST_CASE("a Hardware whose watch is a moment behind is not reported missing") {
  Site site;
  furnish(site.cluster);
  site.cluster.remove(machine_key);
  site.start();
  site.run(500ms);
  CHECK_FALSE(site.status());
  SECTION("it comes") {
    site.cluster.put(machine_key, sample_machine());
    site.run(2s);
    CHECK(site.take_requests().size() == 1);
    CHECK(site.status()["state"] == "PENDING");
  }
  SECTION("it does not") {
    site.run(1s);
    CHECK_THAT(site.status().dump(), Contains("does not exist"));
  }
}

TEST_CASE("a toggle is not repeated after another leader has done it, and undone it") {
  Site site;
  site.start();
  site.run();
  site.hold_answers = true;
  furnish(site.cluster, workflow_with(toggling).with_path("status.state", "PREPARING"));
  site.run();  // It has been read live, and the answer is on its way.
  site.held_sources = {sources().workflows.id};
  const Json interface = site.cluster.get(machine_key).get("spec.interfaces").at(0);
  for (const bool allow : {true, false}) {
    const Json interfaces = Json::array({interface.with_path("netboot.allowPXE", allow)});
    site.cluster.patch(machine_key, Json().with_path("spec.interfaces", interfaces));
  }
  site.cluster.patch(workflow_key, Json().with_path("status.state", "SUCCESS"));
  site.run();
  site.hold_answers = false;
  site.run(1min);
  CHECK(site.allows_netboot() == false);
}

TEST_CASE("a Hardware that is edited just before its toggle costs one more read") {
  Site site;
  site.start();
  site.run();
  site.hold_answers = true;
  furnish(site.cluster, workflow_with(toggling).with_path("status.state", "PREPARING"));
  site.run();
  site.cluster.patch(machine_key, Json().with_path("spec.agentID", "edited"));
  site.run();
  site.hold_answers = false;
  site.run(1min);
  CHECK(site.allows_netboot() == true);
  const Requests requests = site.take_requests();
  CHECK(std::count(requests.begin(), requests.end(), "read " + workflow_key.text()) == 2);
}

TEST_CASE("a toggle that got no answer cannot land after the next Workflow has found the Hardware right") {
  Site site;
  furnish(site.cluster, workflow_with(toggling));
  site.start();
  site.run(1min);
  site.cluster.refuse = [](const Effect& effect) {
    return effect.target == machine_key && is_write(effect.verb) ? std::optional(Outcome{}) : std::nullopt;
  };
  report(site.cluster, 1, "SUCCESS");
  site.run(1s);
  site.cluster.remove(workflow_key);
  site.run(1s);
  site.cluster.refuse = {};
  const Json unanswered_on = site.cluster.get(machine_key);
  site.cluster.put(workflow_key, workflow_with(toggling));
  site.run(10s);
  CHECK(site.status()["state"] == "PENDING");
  CHECK(site.allows_netboot() == true);
  CHECK(site.cluster.get(machine_key) != unanswered_on);
  site.run(5min);
  CHECK(site.engine().vitals().actors == 1);
}

TEST_CASE("a Job that another leader made after it was looked for has not been deleted") {
  const Key job("Job.bmc.tinkerbell.org/metal/netboot-a");
  Site site;
  site.start();
  site.run();
  site.held_sources = {sources().jobs.id};
  site.hold_answers = true;
  furnish(site.cluster, workflow_with(R"({"bootMode": "netboot"})").with_path("status.state", "PREPARING"));
  site.run();
  const Json made = site.cluster.put(job, Json::object());
  const Json entry = Json::object({{"uid", object_uid(made)}, {"existingJobDeleted", true}});
  site.cluster.patch(workflow_key, Json().with_path("status.bootOptions.jobs.netboot-a", entry));
  site.run();
  site.hold_answers = false;
  site.run(1min);
  CHECK(site.status()["state"] == "PREPARING");
}

}  // namespace
}  // namespace reckon::workflow
