#include "tests/e2e/demo/story.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "events/object.hpp"
#include "tests/e2e/rig/sandbox.hpp"

namespace reckon::rig {
namespace {

constexpr const char* ns = "notebooks";
constexpr const char* shared_claim = "datasets";
constexpr const char* sleeper = "grace";

using Names = std::set<std::string>;

std::string listed(const Names& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text.empty() ? "none" : text;
}

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw RigError(otherwise);
}

Names claims_of(const Json& workspace) {
  const Json volumes = workspace.get("spec.podTemplate.volumes");
  Names claims;
  if (volumes["home"]) claims.insert(volumes["home"].string());
  for (const Json& volume : volumes["data"].items()) claims.insert(volume["pvcName"].string());
  return claims;
}

void print_workspaces(Client& client) {
  constexpr const char* row = "   {:<11}{:<10}{:<20}{}\n";
  fmt::print(row, "WORKSPACE", "STATE", "POD", "CLAIMS");
  for (const Json& workspace : client.list("Workspace", ns)) {
    fmt::print(row, object_name(workspace), workspace.get("status.state").str(),
               workspace.get("status.podTemplatePod.name").str(), listed(claims_of(workspace)));
  }
}

// The UIDs of the pods that the story must not disturb.
Names bystanding_pods(Client& client) {
  Names uids;
  for (const Json& pod : client.list("Pod", ns, std::string("notebooks.kubeflow.org/workspace-name!=") + sleeper)) {
    uids.emplace(object_uid(pod));
  }
  return uids;
}

void bring_up(ControlPlane& plane) {
  fmt::print("\n1. Workspaces come up.\n   $ kubectl apply -k examples\n");
  const Output applied = plane.kubectl({"apply", "-k", source_path("examples")});
  require(applied.status == 0, "kubectl refused the examples: " + applied.err);
  for (const Json& workspace : plane.client().list("Workspace", ns)) {
    await_state(plane.client(), key_of(workspace), "Running");
  }
  print_workspaces(plane.client());
}

// Prints the decisions after a seq, and returns the Workspaces that made any.
Names print_decisions(const Operator& reckon, std::int64_t after) {
  Names workspaces;
  for (const Json& record : reckon.journal(after)) {
    if (record["type"] != "decision") continue;
    const Key object(record["object"].str());
    fmt::print("   {:>5}  {}: {}\n", record["seq"].integer(), object.text(), record.get("body.made.reason").str());
    if (object.kind() == "Workspace") workspaces.emplace(object.name());
  }
  return workspaces;
}

void delete_claim(Client& client, const Operator& reckon) {
  fmt::print("\n2. A claim is deleted, and only its users wake.\n   $ kubectl delete pvc {}\n", shared_claim);
  Names users;
  Names others;
  for (const Json& workspace : client.list("Workspace", ns)) {
    (claims_of(workspace).contains(shared_claim) ? users : others).emplace(object_name(workspace));
  }
  const std::int64_t before = reckon.await_rest();
  client.remove({"PersistentVolumeClaim", ns, shared_claim});
  eventually("the claim's users have decided", [&] {
    const Names decided = reckon.deciders(before);
    return std::all_of(users.begin(), users.end(),
                       [&](const std::string& user) { return decided.contains(Key("Workspace", ns, user).text()); });
  });
  reckon.await_rest();

  fmt::print("   The journal's decisions since then:\n");
  const Names woken = print_decisions(reckon, before);
  require(woken == users, "the claim's users are " + listed(users) + ", but those that decided are " + listed(woken));
  fmt::print("   Woke: {}. Slept on: {}.\n", listed(woken), listed(others));
  const Json claim = client.get({"PersistentVolumeClaim", ns, shared_claim});
  require(is_terminating(claim), "the claim did not wait for the pods that mount it");
  fmt::print("   Kubernetes keeps the claim for as long as their pods mount it.\n");
}

void kill_and_resume(ControlPlane& plane, Operator& reckon) {
  fmt::print("\n3. The operator is killed, and resumes from its journal.\n   $ kill -9 {}\n", reckon.process().pid());
  Client& client = plane.client();
  const Names pods = bystanding_pods(client);
  reckon.kill();
  const Key paused("Workspace", ns, sleeper);
  client.patch(paused, Json().with_path("spec.paused", true));
  fmt::print("   While it is down, {} is asked to pause. Then it starts again.\n", sleeper);

  const ControlPlane::Mark mark = plane.mark();
  reckon.start();
  await_state(client, paused, "Paused");
  reckon.await_rest();
  print_workspaces(client);

  fmt::print("   The API server's audit log has these writes since the restart:\n");
  for (const Request& write : plane.writes(mark)) {
    if (write.resource == "events") continue;
    fmt::print("     {} {} {}\n", write.verb, write.resource, write.name);
    require(write.name.find(sleeper) != std::string::npos, "it wrote to " + write.name + ", which had not changed");
  }
  require(bystanding_pods(client) == pods, "the restart replaced a pod");
  fmt::print("   The other {} pods are the ones that ran before.\n", pods.size());
}

void replay(const Operator& reckon) {
  fmt::print("\n4. The journal replays, with no cluster.\n   $ reckon replay {}\n", reckon.data_dir());
  const Replay result = reckon.replay();
  require(result.status == 0 && result.summary["decisions"].integer() > 0,
          "replay failed: " + result.summary.dump() + result.errors);
  fmt::print("   {} records; {} decisions made again; {} diverged.\n", result.summary["records"].integer(),
             result.summary["decisions"].integer(), result.summary["diverged"].integer());
}

}  // namespace

void tell_story(ControlPlane& plane, Operator& reckon) {
  bring_up(plane);
  delete_claim(plane.client(), reckon);
  kill_and_resume(plane, reckon);
  replay(reckon);
}

}  // namespace reckon::rig
