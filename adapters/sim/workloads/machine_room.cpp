#include "adapters/sim/workloads/machine_room.hpp"

#include "events/object.hpp"

namespace reckon::sim {
namespace {

Json with_action(const Json& status, std::size_t task, const Json& action) {
  Items tasks = status["tasks"].to_items();
  tasks.at(task) = tasks.at(task).with("actions", Json::array({action}));
  const Json current = Json::object({{"taskID", tasks.at(task)["id"]}, {"state", action["state"]}});
  return status.with("tasks", tasks).with("currentState", current);
}

// The status after the agents' next step; null if they have none.
Json advanced(const Json& workflow, Instant now) {
  const Json status = workflow["status"];
  if (status["state"] != "PENDING" && status["state"] != "RUNNING") return {};
  const Items tasks = status["tasks"].to_items();
  const Json fate = workflow.get("spec.hardwareMap.fate");
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Json action = tasks[i]["actions"].at(0);
    if (action["state"] == "SUCCESS") continue;
    if (tasks[i]["agentID"] != status["agentID"]) return {};
    if (action["state"] == "PENDING")
      return with_action(status, i, action.with("state", "RUNNING").with("executionStart", format_time(now)))
          .with("state", "RUNNING");
    if (fate == "hang") return {};
    if (fate == "fail") return with_action(status, i, action.with("state", "FAILED")).with("state", "FAILED");
    return with_action(status, i, action.with("state", "SUCCESS"))
        .with("state", i + 1 == tasks.size() ? "POST" : "RUNNING");
  }
  return {};
}

Json next_status(const Json& object, Instant now) {
  static const Json completed = parse_json(R"({"conditions": [{"type": "Completed", "status": "True"}]})");
  return object["kind"] == "Job" ? completed : advanced(object, now);
}

}  // namespace

void play_machine_room(Stage& stage, const Change& change) {
  if (!change.after || (change.key.kind() != "Workflow" && change.key.kind() != bmc_job_kind)) return;
  stage.timeline.after(stage.random.between(1ms, 4s), [&stage, key = change.key] {
    const Json object = stage.server.get(key);
    if (const Json status = next_status(object, stage.timeline.now()))
      stage.server.update(object.with("status", status), "tinkerbell", "status");
  });
}

}  // namespace reckon::sim
