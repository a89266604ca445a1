// A server on loopback that says exactly what a test tells it to, and the surroundings that such tests share.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "adapters/kube/event_loop.hpp"
#include "tests/support/run_until.hpp"

struct ssl_ctx_st;

namespace reckon {

// Self-signed, so the certificate is its own authority.
struct KeyPair {
  explicit KeyPair(const std::string& subject_alt_name = "IP:127.0.0.1");

  std::string certificate;
  std::string key;
};

// One request, and the connection that it came on.
struct ScriptedExchange {
  std::string line;                            // "GET /path"
  std::map<std::string, std::string> headers;  // By lower-case name.
  std::string body;
  int connection = 0;  // Counted from 1.

  std::function<void(std::string_view)> write;
  std::function<std::string(std::size_t)> read;  // Fewer bytes only at the end of the connection.
  std::function<void()> hang_up;

  void reply(int code, const std::string& text = {}, const std::string& more_headers = {}) const;
  void begin_chunks(int code = 200) const;
  void chunk(const std::string& bytes) const;  // An empty one ends the body.
  void stall() const { read(1); }              // Until the client leaves.
};

class ScriptedServer {
 public:
  using Script = std::function<void(ScriptedExchange&)>;  // Runs on the connection's own thread.

  // With `client`, it demands that certificate.
  explicit ScriptedServer(Script script, const KeyPair* tls = nullptr, const KeyPair* client = nullptr);
  ~ScriptedServer();

  const std::string& url() const { return url_; }
  std::vector<ScriptedExchange> seen() const;

 private:
  void accept_connections();
  void serve(int socket, int number);

  Script script_;
  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> tls_;
  Descriptor listener_;
  std::string url_;
  mutable std::mutex mutex_;
  std::vector<ScriptedExchange> seen_;
  std::vector<Descriptor> sockets_;
  std::vector<std::thread> workers_;
  std::thread acceptor_;
};

// A loopback port that is ours and on which nobody listens.
class ClosedPort {
 public:
  ClosedPort();
  const std::string& url() const { return url_; }

 private:
  Descriptor socket_;
  std::string url_;
};

// A temporary folder, and changes to the environment, that end with the test.
class Surroundings {
 public:
  Surroundings();
  ~Surroundings();

  std::string path(const std::string& name) const { return folder_ + "/" + name; }
  std::string write(const std::string& name, const std::string& text) const;  // Returns the path.
  void set(const std::string& variable, const std::string& value);

 private:
  std::string folder_;
  std::map<std::string, std::optional<std::string>> saved_;
};

}  // namespace reckon
