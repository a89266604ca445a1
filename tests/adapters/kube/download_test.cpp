#include "adapters/kube/download.hpp"

#include "adapters/kube/url.hpp"
#include "tests/adapters/kube/live_network.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

struct Downloads : Surroundings {
  Downloads() {
    for (const char* name : {"HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR"})
      set(name, "");
  }

  Outcome get(const std::string& url, int timeout_ms = 60'000) {
    return network.probe(
        {.verb = Verb::fetch, .body = Json::object({{"url", url}, {"timeoutMs", timeout_ms}, {"download", rules}})});
  }

  ClosedPort api;
  LiveNetwork network{ClusterConfig{.server = api.url(), .token = "secret"}};
  Json rules = R"({"maxBytes": 100, "maxRedirects": 2})"_json;
};

void say_hello(const ScriptedExchange& exchange) { exchange.reply(200, "hello"); }

TEST_CASE("a link-local address is known in every spelling") {
  const auto [host, expected] = GENERATE(table<std::string, bool>({
      {"169.254.0.1", true},
      {"169.254.255.255", true},
      {"169.254.7.7.", true},
      {"0xa9fe0707", true},
      {"2851997447", true},
      {"0251.0376.7.7", true},
      {"169.254.1799", true},
      {"[fe80::1]", true},
      {"febf::1%eth0", true},
      {"[::ffff:a9fe:707]", true},
      {"::169.254.7.7", true},
      {"64:ff9b::169.254.7.7", true},
      {"2002:a9fe:707::1", true},
      {"fd00:ec2::254", true},
      {"169.253.255.255", false},
      {"169.255.0.0", false},
      {"10.0.0.1", false},
      {"127.0.0.1", false},
      {"[fec0::1]", false},
      {"[::1]", false},
      {"169.254.7.7.example.test", false},
      {"", false},
  }));
  CAPTURE(host);
  CHECK(is_link_local(host) == expected);
}

TEST_CASE_METHOD(Downloads, "the link-local rule covers URLs and what their names lead to, unless it is lifted") {
  const std::string url = "http://user@0xa9fe0707:8080/devfile";
  CHECK_THAT(download_refusal(rules, url), Contains("link-local"));
  CHECK(download_refusal(rules.with("linkLocal", true), url).empty());
  CHECK(download_request(rules, "http://registry.test").access->bars == &is_link_local);
  CHECK(download_request(rules.with("linkLocal", true), "http://registry.test").access->bars == nullptr);
}

TEST_CASE_METHOD(Downloads, "an address that is barred is not dialled, whatever name leads to it") {
  const ScriptedServer server(say_hello);
  Access access{.base_url = "http://localhost" + server.url().substr(server.url().rfind(':'))};
  access.bars = [](const std::string& address) { return address == "127.0.0.1" || address == "::1"; };
  HttpClient client(network.loop);
  const auto response = network.await<HttpResponse>(
      [&](auto done) { client.start({.access = std::make_shared<const Access>(access)}, {}, done); });
  CHECK(download_outcome(rules, response).reason == "Refused");
  CHECK(server.seen().empty());
}

TEST_CASE_METHOD(Downloads, "a download follows redirects to other servers, and shows no credentials") {
  const ScriptedServer second(say_hello);
  const ScriptedServer first(
      [&](ScriptedExchange& exchange) { exchange.reply(302, "", "Location: " + second.url() + "/b\r\n"); });
  const Outcome outcome = get(first.url() + "/a");
  CHECK(outcome.code == 200);
  CHECK(outcome.result["output"] == "hello");
  CHECK(second.seen().at(0).line == "GET /b");
  CHECK_FALSE(first.seen().at(0).headers.contains("authorization"));
}

TEST_CASE_METHOD(Downloads, "a download is limited in redirects, protocol, size and time") {
  const ScriptedServer server([](ScriptedExchange& exchange) {
    if (exchange.line == "GET /loop") return exchange.reply(307, "", "Location: /loop\r\n");
    if (exchange.line == "GET /ftp")
      return exchange.reply(302, "", "Location: ftp://" + exchange.headers["host"] + "/\r\n");
    if (exchange.line == "GET /full") return exchange.reply(200, std::string(100, 'x'));
    if (exchange.line == "GET /large") return exchange.reply(200, std::string(101, 'x'));
    if (exchange.line == "GET /gone") return exchange.reply(404, "private words");
    exchange.begin_chunks();
    exchange.stall();
  });
  CHECK_THAT(get(server.url() + "/loop").message, Contains("more than 2 times"));
  CHECK(server.seen().size() == 3);
  CHECK_THAT(get(server.url() + "/ftp").message, Contains("http or https"));
  CHECK(get(server.url() + "/full").code == 200);
  CHECK(get(server.url() + "/large").reason == "Refused");
  CHECK(get(server.url() + "/slow", 100).reason == "Timeout");
  const Outcome gone = get(server.url() + "/gone");
  CHECK(gone.code == 404);
  CHECK_FALSE(gone.result["output"]);
  const Outcome closed = get(api.url());
  CHECK(closed.reason == "Failed");
  CHECK_THAT(closed.message, !Contains(" ms"));
}

TEST_CASE_METHOD(Downloads,
                 "a download verifies certificates, against the config's authorities and the environment's") {
  const KeyPair pair;
  const ScriptedServer server(say_hello, &pair);
  CHECK_THAT(get(server.url()).message, Contains("certificate"));
  SECTION("the config's, among texts that are none") {
    const char* broken = "-----BEGIN CERTIFICATE-----\n?\n-----END CERTIFICATE-----";
    rules = rules.with("authorities", Json::array({"a note", broken, KeyPair().certificate + pair.certificate}));
  }
  SECTION("a file") { set("SSL_CERT_FILE", write("bundle", pair.certificate)); }
  SECTION("a folder") {
    write("any-name", pair.certificate);
    set("SSL_CERT_DIR", path("missing") + ":" + path(""));
  }
  CHECK(get(server.url()).code == 200);
}

TEST_CASE_METHOD(Downloads, "slow downloads leave room for other probes") {
  const ScriptedServer slow([](const ScriptedExchange& exchange) { exchange.stall(); });
  const ScriptedServer editor(say_hello);
  const Json body = Json::object({{"url", slow.url()}, {"timeoutMs", 600'000}, {"download", rules}});
  for (int count = 0; count < 3; ++count)
    network.prober.probe({.verb = Verb::fetch, .body = body}, [](const Outcome& /*outcome*/) {});
  CHECK(network.probe({.verb = Verb::fetch, .body = Json::object({{"url", editor.url()}})}).code == 200);
}

TEST_CASE_METHOD(Downloads, "a download takes the config's proxy, or else the environment's") {
  const ScriptedServer configured(say_hello);
  const ScriptedServer usual(say_hello);
  const std::string url = "http://registry.test/devfile";
  set("http_proxy", usual.url());
  CHECK(get(url).code == 200);
  rules = rules.with("proxy", Json::object({{"httpProxy", configured.url()}, {"noProxy", ".inside.test"}}));
  CHECK(get(url).code == 200);
  CHECK(usual.seen().size() == 1);
  CHECK(configured.seen().at(0).line == "GET " + url);
  CHECK(download_request(rules, "http://a.inside.test").access->proxy.empty());
  CHECK(download_request(rules.with("proxy", Json::object()), url).access->proxy.empty());
}

}  // namespace
}  // namespace reckon
