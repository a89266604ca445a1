#pragma once

#include <string>

#include "actors/workflow/system.hpp"
#include "events/object.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/story.hpp"

namespace reckon::workflow {

inline const Key workflow_key("Workflow/metal/a");
inline const Key template_key("Template/metal/install");
inline const Key machine_key("Hardware/metal/machine");
inline const std::string status_write = "patch-status Workflow/metal/a";

// Two tasks of one action each, for the agents "one" and "two". `note` is a template, whose result the first has.
inline Json template_with(const std::string& note = "plain") {
  return Json().with_path("spec.data", R"({name: install, global_timeout: 60, tasks: [
      {name: first, worker: one, actions: [{name: wipe, image: wipe, environment: {NOTE: ")" +
                                           note + R"("} }]},
      {name: second, worker: two, actions: [{name: boot, image: boot}]}]})");
}

inline Json sample_machine() {
  return parse_json(R"({"spec": {"bmcRef": {"kind": "Machine", "name": "bmc"}, "interfaces": [
      {"dhcp": {"mac": "02:00:00:00:00:01"}}, {"netboot": {"allowPXE": false, "allowWorkflow": true}}]}})");
}

inline Json workflow_with(std::string_view boot_options = "null") {
  return Json().with(
      "spec", Json::object(
                  {{"templateRef", "install"}, {"hardwareRef", "machine"}, {"bootOptions", parse_json(boot_options)}}));
}

inline void furnish(FakeCluster& cluster, const Json& workflow = workflow_with()) {
  cluster.put(template_key, template_with());
  cluster.put(machine_key, sample_machine());
  cluster.put(workflow_key, workflow);
}

// As Tinkerbell's server does, when an agent reports on a task's only action.
inline void report(FakeCluster& cluster, std::size_t task, const std::string& state, const Key& key = workflow_key) {
  const Json status = cluster.get(key)["status"];
  Items tasks = status["tasks"].to_items();
  const Json action =
      tasks.at(task)["actions"].at(0).with("state", state).with("executionStart", "1970-01-01T00:00:09Z");
  tasks.at(task) = tasks.at(task).with("actions", Json::array({action}));
  const Json current = Json::object({{"taskID", tasks.at(task)["id"]}, {"actionID", action["id"]}, {"state", state}});
  const Json whole = state != "SUCCESS" ? Json(state) : task + 1 == tasks.size() ? Json("POST") : status["state"];
  cluster.patch(key,
                Json().with("status", Json::object({{"tasks", tasks}, {"currentState", current}, {"state", whole}})));
}

inline std::string message_of(const Json& status, std::string_view condition) {
  return status["conditions"].find("type", condition)["message"].string();
}

}  // namespace reckon::workflow
