#include <openssl/sha.h>

#include "events/digest.hpp"
#include "tests/adapters/kube/live_network.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

using namespace std::string_literals;

constexpr std::string_view success = R"({"status": "Success"})";

Effect fetch(const std::string& url, int timeout_ms = 60'000) {
  return {.verb = Verb::fetch,
          .target = Key("Pod/team/lab-0"),
          .body = Json::object({{"url", url}, {"timeoutMs", timeout_ms}})};
}

Effect exec(const std::string& input = "", int timeout_ms = 60'000) {
  const Json body = R"({"container": "main", "command": ["sh", "-c", "a & b"]})"_json;
  return {.verb = Verb::exec,
          .target = Key("Pod/team/lab-0"),
          .body = body.with("stdin", input).with("timeoutMs", timeout_ms)};
}

void upgrade(ScriptedExchange& exchange, const std::string& version = "v5") {
  const std::string text = exchange.headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       reinterpret_cast<unsigned char*>(digest.data()));
  exchange.write("HTTP/1.1 101 Switching Protocols\r\nSec-WebSocket-Accept: " + base64_encode(digest) +
                 "\r\nSec-WebSocket-Protocol: " + version + ".channel.k8s.io\r\n\r\n");
}

// Up to 64 KiB.
void send_on(const ScriptedExchange& exchange, char channel, std::string_view bytes) {
  const std::size_t size = bytes.size() + 1;
  const std::string length = size < 126 ? std::string{static_cast<char>(size)}
                                        : std::string{126, static_cast<char>(size >> 8U), static_cast<char>(size)};
  exchange.write("\x82" + length + channel + std::string(bytes));
}

void end_with(const ScriptedExchange& exchange, std::string_view status) {
  send_on(exchange, 3, status);
  exchange.write("\x88\x02\x03\xE8");
}

// The payload of the client's next frame; empty once it has left.
std::string receive(const ScriptedExchange& exchange) {
  const auto number = [&](std::size_t bytes) {
    std::size_t value = 0;
    for (const unsigned char byte : exchange.read(bytes)) value = value << 8U | byte;
    return value;
  };
  std::size_t size = number(2) & 0x7FU;
  if (size == 126) size = number(2);
  const std::string mask = exchange.read(4);
  std::string payload = exchange.read(size);
  for (std::size_t index = 0; index < payload.size(); ++index) {
    payload[index] = static_cast<char>(payload[index] ^ mask[index % 4]);
  }
  return payload;
}

TEST_CASE_METHOD(Surroundings, "a fetch shows no credentials, takes no proxy, and reports any status with its body") {
  const ClosedPort port;
  set("http_proxy", port.url());
  const ScriptedServer pod([](ScriptedExchange& exchange) { exchange.reply(503, "starting"); });
  LiveNetwork network({.server = pod.url(), .proxy_url = port.url(), .token = "secret"});
  const std::int64_t before = unix_millis(network.loop.now());
  const Outcome outcome = network.probe(fetch(pod.url() + "/api/status"));
  CHECK(outcome.verb == Verb::fetch);
  CHECK(outcome.target == Key("Pod/team/lab-0"));
  CHECK(outcome.code == 503);
  CHECK(outcome.result["output"].str() == "starting");
  CHECK(outcome.result["startedMs"].integer() >= before);
  CHECK(outcome.result["endedMs"].integer() >= outcome.result["startedMs"].integer());
  CHECK(pod.seen().at(0).line == "GET /api/status");
  CHECK_FALSE(pod.seen().at(0).headers.contains("authorization"));
}

TEST_CASE_METHOD(Surroundings, "only an external fetch goes through the environment's proxy") {
  const ScriptedServer server([](ScriptedExchange& exchange) { exchange.reply(200); });
  const ScriptedServer proxy([](ScriptedExchange& exchange) { exchange.reply(204); });
  set("http_proxy", proxy.url());
  LiveNetwork network({.server = server.url()});
  // This address reaches our own server, but unlike 127.0.0.1 is not exempt from proxies.
  const std::string url = "http://editor.localhost" + server.url().substr(server.url().rfind(':')) + "/healthz";
  Effect effect = fetch(url);
  CHECK(network.probe(effect).code == 200);
  effect.body = effect.body.with("external", true);
  CHECK(network.probe(effect).code == 204);
  CHECK(proxy.seen().size() == 1);
}

TEST_CASE_METHOD(Surroundings, "a fetch is kept to its own server, to HTTP and to 1 MiB") {
  const ClosedPort port;
  const ScriptedServer other([](ScriptedExchange& exchange) { exchange.reply(200); });
  const ScriptedServer pod([&](ScriptedExchange& exchange) {
    if (exchange.line == "GET /away") return exchange.reply(302, "", "Location: " + other.url() + "\r\n");
    if (exchange.line == "GET /loop") return exchange.reply(302, "", "Location: /loop\r\n");
    if (exchange.line == "GET /near") return exchange.reply(302, "", "Location: /large\r\n");
    exchange.reply(200, std::string(2 * probe_output_limit, 'x'));
  });
  LiveNetwork network({.server = port.url()});
  CHECK(network.probe(fetch(pod.url() + "/away")).code == 302);
  CHECK(other.seen().empty());
  CHECK(network.probe(fetch(pod.url() + "/loop")).code == 302);
  CHECK(network.probe(fetch(pod.url() + "/near")).result["output"].str().size() == probe_output_limit);
  CHECK_THAT(network.probe(fetch("file://" + write("private", "x"))).message, Contains("not an http or https URL"));
  const Outcome refused = network.probe(fetch(port.url()));
  CHECK(refused.code == Outcome::unknown);
  CHECK(refused.reason == "Failed");
  CHECK(refused.result["endedMs"]);
}

TEST_CASE("a slow probe delays no other, and those beyond the limit queue within their own timeouts") {
  const ScriptedServer pod(
      [](ScriptedExchange& exchange) { exchange.line == "GET /slow" ? exchange.stall() : exchange.reply(200); });
  LiveNetwork network({.server = pod.url()});
  std::vector<int> codes;
  const auto note = [&](const Outcome& outcome) { codes.push_back(outcome.code); };
  network.prober.probe(fetch(pod.url() + "/slow", 600'000), note);
  for (int count = 0; count < 3; ++count) network.prober.probe(fetch(pod.url()), note);
  run_until(network.loop, [&] { return codes.size() == 3; });
  CHECK(codes == std::vector{200, 200, 200});
  CHECK(network.probe(fetch(pod.url() + "/slow", 20)).reason == "Timeout");

  network.prober.probe(fetch(pod.url() + "/slow", 600'000), note);
  const Outcome queued = network.probe(fetch(pod.url(), 20));
  CHECK(queued.reason == "Timeout");
  CHECK_THAT(queued.message, Contains("too many other probes"));
  CHECK(network.send().code == 200);
}

TEST_CASE_METHOD(Surroundings,
                 "an exec uses the Api's TLS and fresh token, closes its input and keeps standard output") {
  const KeyPair pair;
  const auto cat = [](ScriptedExchange& exchange) {
    if (exchange.headers["authorization"] != "Bearer new") return exchange.reply(401);
    upgrade(exchange);
    for (std::string bytes; (bytes = receive(exchange)).starts_with('\0');) send_on(exchange, 1, bytes.substr(1));
    send_on(exchange, 2, "noise");
    end_with(exchange, success);
  };
  const ScriptedServer server(cat, &pair);
  LiveNetwork network(
      {.server = server.url() + "/k", .authority = {pair.certificate}, .token_file = write("token", "old")});
  write("token", "new");
  const std::string input(200'000, 'x');
  const Outcome outcome = network.probe(exec(input));
  CHECK(outcome.code == 200);
  CHECK(outcome.result["exitCode"] == Json(0));
  CHECK((outcome.result["output"].str() == input));
  CHECK(server.seen().back().line ==
        "GET /k/api/v1/namespaces/team/pods/lab-0/exec?stdout=true&stderr=true&stdin=true&container=main"
        "&command=sh&command=-c&command=a%20%26%20b");
}

TEST_CASE("an exec over v4 sends no close signal, answers pings and caps its output") {
  const ScriptedServer server([](ScriptedExchange& exchange) {
    upgrade(exchange, "v4");
    const std::string input = receive(exchange);
    exchange.write("\x89\x04ping");
    send_on(exchange, 1, input + receive(exchange));
    for (int count = 0; count < 40; ++count) send_on(exchange, 1, std::string(32'000, 'x'));
    end_with(exchange, success);
  });
  const std::string output = LiveNetwork({.server = server.url()}).probe(exec("in")).result["output"].string();
  CHECK(output.substr(0, 8) == "\0inpingx"s);
  CHECK(output.size() == probe_output_limit);
}

TEST_CASE("an exec that ran gives 200 and its exit code") {
  const ScriptedServer server([](ScriptedExchange& exchange) {
    upgrade(exchange);
    send_on(exchange, 3, R"({"status": "Failure", "reason": "NonZeroExitCode", )");
    send_on(exchange, 3, R"("details": {"causes": [{"reason": "ExitCode", "message": "42"}]}})");
    exchange.hang_up();
  });
  const Outcome outcome = LiveNetwork({.server = server.url()}).probe(exec());
  CHECK(outcome.code == 200);
  CHECK(outcome.result["exitCode"] == Json(42));
}

TEST_CASE("an exec that did not run says why") {
  struct Row {
    ScriptedServer::Script script;
    int code;
    std::string reason;
    std::string message;
    int timeout_ms = 60'000;
  };
  const auto after_upgrade = [](const ScriptedServer::Script& rest) {
    return [rest](ScriptedExchange& exchange) {
      upgrade(exchange);
      rest(exchange);
    };
  };
  const auto forbid_in_chunks = [](ScriptedExchange& exchange) {
    exchange.begin_chunks(403);
    for (const char* part : {R"({"reason": "Forbidden", "mess)", R"(age": "not you"})", ""}) exchange.chunk(part);
  };
  const std::vector<Row> rows{
      {forbid_in_chunks, 403, "Forbidden", "not you"},
      {[](ScriptedExchange& exchange) { exchange.reply(502, "no kubelet\n"); }, 502, "", "no kubelet"},
      {[](ScriptedExchange& exchange) { exchange.reply(200); }, 0, "Failed", "did not open a WebSocket"},
      {[](ScriptedExchange& exchange) { exchange.hang_up(); }, 0, "Failed", "did not answer"},
      {[](ScriptedExchange& exchange) { exchange.write("HTTP/1.1 101 X\r\n\r\n"); }, 0, "Failed", "key is wrong"},
      {[](ScriptedExchange& exchange) { upgrade(exchange, "v3"); }, 0, "Failed", "speaks neither"},
      {after_upgrade([](ScriptedExchange& exchange) { exchange.hang_up(); }), 0, "Failed",
       "before the command's exit status"},
      {after_upgrade([](ScriptedExchange& exchange) { end_with(exchange, R"({"message": "no sh"})"); }), 0, "Failed",
       "no sh"},
      {after_upgrade([](ScriptedExchange& exchange) { exchange.stall(); }), 0, "Timeout", "within 0.05 s", 50}};
  for (const Row& row : rows) {
    CAPTURE(row.message);
    const ScriptedServer server(row.script);
    const Outcome outcome = LiveNetwork({.server = server.url()}).probe(exec("", row.timeout_ms));
    CHECK(outcome.code == row.code);
    CHECK(outcome.reason == row.reason);
    CHECK_THAT(outcome.message, Contains(row.message));
    CHECK_FALSE(outcome.result["exitCode"]);
  }
}

}  // namespace
}  // namespace reckon
