#pragma once

#include "actors/engine/telemetry.hpp"
#include "adapters/kube/credentials.hpp"
#include "adapters/kube/scoped.hpp"

namespace reckon {

struct ApiLimits {
  Duration silence = 30s;  // Open watches may be quiet for this long before the server is asked for a sign of life,
  Duration sign_of_life = 15s;  // and it has this long to give one.
  std::size_t body_bytes = 256U << 20U;
};

// The real API server: deadlines, the retry after a 401, and leaving connections that have gone dead.
//
// Requests, urgent requests, watches and patient watches each have a connection. libcurl visits every stream of a
// connection whenever its socket is ready, so sharing one would make each write pay for all the open watches.
class LiveApi final : public Api {
 public:
  LiveApi(EventLoop& loop, Credentials& credentials, Telemetry& telemetry, ApiLimits limits = {});
  ~LiveApi() override;

  RequestId send(ApiRequest request, Done done) override;
  RequestId stream(ApiRequest request, Chunk chunk, Done done) override;
  void cancel(RequestId id) override;

 private:
  struct Call {
    HttpClient& client;
    ApiRequest request;
    Chunk chunk;
    Done done;
    TimerId deadline{};
    RequestId transfer{};
    Duration sent_at{};
    bool streaming = false;
    bool retried = false;
  };

  RequestId begin(HttpClient& client, ApiRequest request, Chunk chunk, Done done);
  void authorize(RequestId id);
  void transmit(RequestId id, const Credentials::Snapshot& access);
  void answered(RequestId id, const Credentials::Snapshot& access, ApiResponse response);
  void timed_out(RequestId id);
  void finish(RequestId id, ApiResponse response);
  void mind_silence(Duration delay);
  void ask_for_sign_of_life(HttpClient& client);

  EventLoop& loop_;
  Credentials& credentials_;
  Telemetry& telemetry_;
  ApiLimits limits_;
  std::unordered_map<RequestId, std::shared_ptr<Call>> calls_;  // Outlives the clients, which read its bodies.
  HttpClient ordinary_;
  HttpClient urgent_;
  HttpClient watches_;
  HttpClient patient_watches_;
  ScopedTimer silence_;
  std::size_t streams_ = 0;
  std::map<const HttpClient*, RequestId> pings_;
  std::uint64_t last_id_ = 0;
};

}  // namespace reckon
