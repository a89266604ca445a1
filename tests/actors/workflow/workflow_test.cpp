// One Workflow, or one Hardware, from its first status to its last.
#include <algorithm>

#include "tests/actors/workflow/samples.hpp"

namespace reckon::workflow {
namespace {

constexpr const char* netboot = R"({"bootMode": "netboot"})";

Key job_key(std::string_view name = "netboot-a") { return {"Job.bmc.tinkerbell.org", "metal", name}; }

struct WorkflowStory : Story {
  explicit WorkflowStory(std::string_view boot_options = "null") : Story(tinkerbell_system(), workflow_key) {
    furnish(cluster, workflow_with(boot_options));
  }
  std::string state() const { return status()["state"].string(); }

  void end_job(const Key& job, const char* type) {
    const Json condition = Json::object({{"type", type}, {"status", "True"}, {"message", "no answer from the BMC"}});
    cluster.patch(job, Json().with_path("status.conditions", Json::array({condition})));
  }
  std::ptrdiff_t jobs_made() const {
    return std::count_if(cluster.history().begin(), cluster.history().end(), [](const FakeCluster::Change& change) {
      return change.key.kind() == job_key().kind() && !change.before;
    });
  }
};

TEST_CASE("a plain Workflow takes one write, and is rendered only once") {
  WorkflowStory story;
  CHECK(story.settle() == Requests{status_write});
  CHECK(story.state() == "PENDING");
  CHECK(story.status()["agentID"] == "one");
  CHECK_FALSE(story.memo);
  story.cluster.put(template_key, template_with("edited"));
  story.restart();
  CHECK(story.wait(24h).empty());
}

TEST_CASE("a Workflow names what it lacks, once, and is rendered when that is there") {
  WorkflowStory story;
  const auto waits_for = [&](const std::string& cause) {
    CHECK(story.wait(1h) == Requests{status_write});
    CHECK(story.status()["templateRendering"] == "failed");
    CHECK_THAT(message_of(story.status(), rendered_condition), Contains(cause));
  };
  story.cluster.remove(template_key);
  story.cluster.remove(machine_key);
  waits_for("Template install");
  story.cluster.put(template_key, template_with("{{ .absent }}"));
  waits_for("Hardware machine");
  story.cluster.put(machine_key, sample_machine());
  waits_for("absent");
  story.cluster.put(template_key, template_with());
  story.settle();
  CHECK(story.state() == "PENDING");
}

TEST_CASE("a rendered status that the server refuses is reported, and tried again") {
  const int code = GENERATE(413, 422, 500);
  const bool edited = GENERATE(false, true);
  CAPTURE(code, edited);
  WorkflowStory story;
  story.cluster.refuse = [code](const Effect& effect) {
    return effect.body.get("status.tasks") ? std::optional(Outcome{.code = code, .message = "request is too large"})
                                           : std::nullopt;
  };
  story.settle();
  CHECK(story.state().empty());
  CHECK(story.status()["templateRendering"] == "failed");
  CHECK_THAT(message_of(story.status(), rendered_condition), Contains("too large"));
  const std::string version = story.cluster.version();
  CHECK(story.wait(1h).size() < 50);
  CHECK(story.cluster.version() == version);

  story.cluster.refuse = {};
  if (edited) story.cluster.put(template_key, template_with("shorter"));
  story.wait(edited ? 5s : 300s);
  CHECK(story.state() == "PENDING");
  CHECK_FALSE(story.memo);
}

TEST_CASE("a passing failure of the server is no refusal") {
  WorkflowStory story;
  story.decide();
  story.fail({.code = 500, .message = "leader changed"});
  story.settle();
  CHECK(story.state() == "PENDING");
}

TEST_CASE("a disabled Workflow gets its agent and nothing else") {
  WorkflowStory story(netboot);
  story.cluster.patch(story.key, Json().with_path("spec.disabled", true));
  CHECK(story.settle() == Requests{status_write});
  CHECK(story.status() == Json::object({{"agentID", "one"}}));
}

TEST_CASE("the next agent takes over when a task has succeeded") {
  WorkflowStory story;
  story.settle();
  report(story.cluster, 0, "RUNNING");
  story.settle();
  CHECK(story.status()["agentID"] == "one");
  report(story.cluster, 0, "SUCCESS");
  story.settle();
  CHECK(story.status()["agentID"] == "two");
  report(story.cluster, 1, "SUCCESS");
  story.settle();
  CHECK(story.state() == "SUCCESS");
}

TEST_CASE("the global timeout runs on our clock from the first action") {
  WorkflowStory story;
  story.wait(1h);
  report(story.cluster, 0, "RUNNING");
  story.wait(59s);
  REQUIRE(story.state() == "RUNNING");

  SECTION("and outlasts the journal") {
    story.restart();
    CHECK(story.wait(1s) == Requests{status_write});
    CHECK(story.state() == "TIMEOUT");
  }
  SECTION("but never overwrites a final state that the server wrote just before") {
    story.now += 1s;
    REQUIRE(story.decide().effects.size() == 1);
    story.watching = false;
    report(story.cluster, 0, "FAILED");
    story.wait(1h);
    CHECK(story.state() == "FAILED");
  }
}

TEST_CASE("the global timeout also runs when the first task has no actions") {
  WorkflowStory story;
  story.cluster.put(template_key, Json().with_path("spec.data", R"({name: install, global_timeout: 60, tasks: [
      {name: first, worker: one}, {name: second, worker: one, actions: [{name: boot, image: boot}]}]})"));
  story.settle();
  report(story.cluster, 1, "RUNNING");
  story.wait(61s);
  CHECK(story.state() == "TIMEOUT");
}

TEST_CASE("a machine's power is cycled once, wherever reckon crashes") {
  const int crash_at = GENERATE(range(1, 7));
  const bool applied = GENERATE(false, true);
  const bool journal_lost = GENERATE(false, true);
  CAPTURE(crash_at, applied, journal_lost);
  WorkflowStory story(netboot);
  for (int turn = 1; turn < crash_at; ++turn) {
    story.decide();
    story.succeed();
  }
  story.decide();
  applied ? story.lose_answers() : story.fail({});
  if (journal_lost) story.restart();
  story.settle();  // With no pause, or frequent crashes would starve it.
  CHECK(story.state() == "PREPARING");
  story.end_job(job_key(), "Completed");
  story.settle();
  CHECK(story.state() == "PENDING");
  CHECK(story.jobs_made() == 1);
}

TEST_CASE("a Job that fails or is deleted fails its Workflow, and is not made again") {
  WorkflowStory story(netboot);
  story.settle();
  CHECK(story.cluster.get(job_key()).get("spec.tasks").at(1) ==
        parse_json(R"({"oneTimeBootDeviceAction": {"device": ["pxe"]}})"));
  const bool deleted = GENERATE(false, true);
  deleted ? story.cluster.remove(job_key()) : story.end_job(job_key(), "Failed");
  story.restart();
  story.wait(1min);
  CHECK(story.state() == "FAILED");
  CHECK_THAT(message_of(story.status(), "BootJobFailed"), Contains(deleted ? "deleted" : "no answer from the BMC"));
  CHECK(story.jobs_made() == 1);
}

TEST_CASE("a Workflow that has moved on unseen makes no Job") {
  WorkflowStory story(netboot);
  story.decide();
  story.succeed();
  story.watching = false;
  story.cluster.patch(story.key, Json().with_path("status.state", "SUCCESS"));
  story.wait(1min);
  CHECK(story.jobs_made() == 0);
}

TEST_CASE("a leftover Job goes before its Tasks, unless it is another's") {
  WorkflowStory story(netboot);
  const Key task("Task.bmc.tinkerbell.org/metal/netboot-a-task-0");
  story.cluster.put(task, parse_json(R"({"metadata": {"labels": {"owner-name": "netboot-a"}}})"));
  story.cluster.put(job_key(),
                    parse_json(R"({"metadata": {"ownerReferences": [{"kind": "Cluster", "controller": true}]}})"));
  story.end_job(job_key(), "Completed");
  CHECK(story.wait(1h) == Requests{status_write, status_write});
  CHECK_THAT(message_of(story.status(), "BootJobSetupFailed"), Contains("someone else"));

  story.cluster.patch(job_key(), parse_json(R"({"metadata": {"ownerReferences": null}})"));
  Requests writes = story.settle();
  std::erase_if(writes, [](const std::string& request) { return request.starts_with("read"); });
  CHECK(writes ==
        Requests{"delete " + job_key().text(), "delete " + task.text(), "create " + job_key().text(), status_write});
  CHECK(story.state() == "PREPARING");
  CHECK(message_of(story.status(), "BootJobSetupFailed").empty());
}

TEST_CASE("a Workflow whose status is cleared boots its machine anew") {
  WorkflowStory story(netboot);
  story.settle();
  story.end_job(job_key(), "Completed");
  story.settle();
  story.cluster.put(story.key, story.object().with("status", {}));
  story.settle();
  CHECK(story.state() == "PREPARING");
  CHECK(story.jobs_made() == 2);
}

TEST_CASE("a Job that cannot be made fails the Workflow, with the cause") {
  const auto [options, cause] = GENERATE(
      table<std::string, std::string>({{R"({"bootMode": "isoboot"})", "isoURL"},
                                       {netboot, "over quota"},
                                       {R"({"bootMode": "customboot", "custombootConfig": {"preparingActions": [
             {"virtualMediaAction": {"kind": "CD", "mediaURL": "{{ .Hardware.Nonsense }}"}}]}})",
                                        "Nonsense"}}));
  WorkflowStory story(options);
  story.cluster.refuse = [](const Effect& effect) {
    return effect.verb == Verb::create ? std::optional(Outcome{.code = 403, .message = "over quota"}) : std::nullopt;
  };
  story.wait(1min);
  CHECK(story.state() == "FAILED");
  CHECK_THAT(story.status()["conditions"].dump(), Contains(cause));
}

TEST_CASE("an ISO is ejected before the Workflow succeeds") {
  WorkflowStory story(R"({"bootMode": "iso", "isoURL": "http://images.test/hook.iso"})");
  story.settle();
  story.end_job(job_key("iso-mount-a"), "Completed");
  story.settle();
  report(story.cluster, 1, "SUCCESS");
  story.settle();
  CHECK(story.state() == "POST");
  story.end_job(job_key("iso-eject-a"), "Completed");
  story.settle();
  CHECK(story.state() == "SUCCESS");
}

TEST_CASE("an edit to a Hardware that is being toggled is kept") {
  Story story(tinkerbell_system(), machine_key);
  story.cluster.put(machine_key, sample_machine());
  story.tally = Json::object({{"!allow a 1", 1}});
  REQUIRE(story.decide().effects.size() == 1);
  story.watching = false;
  story.cluster.patch(machine_key, parse_json(R"({"spec": {"interfaces": [{"dhcp": {"hostname": "new"}}]}})"));
  story.settle();
  REQUIRE(story.last().messages.at(answer_topic(machine_key))["needs"] == 2);
  story.tally = Json::object({{"!allow a 1", 2}});
  story.settle();
  CHECK(story.object().get("spec.interfaces") ==
        parse_json(R"([{"dhcp": {"hostname": "new"}, "netboot": {"allowPXE": true}}])"));

  story.watching = true;
  story.cluster.put(machine_key, sample_machine());
  CHECK(story.wait(1h).empty());  // The request was carried out, so a later edit stands.
}

TEST_CASE("of opposite toggles that wait together, the machine is left able to boot") {
  Story story(tinkerbell_system(), machine_key);
  story.cluster.put(machine_key, sample_machine());
  story.tally = Json::object({{"!allow new 2", 1}, {"!forbid old 1", 1}});
  CHECK(story.wait(1h).size() == 1);
  REQUIRE(story.last().messages.at(answer_topic(machine_key))["needs"] == 2);
  story.tally = story.tally.with("!allow new 2", 2);
  CHECK(story.wait(1h).size() == 1);
  CHECK(story.object().get("spec.interfaces").at(1).get("netboot.allowPXE") == true);
  CHECK(story.last().messages.at(answer_topic(machine_key))["finished"].size() == 2);
}

}  // namespace
}  // namespace reckon::workflow
