#include <atomic>

#include "adapters/kube/network.hpp"
#include "tests/adapters/kube/live_network.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

void answer_ok(ScriptedExchange& exchange) { exchange.reply(200, "ok"); }

ScriptedServer::Script accepting(const std::string& token) {
  return [token](ScriptedExchange& exchange) {
    exchange.reply(exchange.headers["authorization"] == "Bearer " + token ? 200 : 401);
  };
}

struct Watch {
  explicit Watch(Api& api, bool patient = false) {
    api.stream(
        {.path = "/watch", .timeout = 10min, .patient = patient},
        [this](std::string_view bytes) { chunks.emplace_back(bytes); },
        [this](ApiResponse response) {
          end = std::move(response);
          ended = true;
        });
  }

  std::vector<std::string> chunks;
  ApiResponse end;
  bool ended = false;
};

Json plugin(const std::string& script) {
  return Json::object({{"apiVersion", "client.authentication.k8s.io/v1"},
                       {"command", "sh"},
                       {"args", Json::array({"-c", script})},
                       {"env", R"([{"name": "PREFIX", "value": "run"}])"_json}});
}

std::string credential(const Json& status) {
  return Json::object(
             {{"apiVersion", "client.authentication.k8s.io/v1"}, {"kind", "ExecCredential"}, {"status", status}})
      .dump();
}

TEST_CASE("timers fire in order, and a cancelled one never does") {
  EventLoop loop;
  std::string order;
  loop.after(0s, [&] { order += "a"; });
  loop.cancel(loop.after(1ms, [&] { order += "x"; }));
  loop.after(2ms, [&] { order += "b"; });
  loop.after(Duration::max(), [&] { order += "x"; });
  run_until(loop, [&] { return order.size() >= 2; });
  CHECK(order == "ab");
}

TEST_CASE("another thread wakes a sleeping Network for each post, and can stop it more than once") {
  Telemetry telemetry;
  const ClosedPort port;
  Network network({.server = port.url()}, telemetry);
  std::atomic<int> ran = 0;
  for (const int total : {50, 100}) {
    std::thread poster([&] {
      for (int seen = ran; seen < total; seen = ran) {
        network.loop().post([&] {
          ++ran;
          ran.notify_one();
        });
        ran.wait(seen);
      }
      network.stop();
    });
    network.run();
    poster.join();
    CHECK(ran == total);
  }
}

TEST_CASE("the loop naps only after a busy second, and only while naps find work") {
  Pacer pacer;
  Duration now = 1h;
  const auto paces_after = [&](Duration span, Duration gap, bool found_work = true) {
    for (const Duration end = now + span; now < end; now += gap) pacer.woke(now, found_work);
    return pacer.pacing();
  };
  CHECK_FALSE(paces_after(10s, 20ms));
  CHECK_FALSE(paces_after(500ms, 1ms));
  CHECK(paces_after(1s, 1ms));
  CHECK(paces_after(10s, Pacer::shortest_nap));
  CHECK_FALSE(paces_after(600ms, Pacer::shortest_nap, false));
  CHECK(paces_after(2s, 1ms));
  CHECK_FALSE(paces_after(10s, 5s));

  // A slow server allows longer naps, and so makes rarer events worth gathering.
  CHECK_FALSE(paces_after(1s, 40ms));
  for (int answer = 0; answer < 20; ++answer) pacer.answered_after(1s);
  CHECK(pacer.nap() == Pacer::longest_nap);
  CHECK(paces_after(3s, 40ms));
  CHECK_FALSE(paces_after(20s, 5s));
  CHECK(pacer.nap() == Pacer::shortest_nap);
}

TEST_CASE("watches are left unread only under a steady load, and never for more than a socket's worth") {
  Gatherer gatherer;
  Duration now = 1h;
  const auto rest_after = [&](Duration span, Duration gap, std::size_t bytes) {
    for (const Duration end = now + span; now < end; now += gap) gatherer.heard(now, bytes);
    return gatherer.rest();
  };
  for (int start = 0; start < 20; ++start, now += 300ms) CHECK(rest_after(200ms, 10ms, 5000) == 0s);
  CHECK(rest_after(10s, 100ms, 1000) == 0s);
  CHECK(rest_after(3s, 10ms, 5000) == Gatherer::longest_rest);
  CHECK(rest_after(10s, Gatherer::longest_rest, 100'000) == Gatherer::longest_rest);
  CHECK(rest_after(3s, 10ms, 256 << 10) == 10ms);
  now += 1s;
  CHECK(rest_after(1ms, 1ms, 5000) == 0s);
}

TEST_CASE("a request carries its token, agent and body, and asks for no continuation or compression") {
  const ScriptedServer server(answer_ok);
  LiveNetwork network({.server = server.url() + "/prefix", .token = "secret"});
  const std::string body(2U << 20U, 'x');
  CHECK(network.send({"PATCH", "/a?b=%2F", "application/merge-patch+json", body}).body == "ok");
  network.send();
  network.send({.path = "/", .urgent = true});

  std::vector<ScriptedExchange> seen = server.seen();
  REQUIRE(seen.size() == 3);
  CHECK(seen[0].line == "PATCH /prefix/a?b=%2F");
  CHECK((seen[0].body == body));
  CHECK(seen[0].headers["authorization"] == "Bearer secret");
  CHECK(seen[0].headers["content-type"] == "application/merge-patch+json");
  CHECK(seen[0].headers["user-agent"].starts_with("reckon/"));
  CHECK(seen[0].headers.count("expect") + seen[0].headers.count("accept-encoding") == 0);
  CHECK(seen[1].line == "GET /prefix/");
  CHECK(seen[1].connection == seen[0].connection);
  CHECK(seen[2].connection != seen[0].connection);
  CHECK(network.codes == std::vector{200, 200, 200});
}

TEST_CASE("throttling, redirects and oversized answers are reported as they are") {
  const ScriptedServer server([](ScriptedExchange& exchange) {
    if (exchange.line == "GET /busy") return exchange.reply(429, "later", "Retry-After: 7\r\n");
    if (exchange.line == "GET /moved") return exchange.reply(302, "", "Location: /busy\r\n");
    exchange.reply(200, std::string(1001, 'x'));
  });
  LiveNetwork network({.server = server.url()}, {.body_bytes = 1000});
  const ApiResponse busy = network.send({.path = "/busy"});
  CHECK(busy.code == 429);
  CHECK(busy.body == "later");
  CHECK(busy.retry_after == 7s);
  CHECK(network.send({.path = "/moved"}).retry_after == 0s);
  CHECK(network.send().error == "the answer is larger than 1000 bytes");
  CHECK(network.codes == std::vector{429, 302, 200});
}

TEST_CASE("a refused connection gives no code and a cause") {
  const ClosedPort port;
  LiveNetwork network({.server = port.url()});
  CHECK_THAT(network.send().error, Contains("connect"));
  CHECK(network.codes == std::vector{0});
}

TEST_CASE("a stream is announced, delivered as it comes, and ends with an error only if it was cut") {
  const bool cut = GENERATE(false, true);
  std::atomic<std::size_t> delivered = 0;
  const ScriptedServer server([&](ScriptedExchange& exchange) {
    exchange.begin_chunks();
    delivered.wait(0);
    exchange.chunk("{\"a\":");
    delivered.wait(1);
    exchange.chunk("1}\n");
    cut ? exchange.hang_up() : exchange.chunk("");
  });
  LiveNetwork network({.server = server.url()}, {.body_bytes = 2});
  const Watch watch(network.api);
  CHECK_NOTHROW(run_until(network.loop, [&] {
    delivered = watch.chunks.size();
    delivered.notify_all();
    return watch.ended;
  }));
  delivered = 2;
  delivered.notify_all();
  CHECK(watch.chunks == std::vector<std::string>{"", "{\"a\":", "1}\n"});
  CHECK(watch.end.code == 200);
  CHECK(watch.end.body.empty());
  CHECK(watch.end.error.empty() == !cut);
  CHECK(network.codes == std::vector{200});
}

TEST_CASE("a refused stream gives its body whole") {
  const ScriptedServer server([](ScriptedExchange& exchange) { exchange.reply(410, "gone"); });
  LiveNetwork network({.server = server.url()});
  const Watch watch(network.api);
  run_until(network.loop, [&] { return watch.ended; });
  CHECK(watch.chunks.empty());
  CHECK(watch.end.body == "gone");
}

TEST_CASE("a callback may cancel its own stream and send, and hears no more") {
  const ScriptedServer server(answer_ok);
  LiveNetwork network({.server = server.url()});
  int calls = 0;
  RequestId id{};
  const auto answer = network.await<ApiResponse>([&](const Api::Done& done) {
    const auto chunk = [&, done](std::string_view) {
      ++calls;
      network.api.cancel(id);
      network.api.send({.path = "/"}, done);
    };
    id = network.api.stream({.path = "/"}, chunk, [&](const ApiResponse&) { ++calls; });
  });
  CHECK(answer.body == "ok");
  CHECK(calls == 1);
}

void open_watches_and_stall(ScriptedExchange& exchange) {
  if (exchange.line == "GET /") return exchange.reply(200);
  if (exchange.line == "GET /watch") exchange.begin_chunks();
  exchange.stall();
}

TEST_CASE("after a stall neither requests nor watches stay on their connections") {
  const ScriptedServer server(open_watches_and_stall);
  LiveNetwork network({.server = server.url()}, {.silence = 1h, .sign_of_life = 50ms});
  const Watch watch(network.api);
  run_until(network.loop, [&] { return !watch.chunks.empty(); });
  ApiResponse bystander;
  network.api.send({.path = "/stall", .timeout = 10min}, [&](ApiResponse given) { bystander = std::move(given); });
  const ApiResponse stalled = network.send({.path = "/stall", .timeout = 50ms});
  CHECK(stalled.code == 0);
  CHECK(stalled.error == "timed out after 0.05 s");
  CHECK_THAT(bystander.error, Contains("stopped answering"));
  run_until(network.loop, [&] { return watch.ended; });
  CHECK_THAT(watch.end.error, Contains("stopped answering"));
  CHECK(network.send().code == 200);
}

TEST_CASE("a quiet watch is dropped if the server gives no sign of life") {
  const ScriptedServer server(open_watches_and_stall);
  LiveNetwork network({.server = server.url()}, {.silence = 20ms, .sign_of_life = 50ms});
  const Watch watch(network.api);
  run_until(network.loop, [&] { return watch.ended; });
  CHECK_THAT(watch.end.error, Contains("stopped answering"));
}

TEST_CASE("a patient watch is dropped in the same way") {
  const ScriptedServer server(open_watches_and_stall);
  LiveNetwork network({.server = server.url()}, {.silence = 20ms, .sign_of_life = 50ms});
  const Watch watch(network.api, true);
  run_until(network.loop, [&] { return watch.ended; });
  CHECK_THAT(watch.end.error, Contains("stopped answering"));
}

TEST_CASE("an idle connection is not used again once another has gone dead") {
  const ScriptedServer server(open_watches_and_stall);
  LiveNetwork network({.server = server.url()}, {.silence = 20ms, .sign_of_life = 50ms});
  CHECK(network.send().code == 200);
  const Watch watch(network.api);
  run_until(network.loop, [&] { return watch.ended; });
  CHECK(network.send().code == 200);
  std::vector<ScriptedExchange> requests = server.seen();
  std::erase_if(requests, [](const ScriptedExchange& exchange) { return exchange.line != "GET /"; });
  CHECK(requests.front().connection != requests.back().connection);
}

TEST_CASE("a quiet watch is kept while the server gives signs of life") {
  const ScriptedServer server([](ScriptedExchange& exchange) {
    exchange.line == "GET /livez" ? exchange.reply(403) : open_watches_and_stall(exchange);
  });
  LiveNetwork network({.server = server.url()}, {.silence = 10ms, .sign_of_life = 60s});
  const Watch watch(network.api);
  run_until(network.loop, [&] { return std::count(network.codes.begin(), network.codes.end(), 403) >= 3; });
  CHECK_FALSE(watch.ended);
}

TEST_CASE_METHOD(Surroundings, "a 401 rereads the token and is tried once more") {
  const ScriptedServer server(accepting("new"));
  LiveNetwork network({.server = server.url(), .token = "ignored", .token_file = write("token", "old\n")});
  CHECK(network.send().code == 401);
  write("token", "");
  CHECK(network.send().code == 401);
  CHECK(server.seen().back().headers["authorization"] == "Bearer old");
  write("token", " new\n");
  CHECK(network.send({.method = "POST", .path = "/", .body = "{}"}).code == 200);
  CHECK(server.seen().back().body == "{}");
  CHECK(network.codes == std::vector{401, 401, 401, 401, 401, 200});
}

TEST_CASE_METHOD(Surroundings, "a server is believed only with the right authority, which may be replaced") {
  const KeyPair right;
  const ScriptedServer server(answer_ok, &right);
  CHECK(LiveNetwork({.server = server.url(), .insecure = true}).send().code == 200);
  LiveNetwork network({.server = server.url(), .authority = {.file = write("ca", KeyPair().certificate)}});
  CHECK_THAT(network.send().error, Contains("certificate"));
  write("ca", right.certificate);
  CHECK(network.send().code == 200);
}

TEST_CASE("tls-server-name is the name that is verified") {
  const KeyPair named("DNS:api.localhost");
  const ScriptedServer server(answer_ok, &named);
  ClusterConfig config{.server = server.url() + "/prefix", .authority = {named.certificate}};
  CHECK_THAT(LiveNetwork(config).send().error, Contains("name"));
  config.tls_server_name = "api.localhost";
  CHECK(LiveNetwork(config).send().code == 200);
  CHECK(server.seen().at(0).line == "GET /prefix/");
  CHECK("https://" + server.seen().at(0).headers["host"] == server.url());
}

TEST_CASE_METHOD(Surroundings, "a client certificate comes from the kubeconfig or from a plugin") {
  const KeyPair ours;
  const KeyPair theirs;
  const ScriptedServer server(answer_ok, &theirs, &ours);
  ClusterConfig config{.server = server.url(), .authority = {theirs.certificate}};
  CHECK(LiveNetwork(config).send().code == 0);
  write("answer", credential(Json::object({{"clientCertificateData", ours.certificate}, {"clientKeyData", ours.key}})));
  config.exec = plugin("cat ~/answer");
  CHECK(LiveNetwork(config).send().code == 200);
  config.exec = plugin("exit 1");
  config.certificate.data = ours.certificate;
  config.key.file = write("key", ours.key);
  CHECK(LiveNetwork(config).send().code == 200);
}

TEST_CASE_METHOD(Surroundings, "proxy-url is used even for loopback, and the environment's proxy is not") {
  const ScriptedServer proxy([](ScriptedExchange& exchange) { exchange.reply(200, exchange.line); });
  const ScriptedServer server(answer_ok);
  set("http_proxy", proxy.url());
  set("no_proxy", "other.test");
  CHECK(LiveNetwork({.server = server.url()}).send().body == "ok");
  set("no_proxy", "*");
  CHECK(LiveNetwork({.server = server.url(), .proxy_url = proxy.url()}).send().body == "GET " + server.url() + "/");
}

TEST_CASE_METHOD(Surroundings, "credentials that cannot work are refused at the start") {
  const ClosedPort port;
  const std::vector<std::pair<ClusterConfig, std::string>> rows{
      {{.token_file = path("missing")}, "cannot read " + path("missing")},
      {{.token_file = write("empty", "\n")}, "is empty"},
      {{.token = "a\r\nb: c"}, "line break"},
      {{.authority = {.file = write("ca", "words")}}, "certificate authority in " + path("ca") + " is not in PEM"},
      {{.key = {KeyPair().certificate}}, "client key is not in PEM"}};
  for (auto [config, cause] : rows) {
    config.origin = "config";
    config.server = port.url();
    CHECK_THROWS_WITH(LiveNetwork(config), Contains("config: ") && Contains(cause));
  }
}

TEST_CASE_METHOD(Surroundings, "a plugin runs once for all who wait, and again after a 401 or its expiry") {
  const ScriptedServer server(accepting("run2"));
  const bool expires = GENERATE(false, true);
  const Json status =
      Json::object({{"token", "%s"}, {"expirationTimestamp", expires ? "2001-01-01T00:00:00Z" : Json()}});
  const std::string script =
      R"(echo "$KUBERNETES_EXEC_INFO" >> ~/runs; printf ')" + credential(status) + "' $PREFIX$(wc -l < ~/runs)";
  LiveNetwork network({.server = server.url(), .exec = plugin(script).with("provideClusterInfo", true)});
  if (expires) {
    CHECK(network.send().code == 200);
    CHECK(network.send().code == 401);
    CHECK(server.seen().at(2).headers["authorization"] == "Bearer run3");
    return;
  }
  int accepted = 0;
  for (int count = 0; count < 5; ++count) {
    network.api.send({.path = "/"}, [&](const ApiResponse& response) { accepted += response.code == 200 ? 1 : 0; });
  }
  run_until(network.loop, [&] { return accepted == 5; });
  CHECK(network.send().code == 200);
  const std::string runs = read_config_file(path("runs"), 1);
  CHECK(std::count(runs.begin(), runs.end(), '\n') == 2);
  CHECK(parse_json(runs.substr(0, runs.find('\n'))).get("spec.cluster.server").str() == server.url());
}

TEST_CASE("a plugin that fails is named, with the cause") {
  const ClosedPort port;
  const std::vector<std::pair<Json, std::string>> rows{
      {plugin("exit 3"), "the credential plugin sh exited with code 3"},
      {plugin("").with("command", "/no/such/plugin"), "could not be started: No such file"},
      {plugin("echo secret"), "its output is not JSON"},
      {plugin("echo {}"), "not an ExecCredential"},
      {plugin("echo '" + credential(Json::object()) + "'"), "needs a token"},
      {plugin("head -c 2000000 /dev/zero"), "printed more than 1048576 bytes"}};
  for (const auto& [exec, cause] : rows) {
    CHECK_THAT(LiveNetwork({.server = port.url(), .exec = exec}).send().error, Contains(cause));
  }
  const ClusterConfig slow{.server = port.url(), .exec = plugin("sleep 100")};
  CHECK_THAT(LiveNetwork(slow, {}, 20ms).send().error, Contains("did not finish within 0.02 s"));
  CHECK_THAT(LiveNetwork(slow).send({.path = "/", .timeout = 20ms}).error,
             Contains("waiting for the credential plugin"));
}

}  // namespace
}  // namespace reckon
