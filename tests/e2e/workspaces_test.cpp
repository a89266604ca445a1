// What users of Workspaces see, beyond what upstream's controller does.
#include "tests/e2e/steps.hpp"

namespace reckon::rig {
namespace {

void set_variable(Sandbox& box, const std::string& value) {
  const Json variable = Json::object({{"name", "EDITION"}, {"value", value}});
  box.client.patch(key_of(box.kind()), Json().with_path("spec.podTemplate.extraEnv", Json::array({variable})));
}

Json variable_of(Sandbox& box, const std::string& workspace) {
  const Json container = stateful_set(box, workspace).get("spec.template.spec.containers").at(0);
  return container["env"].find("name", "EDITION")["value"];
}

Json status_of(Sandbox& box, const std::string& workspace) {
  return box.client.get(box.key("Workspace", workspace))["status"];
}

void await_pending_restart(Sandbox& box, const std::string& workspace, bool pending) {
  eventually(fmt::format("pendingRestart of {} is {}", workspace, pending),
             [&] { return status_of(box, workspace)["pendingRestart"] == pending; });
}

}  // namespace

TEST_CASE("a malformed Workspace gets a status and an Event, and harms no other", "[workspaces]") {
  Sandbox box;
  const Operator reckon(box.plane, {.flags = {"--log-format=json"}});
  box.client.apply(box.kind());
  const std::vector<std::pair<Json, std::string>> malformed = {
      {box.workspace("with.dot"), "has a dot"},
      {box.workspace(std::string(64, 'n')), "longer than"},
      {box.workspace("kindless").with_path("spec.kind", "missing"), "no WorkspaceKind missing"},
      {box.workspace("optionless").with_path("spec.podTemplate.options.imageConfig", "three"), "three"},
      {box.workspace("refused").with_path("spec.podTemplate.podMetadata.labels.team", "no spaces"), "no spaces"},
  };
  for (const auto& [workspace, cause] : malformed) box.client.create(workspace);
  box.client.create(box.workspace("sound"));
  box.await_state("sound", "Running");

  for (const auto& [workspace, cause] : malformed) {
    const std::string name(object_name(workspace));
    const Json message = box.await_state(name, "Error").get("status.stateMessage");
    CHECK_THAT(message.string(), Contains(cause));
    eventually("an Event says so about " + name, [&] {
      const Json event = Json(box.client.list("Event", box.ns)).find("message", message.str());
      return event["type"] == "Warning" && event.get("involvedObject.name") == name;
    });
  }
  box.client.patch(box.key("Workspace", "refused"), R"({"spec": {"podTemplate": {"podMetadata": null}}})"_json);
  box.await_state("refused", "Running");
  CHECK(reckon.ready());

  for (const char* series : {"controller_runtime_reconcile_total", "controller_runtime_reconcile_errors_total",
                             "rest_client_requests_total{code=\"422\"", "reckon_event_to_write_seconds_count",
                             "reckon_journal_sync_seconds_count", "reckon_journal_size_bytes", "reckon_actors"}) {
    eventually(fmt::format("{} is above zero", series), [&] { return metric(reckon, series) > 0; });
  }

  // Each write's log line leads to its decision.
  const std::string log = reckon.log();
  std::map<std::int64_t, Json> deciders;
  for (const Json& record : reckon.journal()) deciders[record["seq"].integer()] = record["object"];
  CHECK_THAT(log, Contains("\"effects\""));
  for (const std::string_view text : whole_lines(log)) {
    if (const Json line = parse_json(text); line["effects"]) CHECK(deciders[line["seq"].integer()] == line["object"]);
  }
  check_replays(reckon);
}

TEST_CASE("with on-next-start a kind's edit waits for a pause, and the user's own does not", "[workspaces]") {
  Sandbox box;
  Operator reckon(box.plane, {.flags = {"--restart-policy=on-next-start"}});
  add_workspaces(box, 2);
  box.await_all(2, "Running");
  set_variable(box, "new");
  for (const char* name : {"w0", "w1"}) await_pending_restart(box, name, true);
  settle(box, reckon, 2);

  const ControlPlane::Mark mark = box.plane.mark();
  reckon.kill();
  reckon.start();
  reckon.await_rest(1s);
  lose_journal(reckon);
  reckon.start();
  reckon.await_rest(1s);
  check_no_writes(box.plane, mark);
  for (const char* name : {"w0", "w1"}) CHECK(object_generation(stateful_set(box, name)) == 1);

  set_paused(box, "w0", true);
  box.await_state("w0", "Paused");
  set_paused(box, "w0", false);
  CHECK(box.await_state("w0", "Running").get("status.pendingRestart") == false);
  CHECK(variable_of(box, "w0") == "new");
  CHECK_FALSE(variable_of(box, "w1"));

  set_image(box, "w1", "two");
  await_running(box, "w1", image_two);
  await_pending_restart(box, "w1", false);
  CHECK(variable_of(box, "w1") == "new");
  check_replays(reckon);
}

TEST_CASE("by default a kind's edit reaches a running Workspace at once", "[workspaces]") {
  Sandbox box;
  const Operator reckon(box.plane);
  add_workspaces(box, 1);
  box.await_state("w0", "Running");
  set_variable(box, "new");
  eventually("the StatefulSet has it", [&] { return variable_of(box, "w0") == "new"; });
  CHECK(status_of(box, "w0")["pendingRestart"] == false);
}

TEST_CASE("only deferUpdates false moves a Workspace's options, and only once it is paused", "[workspaces]") {
  Sandbox box;
  const Operator reckon(box.plane);
  constexpr const char* images = "spec.podTemplate.options.imageConfig.values";
  const Json values = box.kind().get(images);
  box.client.apply(
      box.kind().with_path(images, Json::array({values.at(0).with_path("redirect.to", "two"), values.at(1)})));
  const Members choices = {{"eager", false}, {"deferring", true}, {"silent", Json()}};
  const auto option_of = [&](const std::string& name) {
    return box.client.get(box.key("Workspace", name)).get("spec.podTemplate.options.imageConfig");
  };
  for (const auto& [name, defer] : choices)
    box.client.create(box.workspace(name).with_path("spec.deferUpdates", defer));
  box.await_all(choices.size(), "Running");
  for (const auto& [name, defer] : choices) {
    CAPTURE(name);
    CHECK(option_of(name) == "one");
    CHECK(status_of(box, name)["pendingRestart"] == true);
    set_paused(box, name, true);
  }
  box.await_all(choices.size(), "Paused");
  await_pending_restart(box, "eager", false);
  for (const auto& [name, defer] : choices) {
    CAPTURE(name);
    CHECK(option_of(name) == (defer == false ? "two" : "one"));
  }
  check_replays(reckon);
}

}  // namespace reckon::rig
