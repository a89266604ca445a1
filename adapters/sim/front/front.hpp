// The in-memory cluster as a real client meets it: on a free port of 127.0.0.1, over TLS and HTTP/2.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "adapters/sim/cluster/api_server.hpp"
#include "adapters/sim/front/bulk.hpp"
#include "adapters/sim/front/delay_line.hpp"
#include "adapters/sim/front/http2_connection.hpp"

namespace reckon::sim {

// All of it runs on the loop's thread. The loop and the server must outlive it.
class Front {
 public:
  // Of the calls that had the right token. Writes to Leases and Events are only in `other_writes`.
  struct Counts {
    std::uint64_t reads = 0;  // Gets, pages of lists, and watches.
    std::uint64_t writes = 0;
    std::uint64_t refused_writes = 0;  // They are among the writes.
    std::uint64_t other_writes = 0;
    std::uint64_t events = 0;  // Watch events and listed objects that have left; not bookmarks.

    bool operator==(const Counts&) const = default;
  };

  // A call is served after half of `latency`. Its answer takes the other half, and so does each watch event.
  // Writes are those of `operator_manager`. Throws ServeError.
  Front(EventLoop& loop, ApiServer& server, Duration latency);
  Front(const Front&) = delete;
  Front& operator=(const Front&) = delete;
  ~Front();

  // Makes a new file that only the user can read: it holds the token. Throws std::system_error.
  void write_kubeconfig(const std::string& path) const;
  const Counts& counts() const { return counts_; }

  static constexpr std::size_t max_connections = 64;  // More are closed at once.

 private:
  using Caller = std::weak_ptr<Http2Connection>;

  void accept_all();
  void serve_call(const Caller& caller, const Http2Connection::Call& call);
  void serve_watch(const Caller& caller, const Http2Connection::Call& call);
  ApiResponse serve_request(const ApiRequest& request, bool is_list);
  void answer(const Caller& caller, Http2Connection::StreamId stream, ApiResponse response);

  EventLoop& loop_;
  ApiServer& server_;
  Duration one_way_;
  TlsIdentity identity_;
  std::string token_;
  Descriptor listener_;
  Counts counts_;
  RecentTexts texts_;
  std::vector<std::shared_ptr<Http2Connection>> connections_;
  DelayLine calls_, answers_;
};

}  // namespace reckon::sim
