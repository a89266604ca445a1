// What the engine and the client's state machines need from outside. A live run fills these with libcurl, RocksDB
// and the system's clock; tests fill them with stand-ins on simulated time.
//
// All of it happens on one thread, the loop's. A callback never runs inside the call that registered it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "events/effect.hpp"
#include "events/record.hpp"
#include "events/time.hpp"

namespace reckon {

enum class TimerId : std::uint64_t { none = 0 };
enum class RequestId : std::uint64_t { none = 0 };

class Loop {
 public:
  virtual ~Loop() = default;

  virtual Instant now() const = 0;      // Wall time. It may jump.
  virtual Duration uptime() const = 0;  // Never goes back, and keeps counting while the process is frozen.
  virtual std::uint64_t random() = 0;   // For jitter.

  virtual TimerId after(Duration delay, std::function<void()> task) = 0;
  virtual void cancel(TimerId timer) = 0;  // Does nothing for one that has fired, or for `none`.
  // The only call that other threads may make.
  virtual void post(std::function<void()> task) = 0;
};

struct ApiRequest {
  std::string method = "GET";
  std::string path;  // With its query, escaped.
  std::string content_type;
  std::string body;
  Duration timeout = 30s;  // For the whole exchange.
  bool urgent = false;     // Travels on a connection of its own, as a Lease's renewal must.
  bool patient = false;    // A stream whose events may gather for a moment when there are many.
};

struct ApiResponse {
  int code = 0;       // Zero if no answer came.
  std::string body;   // Empty for a stream that began with 200.
  std::string error;  // Why the answer is missing or cut short; empty if it is whole.
  Duration retry_after{};
};

// The API server. Credentials, and one more try with fresh ones after a 401, are the implementation's business.
class Api {
 public:
  using Done = std::function<void(ApiResponse)>;
  using Chunk = std::function<void(std::string_view)>;

  virtual ~Api() = default;

  virtual RequestId send(ApiRequest request, Done done) = 0;
  // If the answer is 200, `chunk` is called with nothing as soon as that is known, and then with the body as it
  // arrives, split anywhere. Callbacks may send, and may cancel any request, their own too.
  virtual RequestId stream(ApiRequest request, Chunk chunk, Done done) = 0;
  virtual void cancel(RequestId request) = 0;  // No callback of it runs afterwards. Ignores one that has ended.
};

// Performs `fetch` and `exec` effects. Each ends within its own timeout, and delays nothing else.
class Prober {
 public:
  virtual ~Prober() = default;
  virtual void probe(const Effect& effect, std::function<void(Outcome)> done) = 0;
};

class JournalPort {
 public:
  virtual ~JournalPort() = default;

  virtual Seq last() const = 0;
  // In the byte order of the names.
  virtual void read_checkpoint(const std::function<void(std::string_view name, const Json& value)>& visit) const = 0;
  // Returns why the batch could not be written, if so; the same batch, perhaps grown, is then offered again later.
  // Without `sync` it survives the process but not the machine. With it, so does all that came before.
  virtual std::optional<std::string> commit(const Batch& batch, bool sync) = 0;
};

}  // namespace reckon
