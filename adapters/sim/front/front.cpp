#include "adapters/sim/front/front.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "adapters/http/listener.hpp"
#include "adapters/http/route.hpp"
#include "adapters/sim/cluster/target.hpp"
#include "adapters/sim/front/watch_feed.hpp"
#include "adapters/sim/wire.hpp"
#include "events/digest.hpp"

namespace reckon::sim {
namespace {

std::string random_token() {
  std::array<unsigned char, 33> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw ServeError("cannot draw a random token");
  return base64_encode(std::string(bytes.begin(), bytes.end()));
}

bool bears(std::string_view authorization, const std::string& token) {
  constexpr std::string_view scheme = "Bearer ";
  return authorization.starts_with(scheme) && authorization.size() == scheme.size() + token.size() &&
         CRYPTO_memcmp(&authorization[scheme.size()], token.data(), token.size()) == 0;
}

Json named(std::string_view kind, const Json& value) {
  return Json::array({Json::object({{"name", "bench"}, {kind, value}})});
}

}  // namespace

Front::Front(EventLoop& loop, ApiServer& server, Duration latency)
    : loop_(loop),
      server_(server),
      one_way_(latency / 2),
      identity_(TlsIdentity::make()),
      token_(random_token()),
      listener_(listen_on("127.0.0.1:0", "the in-memory cluster")),
      calls_(loop, one_way_),
      answers_(loop, one_way_) {
  loop_.watch(listener_.get(), {.read = true}, [this](EventLoop::Readiness) { accept_all(); });
}

Front::~Front() { loop_.unwatch(listener_.get()); }

void Front::write_kubeconfig(const std::string& path) const {
  const Json cluster = Json::object({{"server", fmt::format("https://127.0.0.1:{}", port_of(listener_))},
                                     {"certificate-authority-data", base64_encode(identity_.certificate)}});
  const Json context = Json::object({{"cluster", "bench"}, {"user", "bench"}, {"namespace", "default"}});
  const std::string text = Json::object({{"apiVersion", "v1"},
                                         {"kind", "Config"},
                                         {"current-context", "bench"},
                                         {"clusters", named("cluster", cluster)},
                                         {"users", named("user", Json().with("token", token_))},
                                         {"contexts", named("context", context)}})
                               .dump();
  const std::string action = "cannot write " + path;
  const Descriptor file(checked(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), action.c_str()));
  for (std::string_view left = text; !left.empty();) {
    left.remove_prefix(checked(static_cast<int>(write(file.get(), left.data(), left.size())), action.c_str()));
  }
}

void Front::accept_all() {
  std::erase_if(connections_, [](const auto& connection) { return connection->closed(); });
  while (true) {
    Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (socket.get() < 0) return;
    if (connections_.size() == max_connections) continue;
    const auto caller = std::make_shared<Caller>();
    const auto on_call = [this, caller](Http2Connection::Call call) {
      calls_.push([this, from = *caller, call = std::move(call)] { serve_call(from, call); });
    };
    *caller = connections_.emplace_back(
        std::make_shared<Http2Connection>(loop_, TlsChannel(std::move(socket), identity_), on_call));
  }
}

void Front::serve_call(const Caller& caller, const Http2Connection::Call& call) {
  if (!bears(call.authorization, token_))
    return answer(caller, call.stream, refusal(401, "Unauthorized", "the bearer token is missing or wrong"));
  const std::optional<Target> read = call.request.method == "GET" ? Target::parse(call.request.path) : std::nullopt;
  if (read && read->parameter("watch") == "true") return serve_watch(caller, call);
  answer(caller, call.stream, serve_request(call.request, read && read->name.empty()));
}

void Front::serve_watch(const Caller& caller, const Http2Connection::Call& call) {
  ++counts_.reads;
  OpenedWatch opened = open_watch(server_, call.request);
  if (!opened.watch) return answer(caller, call.stream, std::move(opened.response));
  const Spelling spelling = [this](const Json& object) {
    ++counts_.events;
    return texts_.text_of(object);
  };
  auto feed = std::make_shared<WatchFeed>(loop_, std::move(opened), one_way_, spelling);
  answers_.push([caller, stream = call.stream, feed = std::move(feed)]() mutable {
    if (const auto connection = caller.lock()) connection->stream(stream, std::move(feed));
  });
}

ApiResponse Front::serve_request(const ApiRequest& request, bool is_list) {
  ApiResponse response = serve(server_, request, operator_manager, [this, is_list](const Json& object) {
    if (is_list) ++counts_.events;
    return texts_.text_of(object);
  });
  if (is_effect(request)) {
    ++counts_.writes;
    if (response.code >= 300) ++counts_.refused_writes;
  } else {
    ++(request.method == "GET" ? counts_.reads : counts_.other_writes);
  }
  return response;
}

void Front::answer(const Caller& caller, Http2Connection::StreamId stream, ApiResponse response) {
  answers_.push([caller, stream, response = std::move(response)]() mutable {
    if (const auto connection = caller.lock()) connection->answer(stream, std::move(response));
  });
}

}  // namespace reckon::sim
