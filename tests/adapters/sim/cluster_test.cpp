// What only the simulated cluster has. All that it shares with Kubernetes is in tests/contract.
#include "tests/contract/cluster.hpp"

#include <random>

#include "actors/systems.hpp"
#include "adapters/sim/cluster/controllers.hpp"
#include "adapters/sim/cluster/rest.hpp"
#include "events/digest.hpp"
#include "tests/support/fake_cluster.hpp"

namespace reckon::sim {
namespace {

using contract::operator""_yaml;

Instant noon() { return from_unix_micros(1'800'000'000'000'000); }

Json object_named(std::string_view kind, std::string_view name) {
  const Resource& resource = find_type(kind)->resource;
  return contract::sample(kind)
      .with("apiVersion", resource.api_version)
      .with("kind", resource.kind)
      .with("metadata", Json::object({{"namespace", "default"}, {"name", name}}));
}

std::vector<Json> history_of_a_run(std::uint64_t seed) {
  ApiServer server(noon, {.seed = seed});
  Controllers controllers(server);
  std::vector<Json> history;
  server.observers.emplace_back([&](const Change& change) { history.push_back(change.after); });
  for (const char* kind : {"StatefulSet", "Deployment", "Job"}) server.create(object_named(kind, "a"), "test");
  for (std::mt19937_64 random(seed); controllers.pending() > 0;) controllers.run(random() % controllers.pending());
  return history;
}

}  // namespace

TEST_CASE("the cluster knows every resource that a system watches") {
  for (const System* system : all_systems()) {
    for (const Source* source : system->sources(default_settings(*system))) {
      INFO(source->id);
      const ResourceType* type = find_type_by_plural(source->resource.api_version, source->resource.plural);
      REQUIRE(type != nullptr);
      CHECK(type->resource.namespaced == source->resource.namespaced);
    }
  }
}

TEST_CASE("a seed gives one history") {
  CHECK(history_of_a_run(1) == history_of_a_run(1));
  CHECK(history_of_a_run(1) != history_of_a_run(2));
}

TEST_CASE("a uid does not depend on what else was created") {
  ApiServer one(noon);
  ApiServer other(noon);
  other.create(object_named("Secret", "b"), "test");
  CHECK(object_uid(one.create(object_named("Secret", "a"), "test").object) ==
        object_uid(other.create(object_named("Secret", "a"), "test").object));
}

TEST_CASE("kinds of one name are kept apart, and a group can be absent") {
  ApiServer server(noon, {.absent_groups = {"bmc.tinkerbell.org"}});
  const Json job = object_named("Job.bmc.tinkerbell.org", "a")
                       .with("spec", "{machineRef: {name: m, namespace: default}, tasks: [{powerAction: 'off'}]}"_yaml);
  CHECK(server.create(job, "test").code == 404);
  CHECK(serve(server, {.path = "/apis/bmc.tinkerbell.org/v1alpha1"}, "test").code == 404);
  CHECK(open_watch(server, {.path = "/apis/bmc.tinkerbell.org/v1alpha1/jobs?watch=true"}).response.code == 404);
  server.set_served("bmc.tinkerbell.org", true);
  CHECK(server.create(job, "test").code == 201);
  CHECK(server.create(object_named("Job", "a"), "test").code == 201);
  CHECK(server.get(Key("Job.bmc.tinkerbell.org/default/a"))["kind"] == "Job");
  CHECK(server.get(Key("Job/default/a"))["apiVersion"] == "batch/v1");
}

TEST_CASE("what the mutating hook adds is defaulted and stored, and cannot be patched away") {
  ApiServer server(noon);
  server.mutate = [](const Key&, const Json& object, const Json&) {
    return object.with_path("spec.template.spec.initContainers", "[{name: proxy, image: 'proxy:1'}]"_yaml);
  };
  const Json created = server.create(object_named("Deployment", "a"), "test").object;
  CHECK(created.get("spec.template.spec.initContainers").at(0)["imagePullPolicy"] == "IfNotPresent");
  CHECK(server.patch(key_of(created), "spec: {template: {spec: {initContainers: null}}}"_yaml, "test").object ==
        created);
}

TEST_CASE("compaction expires a list's next page, and spares an open watch") {
  ApiServer server(noon);
  const OpenedWatch opened = open_watch(server, {.path = "/api/v1/secrets?watch=true&timeoutSeconds=7"});
  CHECK(opened.timeout == 7s);
  int calls = 0;
  opened.watch->on_ready = [&] { ++calls; };
  for (const char* name : {"a", "b"}) server.create(object_named("Secret", name), "test");
  const Json page = parse_json(serve(server, {.path = "/api/v1/secrets?limit=1"}, "test").body);
  server.create(object_named("ConfigMap", "a"), "test");
  server.compact();
  const std::string token = url_escape(page.get("metadata.continue").str());
  CHECK(serve(server, {.path = "/api/v1/secrets?limit=1&continue=" + token}, "test").code == 410);

  CHECK(calls == 1);
  for (const char* name : {"a", "b"}) CHECK(object_name(parse_json(*opened.watch->next())["object"]) == name);
  CHECK(!opened.watch->next());
  server.remove(Key("Secret/default/a"), "test");
  CHECK(calls == 2);
}

TEST_CASE("a bookmark passes over other resources' changes, on a watch that allows it") {
  ApiServer server(noon);
  const auto allowing = open_watch(server, {.path = "/api/v1/secrets?watch=true&allowWatchBookmarks=true"}).watch;
  const auto plain = open_watch(server, {.path = "/api/v1/secrets?watch=true"}).watch;
  const Json other = server.create(object_named("ConfigMap", "a"), "test").object;
  allowing->bookmark();
  plain->bookmark();
  const Json event = parse_json(*allowing->next());
  CHECK(event["type"] == "BOOKMARK");
  CHECK(contract::version_of(event["object"]) == contract::version_of(other));
  CHECK(!plain->ready());
}

TEST_CASE("the controllers say when they have work, and the kubelet reports each fate of a container") {
  ApiServer server(noon);
  Controllers controllers(server);
  int calls = 0;
  controllers.on_pending = [&] { ++calls; };
  const auto add_pod = [&](const char* name, const Json& spec) {
    server.create(contract::merged(object_named("Pod", name), Json().with("spec", spec)), "test");
  };
  add_pod("fine", "{initContainers: [{name: init, image: tool}], nodeSelector: {kubernetes.io/hostname: north}}"_yaml);
  add_pod("unpulled", "initContainers: [{name: init, image: broken}]"_yaml);
  add_pod("looping", "containers: [{name: main, image: crashing}]"_yaml);
  CHECK(calls == 1);
  controllers.settle();

  const Json fine = server.get(Key("Pod/default/fine"));
  CHECK(fine.get("spec.nodeName") == "north");
  CHECK(fine.get("status.podIP").str().starts_with("10."));
  CHECK(contract::condition_of(fine, "Ready")["status"] == "True");
  const Json unpulled = server.get(Key("Pod/default/unpulled"))["status"];
  CHECK(unpulled["phase"] == "Pending");
  CHECK(unpulled["initContainerStatuses"].at(0).get("state.waiting.reason") == "ImagePullBackOff");
  const Json looping = server.get(Key("Pod/default/looping"));
  CHECK(looping.get("status.containerStatuses").at(0).get("state.waiting.reason") == "CrashLoopBackOff");
  CHECK(contract::condition_of(looping, "Ready")["status"] == "False");
}

}  // namespace reckon::sim
