// The front, as reckon's own client meets it; and what lets the cluster run for long on real time.
#include "adapters/kube/line_splitter.hpp"
#include "adapters/kube/live_api.hpp"
#include "adapters/sim/cluster/rest.hpp"
#include "adapters/sim/load/targets/live_cluster.hpp"
#include "adapters/sim/load/targets/operator_process.hpp"
#include "events/object.hpp"
#include "tests/adapters/sim/served_cluster.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_loop.hpp"

namespace reckon::sim {
namespace {

constexpr const char* config_maps = "/api/v1/namespaces/default/configmaps";

Json config_map(const std::string& name, std::size_t bytes = 1) {
  return bare_object("ConfigMap", "default", name).with_path("data.text", std::string(bytes, 'x'));
}

struct Client {
  Client(EventLoop& on, const ClusterConfig& config)
      : loop(on), credentials(on, config), api(on, credentials, telemetry) {}
  explicit Client(ServedCluster& cluster) : Client(cluster.loop, load_cluster_config(cluster.kubeconfig())) {}

  ApiResponse send(const ApiRequest& request) {
    std::optional<ApiResponse> answer;
    api.send(request, [&](ApiResponse response) { answer = std::move(response); });
    run_until(loop, [&] { return answer.has_value(); });
    return answer.value_or(ApiResponse());
  }

  void watch(const std::string& query) {
    const auto on_chunk = [this](std::string_view chunk) {
      watching = true;
      lines.feed(chunk, [this](std::string_view line) {
        const Json event = parse_json(line);
        events.push_back(event["type"].string() + " " + event.get("object.metadata.name").string());
        return true;
      });
    };
    api.stream({.path = std::string(config_maps) + "?watch=true&" + query, .timeout = 5min}, on_chunk,
               [this](ApiResponse response) { ending = std::move(response); });
  }

  EventLoop& loop;
  Telemetry telemetry;
  Credentials credentials;
  LiveApi api;
  LineSplitter lines;
  bool watching = false;
  std::vector<std::string> events;
  ApiResponse ending;
};

ApiRequest creation(const Json& object) { return {.method = "POST", .path = config_maps, .body = object.dump()}; }

std::string first_event(ApiServer& server, std::string_view plural, std::uint64_t since) {
  const std::string path = "/api/v1/" + std::string(plural) + "?watch=true&resourceVersion=" + std::to_string(since);
  return parse_json(open_watch(server, {.path = path}).watch->next().value_or("{}"))["type"].string();
}

}  // namespace

TEST_CASE("the front serves calls, and counts them") {
  ServedCluster cluster;
  Client client(cluster);
  CHECK(client.send(creation(config_map("a"))).code == 201);
  CHECK(client.send(creation(config_map("a"))).code == 409);
  CHECK(client.send(creation(config_map("large", 4U << 20U))).code == 413);
  CHECK(client.send(creation(config_map("b", 500'000))).code == 201);
  CHECK(parse_json(client.send({.path = config_maps}).body)["items"].size() == 2);
  CHECK(client.send({.path = std::string(config_maps) + "/a"}).code == 200);
  const ApiRequest lease{.method = "POST",
                         .path = "/apis/coordination.k8s.io/v1/namespaces/default/leases",
                         .body = bare_object("Lease", "default", "a").dump()};
  CHECK(client.send(lease).code == 201);
  CHECK(cluster.front.counts() ==
        Front::Counts{.reads = 2, .writes = 4, .refused_writes = 2, .other_writes = 1, .events = 2});
}

TEST_CASE("only the holder of the kubeconfig is served") {
  ServedCluster cluster;
  using std::filesystem::perms;
  CHECK(std::filesystem::status(cluster.kubeconfig()).permissions() == (perms::owner_read | perms::owner_write));
  ClusterConfig config = load_cluster_config(cluster.kubeconfig());
  CHECK(config.server.starts_with("https://127.0.0.1:"));
  config.token = GENERATE(as<std::string>(), "", "wrong", std::string(44, 'A'));
  CHECK(Client(cluster.loop, config).send(creation(config_map("a"))).code == 401);
  CHECK(cluster.server.list("ConfigMap").empty());
  CHECK(cluster.front.counts() == Front::Counts());
}

TEST_CASE("a call takes the whole latency, and an event half of it") {
  ServedCluster cluster(60ms);
  Client client(cluster);
  client.watch("");
  cluster.until([&] { return client.watching; });
  Duration began = cluster.loop.uptime();
  client.send({.path = config_maps});
  CHECK(cluster.loop.uptime() - began >= 60ms);
  began = cluster.loop.uptime();
  cluster.server.create(config_map("a"), "test");
  cluster.until([&] { return !client.events.empty(); });
  CHECK(cluster.loop.uptime() - began >= 30ms);
}

TEST_CASE("a watch ends cleanly: with a bookmark at its timeout, or with an error if it has expired") {
  ServedCluster cluster;
  Client client(cluster);
  cluster.server.create(config_map("a"), "test");
  const bool expires = GENERATE(false, true);
  if (expires) cluster.server.compact();
  client.watch("resourceVersion=1&timeoutSeconds=1&allowWatchBookmarks=true");
  cluster.until([&] { return client.ending.code != 0; });
  CHECK(client.ending.code == 200);
  CHECK(client.ending.error.empty());
  using Events = std::vector<std::string>;
  CHECK(client.events == (expires ? Events{"ERROR "} : Events{"ADDED a", "BOOKMARK "}));
}

TEST_CASE("a watch that is not read holds up nobody, and loses nothing") {
  constexpr std::size_t count = 100;
  ServedCluster cluster;
  EventLoop own_loop;
  Client slow(own_loop, load_cluster_config(cluster.kubeconfig()));
  const auto both_until = [&](const std::function<bool()>& condition) {
    cluster.until([&] {
      own_loop.after(1ms, [&] { own_loop.stop(); });
      own_loop.run();
      return condition();
    });
  };
  slow.watch("");
  both_until([&] { return slow.watching; });

  std::vector<std::string> expected;
  for (std::size_t i = 0; i < count; ++i) {
    cluster.server.create(config_map(std::to_string(i), 400'000), "test");  // In all, more than HTTP/2's window.
    expected.push_back("ADDED " + std::to_string(i));
  }
  CHECK(Client(cluster).send({.path = "/api/v1"}).code == 200);
  CHECK(cluster.front.counts().events < count);
  both_until([&] { return slow.events.size() == count; });
  CHECK(slow.events == expected);
}

TEST_CASE("an object's text gains its managed fields, and nothing else") {
  ApiServer server([] { return Instant(); });
  const Json pod = bare_object("Pod", "default", "a")
                       .with_path("metadata.annotations.decoy", R"("managedFields":[{"manager":)")
                       .with_path("spec.nodeSelector", Json().with("odd\"key", "x"))
                       .with_path("spec.containers", parse_json(R"([{"name": "main", "image": "x"}])"));
  const Json created = server.create(pod, "maker").object;
  const Json stored = server.update(created.with_path("status.phase", "Running"), "node", "status").object;
  const Json read = parse_json(bulky_text(stored));
  CHECK(read.with_path("metadata.managedFields", {}) == stored.with_path("metadata.managedFields", {}));
  const Json entries = read.get("metadata.managedFields");
  CHECK(entries.find("manager", "maker").get("fieldsV1.f:spec.f:containers")[R"(k:{"name":"main"})"]["f:image"]);
  CHECK(entries.find("manager", "node").get("fieldsV1.f:status.f:phase"));
  CHECK_FALSE(entries.find("manager", "node").get("fieldsV1.f:spec"));
}

TEST_CASE("a list's pages show one moment, whatever is written between them") {
  ApiServer server([] { return Instant(); });
  for (const char* name : {"a", "b", "c", "d"}) server.create(config_map(name), "test");
  const std::uint64_t version = server.version();
  std::string seen;
  Key after;
  for (const char* next : {"b", "c", "d", "e"}) {
    const Store::Page page =
        server.store().page(*find_type("ConfigMap"), {}, version, after, 1).value_or(Store::Page());
    for (const Stored& item : page.items) seen += object_name(item->object());
    after = page.last;
    server.remove({"ConfigMap", "default", next}, "test");
    server.create(config_map(std::string(next) + "-new"), "test");
  }
  CHECK(seen == "abcd");
  CHECK(after.empty());
}

TEST_CASE("on real time, history lasts for its window, or for as long as it is held") {
  FakeLoop loop;
  load::LiveCluster cluster(loop, 1);
  ApiServer& server = cluster.server();
  const std::uint64_t start = server.version();
  const Json first = server.create(config_map("a"), "test").object;
  server.remove(key_of(first), "test");
  server.create(bare_object("Event", "default", "a"), "test");
  loop.advance(load::LiveCluster::history_window - 1s);
  CHECK(first_event(server, "configmaps", start) == "ADDED");
  cluster.hold_history(true);
  loop.advance(1min);
  CHECK(first_event(server, "configmaps", start) == "ADDED");
  cluster.hold_history(false);
  loop.advance(1s);
  CHECK(first_event(server, "configmaps", start) == "ERROR");
  CHECK(first_event(server, "secrets", start).empty());  // It has missed nothing.
  CHECK(object_uid(server.create(config_map("a"), "test").object) != object_uid(first));
  CHECK(server.list("Event").size() == 1);
  loop.advance(load::LiveCluster::event_lifetime);
  CHECK(server.list("Event").empty());
}

TEST_CASE("on real time, a pod takes a moment to start") {
  FakeLoop loop;
  load::LiveCluster cluster(loop, 1);
  const Json pod =
      bare_object("Pod", "default", "a").with_path("spec.containers", parse_json(R"([{"name": "a", "image": "x"}])"));
  cluster.server().create(pod, "test");
  loop.advance(load::LiveCluster::pod_start - 1ms);
  CHECK(cluster.server().get(key_of(pod)).get("status.phase") == "Pending");
  loop.advance(2ms);
  CHECK(cluster.server().get(key_of(pod)).get("status.phase") == "Running");
}

TEST_CASE("a metric's total is the sum of its own series") {
  constexpr std::string_view text = "# HELP a x 7\na{result=\"no good\"} 2\na{result=\"b\"} 1e+03\na_more 5\nb 4";
  CHECK(load::metric_total(text, "a") == 1002);
  CHECK(load::metric_total(text, "b") == 4);
  CHECK(load::metric_total(text, "c") == 0);
}

}  // namespace reckon::sim
