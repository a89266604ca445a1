#include "tests/e2e/steps.hpp"

#include <algorithm>

#include "events/yaml.hpp"

namespace reckon::rig {

Temporary::Temporary(Client& client, const Items& objects) : client_(client) {
  for (const Json& object : objects) keys_.push_back(key_of(client.apply(object)));
}

Temporary::~Temporary() {
  try {
    for (const Key& key : keys_) client_.remove(key);
  } catch (const RigError& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
}

Items from_yaml(const std::string& text) { return parse_yaml_documents(text, "the test's YAML"); }

Arguments lease_flags(const Sandbox& box, const char* duration, const char* renew_deadline, const char* retry_period) {
  return {"--leader-elect", "--leader-election-namespace=" + box.ns,
          fmt::format("--leader-elect-lease-duration={}", duration),
          fmt::format("--leader-elect-renew-deadline={}", renew_deadline),
          fmt::format("--leader-elect-retry-period={}", retry_period)};
}

void add_workspaces(Sandbox& box, std::size_t count) {
  box.client.apply(box.kind());
  for (std::size_t index = 0; index < count; ++index) box.client.create(box.workspace(fmt::format("w{}", index)));
}

void await_count(Sandbox& box, std::size_t workspaces) {
  eventually(fmt::format("the kind counts {} Workspaces", workspaces),
             [&] { return box.client.get(key_of(box.kind())).get("status.workspaces") == workspaces; });
}

std::int64_t settle(Sandbox& box, const Operator& reckon, std::size_t workspaces) {
  await_count(box, workspaces);
  box.await_all(workspaces, "Running");
  eventually("the kind counts their images", [&] {
    const Items all = box.client.list("Workspace", box.ns);
    const auto on_one = std::count_if(all.begin(), all.end(), [](const Json& each) {
      return each.get("spec.podTemplate.options.imageConfig") == "one";
    });
    const Json counts = box.client.get(key_of(box.kind())).get("status.podTemplateOptions.imageConfig");
    return counts.find("id", "one")["workspaces"] == on_one;
  });
  eventually("the StatefulSets have their status", [&] {
    const Items all = box.client.list("StatefulSet", box.ns);
    return std::all_of(all.begin(), all.end(), [](const Json& each) {
      return each.get("status.observedGeneration") == object_generation(each) && each.get("status.readyReplicas") == 1;
    });
  });
  return reckon.await_rest(500ms);
}

Json stateful_set(Sandbox& box, const std::string& workspace) {
  const Items found = box.children("StatefulSet", workspace);
  if (found.size() != 1) throw TransientError(fmt::format("{} has {} StatefulSets", workspace, found.size()));
  return found.front();
}

std::string image_of(const Json& pod_or_template) {
  return pod_or_template.get("spec.containers").at(0)["image"].string();
}

void set_image(Sandbox& box, const std::string& workspace, const std::string& option) {
  box.client.patch(box.key("Workspace", workspace), Json().with_path("spec.podTemplate.options.imageConfig", option));
}

void set_paused(Sandbox& box, const std::string& workspace, bool paused) {
  box.client.patch(box.key("Workspace", workspace), Json().with_path("spec.paused", paused));
}

void await_running(Sandbox& box, const std::string& workspace, const std::string& image) {
  eventually(fmt::format("a pod of {} runs {}", workspace, image), [&] {
    const Json pod = Json(box.children("Pod", workspace)).at(0);
    return image_of(pod) == image && pod.get("status.phase") == "Running";
  });
  box.await_state(workspace, "Running");
}

void await_log(const Operator& reckon, const std::string& text) {
  eventually("reckon logs \"" + text + "\"", [&] { return reckon.log().find(text) != std::string::npos; });
}

void await_unready(const Operator& reckon) {
  eventually("reckon is not ready", [&] { return !reckon.ready(); });
}

void lose_journal(Operator& reckon) {
  reckon.kill();
  output_of({"rm", "-r", "--", reckon.data_dir()});
}

double metric(const Operator& reckon, const std::string& series) {
  double sum = 0;
  const std::string text = reckon.metrics();
  for (const std::string_view line : whole_lines(text)) {
    if (line.starts_with(series)) sum += std::stod(std::string(line.substr(line.rfind(' '))));
  }
  return sum;
}

double resident_mib(const Operator& reckon) { return metric(reckon, "process_resident_memory_bytes") / (1 << 20); }

void check_one_child_each(Sandbox& box) {
  for (const Json& workspace : box.client.list("Workspace", box.ns)) {
    const std::string name(object_name(workspace));
    for (const char* kind : {"ServiceAccount", "StatefulSet", "Service"}) {
      CAPTURE(name, kind);
      CHECK(box.children(kind, name).size() == 1);
    }
  }
}

void check_no_writes(const ControlPlane& plane, ControlPlane::Mark since) {
  const std::vector<Request> writes = plane.writes(since);
  INFO(describe(writes));
  CHECK(writes.empty());
}

void check_replays(const Operator& reckon) {
  const Replay replay = reckon.replay();
  CAPTURE(replay.summary, replay.errors);
  CHECK(replay.status == 0);
  CHECK(replay.summary["decisions"].integer() > 0);
}

}  // namespace reckon::rig
