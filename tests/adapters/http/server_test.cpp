// The servers, on loopback ports of their own choosing.
#include <httplib.h>
#include <openssl/pem.h>

#include <filesystem>
#include <future>

#include "adapters/http/listener.hpp"
#include "adapters/http/status_servers.hpp"
#include "adapters/http/webhook_server.hpp"
#include "tests/adapters/http/sample_hook.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

constexpr const char* any_port = "127.0.0.1:0";
constexpr int patience_seconds = 20;

std::string address_of(int port) { return "127.0.0.1:" + std::to_string(port); }

httplib::Client client_of(const std::string& scheme, int port) {
  httplib::Client client(scheme + "://" + address_of(port));
  client.enable_server_certificate_verification(false);
  client.set_connection_timeout(patience_seconds);
  client.set_read_timeout(patience_seconds);
  client.set_write_timeout(patience_seconds);
  return client;
}

std::string summary(const httplib::Result& result) {
  return result ? std::to_string(result->status) + " " + result->body : "no answer";
}

// A client that sends what it likes, and no more.
class RawClient {
 public:
  RawClient(int port, std::string_view bytes) {
    const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
    const timeval patience{patience_seconds, 0};
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    REQUIRE(connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    say(bytes);
  }
  void say(std::string_view bytes) const { send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL); }
  // All that comes until the server ends the connection, which it must.
  std::string read_to_end() const {
    std::string text;
    char byte = 0;
    ssize_t size = 0;
    while ((size = recv(socket_.get(), &byte, 1, 0)) > 0) text += byte;
    const bool ended = size == 0 || errno == ECONNRESET;
    REQUIRE(ended);
    return text;
  }

 private:
  Descriptor socket_{socket(AF_INET, SOCK_STREAM, 0)};
};

ServerOptions echo_server(const std::string& address = any_port) {
  const auto echo = [](const ServedRequest& request) { return Reply{200, std::string(request.body)}; };
  return {.purpose = "tests", .address = address, .routes = {{"POST", "/", echo, 8 << 20}}};
}

constexpr std::string_view half_request = "POST / HTTP/1.1\r\nConnection: close\r\nContent-Length: 4\r\n\r\nab";

TEST_CASE("a bad or taken address is one clear error") {
  const auto error_for = [](const std::string& address, const std::string& cause) {
    CHECK_THROWS_WITH(HttpServer(echo_server(address)),
                      Contains("cannot serve tests on \"" + address + "\": " + cause));
  };
  error_for("8080", "expected :PORT");
  error_for("::1:8080", "expected :PORT");
  error_for("127.0.0.1:65536", "the port");
  error_for("127.0.0.1:", "the port");
  const HttpServer first(echo_server());
  error_for(address_of(first.port()), "Address already in use");
}

TEST_CASE("a server stops without waiting for its clients, and its port can be bound again at once") {
  auto server = std::make_unique<HttpServer>(echo_server());
  const int port = server->port();
  const RawClient slow(port, half_request);
  REQUIRE(summary(client_of("http", port).Post("/", "x", "text/plain")) == "200 x");
  server.reset();
  CHECK(slow.read_to_end().empty());
  CHECK(HttpServer(echo_server(address_of(port))).port() == port);
}

TEST_CASE("idle and slow clients keep no thread") {
  ServerOptions options = echo_server();
  options.threads = 1;
  options.request_timeout = 1h;
  const HttpServer server(options);
  std::vector<RawClient> others;
  for (int i = 0; i < 10; ++i) {
    others.emplace_back(server.port(), "");
    others.emplace_back(server.port(), "POST / HTTP/1.1\r\n\r\n");
    others.emplace_back(server.port(), half_request);
  }
  CHECK(summary(client_of("http", server.port()).Post("/", "x", "text/plain")) == "200 x");
  others.back().say("cd");
  CHECK_THAT(others.back().read_to_end(), Catch::EndsWith("\r\n\r\nabcd"));
}

TEST_CASE("requests that are sent together are answered in order") {
  const HttpServer server(echo_server());
  const RawClient client(server.port(),
                         "POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\none" + std::string(half_request) + "cd");
  CHECK_THAT(client.read_to_end(), Contains("\r\n\r\noneHTTP/1.1 200") && Catch::EndsWith("abcd"));
}

TEST_CASE("a client that is over a limit is closed") {
  ServerOptions options = echo_server();
  options.request_timeout = options.idle_timeout = 1h;
  std::string_view sent = half_request;
  SECTION("of time for a request") { options.request_timeout = 20ms; }
  SECTION("of idle time") {
    options.idle_timeout = 20ms;
    sent = "POST / HTTP/1.1\r\n\r\n";
  }
  SECTION("of memory") { options.max_buffered_bytes = 10; }
  SECTION("of connections") {
    options.max_connections = 1;
    options.threads = 1;
  }
  const HttpServer server(options);
  const RawClient first(server.port(), sent);
  const RawClient second(server.port(), "");
  CHECK(first.read_to_end().empty() == (sent == half_request));
}

TEST_CASE("a large body travels whole in both directions, with and without TLS") {
  const bool secure = GENERATE(false, true);
  ServerOptions options = echo_server();
  if (secure) options.certificate = self_signed_certificate();
  const HttpServer server(options);
  httplib::Client client = client_of(secure ? "https" : "http", server.port());
  client.set_keep_alive(true);
  std::string body;
  for (int i = 0; body.size() < (6U << 20); ++i) body += std::to_string(i);
  const bool same = summary(client.Post("/", body, "text/plain")) == "200 " + body;
  CHECK(same);
  CHECK(summary(client.Post("/", "x", "text/plain")) == "200 x");
}

TEST_CASE("health and metrics may share an address, and readiness says why not") {
  const Metrics metrics;
  std::atomic<bool> ready = false;
  const StatusServers servers({any_port, any_port}, metrics, [&] { return ready ? "" : "the disk is full"; });
  REQUIRE(servers.health_port() == servers.metrics_port());
  httplib::Client client = client_of("http", servers.health_port());
  CHECK(summary(client.Get("/healthz")) == "200 ok");
  CHECK(summary(client.Get("/readyz")) == "503 the disk is full");
  ready = true;
  CHECK(summary(client.Get("/readyz?verbose")) == "200 ok");
  CHECK_THAT(summary(client.Get("/metrics")), Contains("reckon_in_contact 0"));
}

TEST_CASE("metrics may be served over TLS, on an address of their own") {
  const Metrics metrics;
  const StatusServers servers({"0", any_port, true}, metrics, {});
  CHECK(servers.health_port() == 0);
  CHECK(summary(client_of("http", servers.metrics_port()).Get("/metrics")) == "no answer");
  CHECK_THAT(summary(client_of("https", servers.metrics_port()).Get("/metrics")), Contains("reckon_in_contact 0"));
  CHECK_THROWS_WITH(StatusServers({any_port, any_port, true}, metrics, {}), Contains("an address of their own"));
}

struct Webhooks {
  Webhooks() { REQUIRE(mkdtemp(folder.data()) != nullptr); }
  ~Webhooks() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  // Writes a new certificate, also as `trusted`, and its key if so asked.
  void issue(const std::string& trusted, bool with_key = true) const {
    const TlsContext context = self_signed_certificate()();
    const auto file = [&](const std::string& name) {
      return std::unique_ptr<BIO, int (*)(BIO*)>(BIO_new_file((folder + "/" + name).c_str(), "w"), BIO_free);
    };
    PEM_write_bio_X509(file("tls.crt").get(), SSL_CTX_get0_certificate(context.get()));
    PEM_write_bio_X509(file(trusted).get(), SSL_CTX_get0_certificate(context.get()));
    if (!with_key) return;
    PEM_write_bio_PrivateKey(file("tls.key").get(), SSL_CTX_get0_privatekey(context.get()), nullptr, nullptr, 0,
                             nullptr, nullptr);
  }
  std::string post(int port, const std::string& trusted, const std::string& body = review_of(Json::object())) const {
    httplib::Client client = client_of("https", port);
    client.set_ca_cert_path(folder + "/" + trusted);
    client.enable_server_certificate_verification(true);
    return summary(client.Post("/check?timeout=10s", body, "application/json"));
  }

  std::string folder = (std::filesystem::temp_directory_path() / "reckon-webhooks-XXXXXX").string();
  BrokenLookup lookup;
  Metrics metrics;
};

TEST_CASE_METHOD(Webhooks, "webhooks answer reviews, and refuse what is none or is too large") {
  issue("ca");
  const WebhookServer server({any_port, folder}, {sample_hook}, lookup, metrics);
  CHECK_THAT(post(server.port(), "ca", review_of(R"({"deny":"no"})"_json)),
             Catch::StartsWith("200") && Contains(R"("allowed":false)"));
  CHECK_THAT(post(server.port(), "ca", "{"), Catch::StartsWith("400 not JSON"));
  CHECK_THAT(post(server.port(), "ca", std::string(WebhookServer::max_body_bytes + 1, ' ')), Catch::StartsWith("413"));
  CHECK_THAT(metrics.render(), Contains(R"(webhook_requests_total{code="200",webhook="/check"} 1)"));
}

TEST_CASE_METHOD(Webhooks, "a review that waits for a lookup delays no other") {
  struct SlowLookup : BrokenLookup {
    Json tally(const Key& /*actor*/) override {
      entered.set_value();
      may_leave.get_future().wait_for(1min);
      return {};
    }
    std::promise<void> entered, may_leave;
  } slow;
  issue("ca");
  const WebhookServer server({any_port, folder}, {sample_hook}, slow, metrics);
  auto waiting =
      std::async(std::launch::async, [&] { return post(server.port(), "ca", review_of(R"({"look":1})"_json)); });
  REQUIRE(slow.entered.get_future().wait_for(1min) == std::future_status::ready);
  CHECK_THAT(post(server.port(), "ca"), Contains(R"("allowed":true)"));
  slow.may_leave.set_value();
  CHECK_THAT(waiting.get(), Contains(R"("allowed":true)"));
}

TEST_CASE_METHOD(Webhooks, "a new certificate is used at once, unless it does not fit its key") {
  CHECK_THROWS_WITH(WebhookServer({any_port, folder}, {}, lookup, metrics), Contains("tls.crt: No such file"));
  issue("first");
  const WebhookServer server({any_port, folder}, {sample_hook}, lookup, metrics);
  issue("broken", false);
  CHECK_THAT(post(server.port(), "first"), Catch::StartsWith("200"));
  CHECK(post(server.port(), "broken") == "no answer");
  issue("second");
  CHECK_THAT(post(server.port(), "second"), Catch::StartsWith("200"));
  CHECK_THAT(metrics.render(), Contains("certificate_total 3\n") && Contains("certificate_errors_total 1\n"));
}

}  // namespace
}  // namespace reckon
