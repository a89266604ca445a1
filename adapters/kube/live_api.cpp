#include "adapters/kube/live_api.hpp"

#include <fmt/core.h>

namespace reckon {

LiveApi::LiveApi(EventLoop& loop, Credentials& credentials, Telemetry& telemetry, ApiLimits limits)
    : loop_(loop),
      credentials_(credentials),
      telemetry_(telemetry),
      limits_(limits),
      ordinary_(loop),
      urgent_(loop),
      watches_(loop),
      patient_watches_(loop, Gatherer()),
      silence_(loop) {}

LiveApi::~LiveApi() {
  while (!calls_.empty()) cancel(calls_.begin()->first);
}

RequestId LiveApi::send(ApiRequest request, Done done) { return stream(std::move(request), {}, std::move(done)); }

RequestId LiveApi::stream(ApiRequest request, Chunk chunk, Done done) {
  HttpClient& watches = request.patient ? patient_watches_ : watches_;
  HttpClient& client = request.urgent ? urgent_ : chunk ? watches : ordinary_;
  return begin(client, std::move(request), std::move(chunk), std::move(done));
}

RequestId LiveApi::begin(HttpClient& client, ApiRequest request, Chunk chunk, Done done) {
  const RequestId id{++last_id_};
  if (chunk && streams_++ == 0) mind_silence(limits_.silence);
  const TimerId deadline = loop_.after(request.timeout, [this, id] { timed_out(id); });
  calls_.emplace(id,
                 std::make_shared<Call>(Call{client, std::move(request), std::move(chunk), std::move(done), deadline}));
  authorize(id);
  return id;
}

void LiveApi::cancel(RequestId id) {
  const auto entry = calls_.extract(id);
  if (!entry) return;
  const Call& call = *entry.mapped();
  loop_.cancel(call.deadline);
  call.client.cancel(call.transfer);
  if (call.chunk && --streams_ == 0) silence_.cancel();
}

void LiveApi::authorize(RequestId id) {
  credentials_.get([this, id](const Credentials::Snapshot& access, const std::string& error) {
    if (!calls_.contains(id)) return;
    if (access) return transmit(id, access);
    finish(id, {.error = error});
  });
}

void LiveApi::transmit(RequestId id, const Credentials::Snapshot& access) {
  const std::shared_ptr<Call> call = calls_.at(id);
  HttpRequest request{.access = access,
                      .method = call->request.method,
                      .path = call->request.path,
                      .headers = {"Accept: application/json"},
                      .body = call->request.body,
                      .body_limit = limits_.body_bytes};
  if (!request.body.empty()) {
    const std::string& type = call->request.content_type;
    request.headers.push_back("Content-Type: " + (type.empty() ? "application/json" : type));
  }
  Chunk chunk;
  if (call->chunk) {
    chunk = [this, call](std::string_view bytes) {
      if (!std::exchange(call->streaming, true)) telemetry_.requested(call->request.method, 200);
      call->chunk(bytes);
    };
  }
  call->sent_at = loop_.uptime();
  call->transfer = call->client.start(std::move(request), std::move(chunk), [this, id, access](HttpResponse response) {
    answered(id, access, std::move(static_cast<ApiResponse&>(response)));
  });
}

void LiveApi::answered(RequestId id, const Credentials::Snapshot& access, ApiResponse response) {
  Call& call = *calls_.at(id);
  call.transfer = RequestId::none;
  if (!call.streaming) telemetry_.requested(call.request.method, response.code);
  if (!call.chunk) loop_.pacer().answered_after(loop_.uptime() - call.sent_at);
  if (response.code == 0) credentials_.doubt_files();
  if (response.code == 401 && !std::exchange(call.retried, true)) {
    credentials_.refused(access);
    return authorize(id);
  }
  finish(id, std::move(response));
}

// A slow request and a dead connection look alike. The connection is spared only if others are using it and it is
// known to have spoken since the request left, and then it has to speak again.
void LiveApi::timed_out(RequestId id) {
  const std::shared_ptr<Call> call = calls_.at(id);
  const double seconds = to_seconds(call->request.timeout);
  if (call->transfer == RequestId::none) {
    return finish(id, {.error = fmt::format("timed out after {} s, waiting for the credential plugin", seconds)});
  }
  HttpClient& client = call->client;
  const bool spared = !call->request.urgent && client.transfers() > 1 && client.busy_sockets() == 1 &&
                      client.last_heard() > call->sent_at;
  if (!call->streaming) telemetry_.requested(call->request.method, 0);
  client.cancel(call->transfer);
  if (spared) {
    ask_for_sign_of_life(client);
  } else {
    client.discard_connections("the connection was dropped because the server stopped answering on it");
  }
  // The other connections take the same route, and may have lost it too. An idle one is cheaper to replace than to ask.
  for (HttpClient* watches : {&watches_, &patient_watches_}) {
    if (watches->transfers() > 0 && watches->last_heard() <= call->sent_at) ask_for_sign_of_life(*watches);
  }
  if (ordinary_.transfers() == 0 && ordinary_.last_heard() <= call->sent_at) ordinary_.discard_connections({});
  if (!calls_.contains(id)) return;  // Whoever heard of the dropped connection has cancelled it.
  finish(id, {.code = call->streaming ? 200 : 0, .error = fmt::format("timed out after {} s", seconds)});
}

void LiveApi::finish(RequestId id, ApiResponse response) {
  const std::shared_ptr<Call> call = calls_.at(id);
  cancel(id);
  call->done(std::move(response));
}

// TCP keepalive stops at a load balancer, and libcurl 7.88 cannot send an HTTP/2 ping, so a request stands in for one.
void LiveApi::mind_silence(Duration delay) {
  silence_.start(delay, [this] {
    Duration next = limits_.silence;
    for (HttpClient* watches : {&watches_, &patient_watches_}) {
      if (watches->transfers() == 0) continue;
      const Duration left = watches->last_heard() + limits_.silence - loop_.uptime();
      if (left <= 0s) ask_for_sign_of_life(*watches);
      if (left > 0s) next = std::min(next, left);
    }
    mind_silence(next);
  });
}

// Any answer will do. Priority and fairness never queues this path.
void LiveApi::ask_for_sign_of_life(HttpClient& client) {
  RequestId& ping = pings_[&client];
  if (calls_.contains(ping)) return;
  ping = begin(client, {.path = "/livez", .timeout = limits_.sign_of_life}, {}, [](const ApiResponse&) {});
}

}  // namespace reckon
