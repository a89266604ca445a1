// Starting: on bad input, and on a cluster that lacks some of what reckon can work with.
#include "tests/e2e/steps.hpp"

namespace reckon::rig {
namespace {

// For a ServiceAccount that nothing is granted to.
std::string powerless_kubeconfig(Sandbox& box, const Folder& folder) {
  const Json account = box.client.create(
      Json().with("kind", "ServiceAccount").with("metadata", Json::object({{"namespace", box.ns}, {"name", "none"}})));
  const Json issued = box.client.call("POST", box.client.path(key_of(account), "token"), R"({"spec": {}})"_json);
  std::string text = read_file(box.plane.kubeconfig("reckon"));
  const std::string token = box.plane.token("reckon");
  write_file(folder / "powerless", text.replace(text.find(token), token.size(), issued.get("status.token").str()));
  return folder / "powerless";
}

}  // namespace

TEST_CASE("bad input ends reckon with one line that names the cause", "[start]") {
  Sandbox box;
  const Operator running(box.plane);
  const Folder folder;
  write_file(folder / "thesis.tex", "{ not YAML");
  struct Case {
    std::string flag;
    int status;
    std::string cause;
  };
  const std::vector<Case> cases = {
      {"--leader-select", 2, "--leader-select"},
      {"--retain-size=lots", 2, R"(--retain-size: "lots" is not a size)"},
      {"--restart-policy=never", 2, "immediate, on-next-start"},
      {"--controllers=notebooks", 2, R"(--controllers: "notebooks" is not one of)"},
      {"--kubeconfig=" + folder / "missing", 1, folder / "missing"},
      {"--kubeconfig=" + folder / "thesis.tex", 1, folder / "thesis.tex"},
      {"--data-dir=" + running.data_dir(), 1, "is locked by another reckon"},
      {"--data-dir=" + folder.path(), 1, "is not a reckon data directory"},
      {"--kubeconfig=" + box.plane.kubeconfig("stranger"), 1, "refused the credentials (401)"},
      {"--kubeconfig=" + powerless_kubeconfig(box, folder), 1, "is missing (403)"},
  };
  for (const Case& bad : cases) {
    Operator reckon(box.plane, {.flags = {"--log-level=warning", bad.flag}, .await_ready = false});
    const int status = reckon.process().wait();
    const std::string said = reckon.log();
    CAPTURE(bad.flag, said);
    CHECK(status == bad.status);
    CHECK(whole_lines(said).size() == 1);
    CHECK(said.starts_with("reckon: "));
    CHECK_THAT(said, Contains(bad.cause));
  }
  CHECK(read_file(folder / "thesis.tex") == "{ not YAML");
  CHECK(running.ready());
}

TEST_CASE("Workspaces need no Istio, and run once their CRDs have arrived", "[start]") {
  ControlPlane plane;
  Client& client = plane.client();
  for (const Json& definition : client.list("CustomResourceDefinition")) client.remove(key_of(definition));
  eventually("no CRD is left", [&] { return client.send({.path = "/apis/kubeflow.org/v1beta1"}).code == 404; });

  const Operator reckon(plane, {.flags = {"--controllers=workspaces"}});
  await_log(reckon, "waiting for a CRD to be installed controller=workspaces");
  for (const std::string plural : {"workspaces", "workspacekinds"}) {
    client.apply_file(source_path("deploy/crds/" + plural + ".yaml"));
    eventually(plural + " are served",
               [&] { return client.send({.path = "/apis/kubeflow.org/v1beta1/" + plural}).code == 200; });
  }
  Sandbox box(plane);
  add_workspaces(box, 1);
  box.await_state("w0", "Running");
  CHECK_THAT(describe(plane.requests()), !Contains("virtualservices"));

  const std::string log = reckon.log();
  for (const std::string_view line : whole_lines(log)) {
    if (line.find("controller=") != std::string::npos) CHECK_THAT(std::string(line), Contains("controller=workspaces"));
  }
}

}  // namespace reckon::rig
