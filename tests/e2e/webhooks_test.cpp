// Admission through the real API server: our own webhooks, and somebody else's.
#include "tests/e2e/rig/webhooks.hpp"

#include "adapters/http/server.hpp"
#include "events/digest.hpp"
#include "tests/e2e/steps.hpp"

namespace reckon::rig {
namespace {

constexpr const char* rewriter_text = R"(
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {{name: rewriter}}
webhooks:
  - name: rewriter.reckon.test
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30
    clientConfig: {{service: {{path: /rewrite}}}}
    namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {}}}}}
    rules: [{{apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], operations: [CREATE, UPDATE]}}]
)";

constexpr const char* probe_text = R"(
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: probe}
spec:
  selector: {matchLabels: {app: probe}}
  template:
    metadata: {labels: {app: probe}}
    spec: {containers: [{name: main, image: probe}]}
)";

std::string mirrored(const std::string& image) { return image.starts_with("mirror/") ? image : "mirror/" + image; }

// Changes a value that reckon sets, and adds a container that it does not.
Reply rewrite(const ServedRequest& served) {
  const Json review = parse_json(served.body);
  const Json pod = review.get("request.object.spec.template");
  const Json containers = Json::array({pod.get("spec.containers").at(0).with("image", mirrored(image_of(pod))),
                                       R"({"name": "sidecar", "image": "example.com/sidecar"})"_json});
  const Json patch =
      Json::object({{"op", "replace"}, {"path", "/spec/template/spec/containers"}, {"value", containers}});
  const Json response = Json::object({{"uid", review.get("request.uid")},
                                      {"allowed", true},
                                      {"patchType", "JSONPatch"},
                                      {"patch", base64_encode(Json::array({patch}).dump())}});
  return {.body = review.with("request", {}).with("response", response).dump(), .content_type = "application/json"};
}

// Waits until the answer to a dry run of the object's creation has that text.
void await_answer(Client& client, const Json& object, const std::string& text) {
  const std::string path = client.path({object["kind"].str(), object_namespace(object), ""}) + "?dryRun=All";
  eventually("the API server answers with \"" + text + "\"", [&] {
    const std::string answer = client.send({"POST", path, "application/json", object.dump()}).body;
    if (answer.find(text) == std::string::npos) throw TransientError(answer);
    return true;
  });
}

}  // namespace

TEST_CASE("the webhooks refuse and admit, also with a certificate that was replaced meanwhile", "[webhooks]") {
  Sandbox box;
  const Folder served;
  const Folder renewed;
  for (const Folder* folder : {&served, &renewed}) make_certificate(folder->path());
  const Operator reckon(box.plane, {.flags = {"--webhook-cert-path", served.path()}, .webhooks = true});
  const Json configuration =
      from_yaml(read_file(source_path("deploy/components/workspaces-webhooks/configuration.yaml"))).at(0);
  const Temporary hooks(box.client, {on_loopback(configuration, reckon.webhook_port(), served / "tls.crt")});

  const Json flawed = box.workspace("ada").with_path("spec.podTemplate.options.imageConfig", "three");
  await_answer(box.client, flawed, "spec.kind");
  add_workspaces(box, 1);
  CHECK_THROWS_WITH(box.client.create(flawed), Contains("spec.podTemplate.options.imageConfig"));
  await_count(box, 1);
  CHECK_THROWS_WITH(box.client.remove(key_of(box.kind())), Contains("denied the request"));

  box.client.apply(on_loopback(configuration, reckon.webhook_port(), renewed / "tls.crt"));
  await_answer(box.client, flawed, "x509");
  for (const char* name : {"tls.key", "tls.crt"}) write_file(served / name, read_file(renewed / name));
  CHECK_THROWS_WITH(box.client.create(flawed), Contains("spec.podTemplate.options.imageConfig"));
  box.client.create(box.workspace("ada"));
  box.await_all(2, "Running");
  CHECK(metric(reckon, "controller_runtime_webhook_requests_total") > 0);
}

TEST_CASE("a webhook that rewrites StatefulSets causes no loop", "[webhooks]") {
  Sandbox box;
  const HttpServer rewriter({.purpose = "the rewriter",
                             .address = loopback(0),
                             .routes = {{"POST", "/rewrite", rewrite, 1 << 20}},
                             .certificate = certificate_in(box.plane.certificate_folder(), [](bool) {})});
  const Json configuration = from_yaml(fmt::format(rewriter_text, box.ns)).at(0);
  const Temporary hook(box.client, {on_loopback(configuration, rewriter.port(), box.plane.certificate_file())});
  await_answer(box.client, from_yaml(probe_text).at(0).with_path("metadata.namespace", box.ns), "sidecar");

  Operator reckon(box.plane);
  add_workspaces(box, 1);
  await_running(box, "w0", mirrored(image_one));
  set_image(box, "w0", "two");
  await_running(box, "w0", mirrored(image_two));
  settle(box, reckon, 1);
  const ControlPlane::Mark mark = box.plane.mark();
  reckon.kill();
  reckon.start();
  reckon.await_rest(1s);
  check_no_writes(box.plane, mark);

  // Without its memo reckon may try once more, which changes nothing.
  lose_journal(reckon);
  reckon.start();
  settle(box, reckon, 1);
  CHECK(box.plane.writes(mark).size() <= 1);
  CHECK(object_generation(stateful_set(box, "w0")) == 2);
  check_replays(reckon);
}

}  // namespace reckon::rig
