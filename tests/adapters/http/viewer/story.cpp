#include "tests/adapters/http/viewer/story.hpp"

#include "actors/workspace/system.hpp"
#include "tests/store/toy_journal.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/workspace_samples.hpp"

namespace reckon::viewer {
namespace {

Json written_by(const char* manager, const EngineRig& rig, const Json& object) {
  const Json entry = Json::object({{"manager", manager}, {"time", format_time(rig.loop.now())}});
  return object.with_path("metadata.managedFields", Json::array({entry}));
}

void edit_kind(EngineRig& rig, const char* home) {
  const Json kind = samples::kind(Json().with_path("spec.podTemplate.volumeMounts.home", home));
  const Json variable = Json::object({{"name", "HOME"}, {"value", home}});
  const Key key("WorkspaceKind/lab");
  const Json spec = kind["spec"].with_path("podTemplate.extraEnv", Json::array({variable}));
  rig.cluster.put(key, written_by("kubectl-edit", rig, rig.cluster.get(key).with("spec", spec)));
  // Deciding and writing take time, as on a cluster, so that their marks lie apart.
  rig.hold_turns = rig.hold_requests = true;
  rig.run(150ms);
  rig.hold_turns = false;
  rig.run(350ms);
  rig.hold_requests = false;
  rig.run(700ms);
}

void start_pod(EngineRig& rig, std::string_view workspace) {
  for (const Key& set : rig.cluster.keys("StatefulSet")) {
    if (set.name().find(workspace) == std::string_view::npos) continue;
    rig.cluster.patch(set, written_by("kube-controller-manager", rig, {}));
    samples::observe(rig.cluster, set);
    const Key pod("Pod", set.ns(), std::string(set.name()) + "-0");
    if (rig.cluster.get(pod)) rig.cluster.remove(pod);
    rig.run(1200ms);
    samples::start_pod(rig.cluster, set);
  }
  rig.run(5s);
}

}  // namespace

std::vector<Fact> story() {
  EngineRig rig({&workspaces_system()});
  rig.cluster.mutate = [&](const Key& /*key*/, const Json& object) { return written_by("reckon", rig, object); };
  rig.cluster.put(Key("Namespace/team"), Json::object());
  rig.start();
  edit_kind(rig, "/home/before");
  for (const char* name : {"ada", "grace", hostile_text}) {
    rig.cluster.put({"Workspace", "team", name}, written_by("kubectl-create", rig, samples::workspace()));
    rig.run(2s);
    start_pod(rig, name);
  }

  rig.cluster.refuse = [](const Effect& effect) -> std::optional<Outcome> {
    if (effect.target.kind() != "StatefulSet" || !effect.target.name().starts_with("ws-grace")) return std::nullopt;
    return Outcome{.code = 403, .reason = "Forbidden", .message = hostile_text};
  };
  edit_kind(rig, "/home/after");
  start_pod(rig, "ada");
  rig.stop();

  std::vector<Fact> records = rig.journal.records;
  records.push_back(std::make_shared<const Record>(Record{.seq = next(rig.journal.last()),
                                                          .time = rig.loop.now(),
                                                          .type = RecordType::observation,
                                                          .object = Key("Workflow/team/secret"),
                                                          .topic = "workflows",
                                                          .body = Json().with_path("status.password", secret_value),
                                                          .note = Json::object({{"sensitive", true}})}));
  return records;
}

void write_journal(const std::string& directory, const std::vector<Fact>& records) {
  Journal journal = Journal::open(DataDirectory::open(directory), {.cluster = "story"});
  const auto kept = static_cast<std::ptrdiff_t>(number(journal.last()));
  if (!records.empty()) must_commit(journal, {.records = {records.begin() + kept, records.end()}}, true);
}

}  // namespace reckon::viewer
