#include "adapters/kube/pod_exec.hpp"

#include <fmt/core.h>
#include <openssl/rand.h>

#include <array>

#include "adapters/kube/url.hpp"
#include "events/digest.hpp"

namespace reckon {
namespace {

std::string random_key() {
  std::string bytes(16, '\0');
  RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
  return base64_encode(bytes);
}

}  // namespace

PodExec::PodExec(EventLoop& loop, HttpClient& client, std::shared_ptr<const Access> access, Effect effect, Done done)
    : loop_(loop),
      client_(client),
      effect_(std::move(effect)),
      done_(std::move(done)),
      more_to_read_(loop),
      stream_(request_head(*access), random_key(), effect_.body["stdin"].string()) {
  connection_ = client_.start({.access = std::move(access), .connection = HttpRequest::Connection::raw}, {},
                              [this](const HttpResponse& response) {
                                if (!response.error.empty())
                                  return finish({.reason = "Failed", .message = response.error});
                                socket_ = client_.socket_of(connection_);
                                pump();
                              });
}

PodExec::~PodExec() {
  loop_.unwatch(socket_);
  client_.cancel(connection_);
}

std::string PodExec::request_head(const Access& access) const {
  std::string prefix = parse_url(access.base_url).value_or(Url()).path;
  if (prefix.ends_with('/')) prefix.pop_back();
  std::string request = fmt::format("GET {}/api/v1/namespaces/{}/pods/{}/exec?stdout=true&stderr=true", prefix,
                                    url_escape(effect_.target.ns()), url_escape(effect_.target.name()));
  if (!effect_.body["stdin"].empty()) request += "&stdin=true";
  if (const Json container = effect_.body["container"]) request += "&container=" + url_escape(container.str());
  for (const Json& argument : effect_.body["command"].items()) request += "&command=" + url_escape(argument.str());
  request += fmt::format(" HTTP/1.1\r\nUser-Agent: {}\r\n", user_agent());
  for (const std::string& line : access.headers) request += line + "\r\n";
  return request;
}

// Reads one buffer a turn, so that a command that floods its output delays nothing else.
void PodExec::pump() {
  std::array<char, 16384> buffer{};
  const std::optional<std::size_t> count = client_.read(connection_, buffer);
  std::optional<Outcome> outcome = stream_.receive({buffer.data(), count.value_or(0)}, !count);
  if (outcome) return finish(std::move(*outcome));
  // A command may end without reading its input, so a failed write is left for the reading side to judge.
  if (const std::string& unsent = stream_.unsent(); !unsent.empty()) {
    stream_.mark_sent(client_.write(connection_, unsent).value_or(unsent.size()));
  }
  if (count > 0) more_to_read_.start(0s, [this] { pump(); });  // TLS may hold more than the socket shows.
  loop_.watch(socket_, {.read = true, .write = !stream_.unsent().empty()}, [this](EventLoop::Readiness) { pump(); });
}

void PodExec::finish(Outcome outcome) {
  more_to_read_.cancel();
  loop_.unwatch(std::exchange(socket_, -1));
  std::exchange(done_, {})(std::move(outcome));
}

}  // namespace reckon
