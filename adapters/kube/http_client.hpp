#pragma once

#include <memory>
#include <optional>
#include <span>

#include "adapters/kube/event_loop.hpp"
#include "adapters/kube/gatherer.hpp"
#include "adapters/kube/scoped.hpp"

namespace reckon {

// How to reach a server, and what to show it. The default goes straight there, shows nothing and trusts the system's
// authorities.
struct Access {
  std::string base_url;
  std::string proxy;
  std::string connect_to;  // "host:port" to dial in place of the URL's.
  std::vector<std::string> headers;
  bool insecure = false;
  std::string authority;  // These three are PEM text.
  std::string certificate;
  std::string key;
  // Asked about each numeric address that a name leads to, before it is dialled.
  bool (*bars)(const std::string& address) = nullptr;
};

struct HttpRequest {
  enum class Connection : std::uint8_t {
    shared,
    single_use,
    raw,  // Only connect, for `read` and `write`. The transfer then lasts until it is cancelled.
  };

  std::shared_ptr<const Access> access;
  std::string method = "GET";
  std::string path;  // Follows the base URL.
  std::vector<std::string> headers;
  std::string_view body;       // Must last as long as the transfer.
  std::size_t body_limit = 0;  // Of an answer that is not streamed.
  Connection connection = Connection::shared;
};

struct HttpResponse : ApiResponse {
  bool oversized = false;  // The body is then its beginning.
  bool barred = false;     // An address was not dialled, because the Access bars it.
  std::string redirect;    // Where a 3xx points. It is never followed.
};

std::string_view user_agent();
std::string system_authorities_path();  // The bundle that counts unless an Access has its own.

// A pool of connections, driven by libcurl on the loop. Transfers have no deadline: their owner cancels them.
//
// Callbacks run outside libcurl and never inside `start`. They may call anything here but the destructor.
class HttpClient {
 public:
  using Done = std::function<void(HttpResponse)>;

  // With a gatherer it leaves its sockets unread for as long as that says.
  explicit HttpClient(EventLoop& loop, std::optional<Gatherer> gatherer = {});
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  // With `chunk`, an answer of 200 is streamed as Api::stream describes.
  RequestId start(HttpRequest request, Api::Chunk chunk, Done done);
  void cancel(RequestId id);
  // Closes every connection, and ends every transfer with this error.
  void discard_connections(const std::string& error);

  Duration last_heard() const { return last_heard_; }  // The uptime when a socket last had something to read.
  std::size_t transfers() const { return transfers_.size(); }
  std::size_t busy_sockets() const { return sockets_.size(); }

  // For a raw transfer that has connected. They give the bytes moved, 0 for "not now", or nothing once it has closed.
  std::optional<std::size_t> read(RequestId id, std::span<char> buffer);
  std::optional<std::size_t> write(RequestId id, std::string_view bytes);
  int socket_of(RequestId id) const;

 private:
  struct Transfer;

  void open_pool();
  void close_pool();
  void follow_socket(int socket, int what);
  void follow_timer(long milliseconds);
  void watch(int socket, int what);
  void drive(int socket, int events);
  void send_together();
  void plan_next_read(bool filled_a_buffer);
  void sweep_after(Duration delay);
  void collect_finished();
  void deliver(RequestId id);
  void detach(Transfer& transfer);

  EventLoop& loop_;
  void* pool_ = nullptr;  // libcurl's multi handle.
  std::vector<void*> spare_handles_;
  std::map<RequestId, std::shared_ptr<Transfer>> transfers_;
  std::vector<RequestId> with_news_;
  std::map<int, int> sockets_;  // With what libcurl waits for on each.
  std::optional<Gatherer> gatherer_;
  bool resting_ = false;
  std::size_t unsent_ = 0;
  ScopedTimer curl_timer_;
  ScopedTimer sweep_;
  bool sweeping_ = false;
  bool owes_sweep_ = false;
  std::size_t bytes_received_ = 0;
  Duration last_heard_{};
  std::uint64_t last_id_ = 0;
};

}  // namespace reckon
