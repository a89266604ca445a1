// cpp-httplib reads and writes the messages. Its own server is not used, because that gives each connection a thread,
// which polls for as long as the connection is idle.
#include "adapters/http/responder.hpp"

#include <fmt/core.h>
#include <httplib.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

namespace reckon {
namespace {

class MemoryStream : public httplib::Stream {
 public:
  MemoryStream(std::string_view input, std::string& output) : input_(input), output_(output) {}

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  ssize_t read(char* into, std::size_t size) override {
    size = input_.copy(into, size);
    input_.remove_prefix(size);
    return static_cast<ssize_t>(size);
  }
  ssize_t write(const char* from, std::size_t size) override {
    output_.append(from, size);
    return static_cast<ssize_t>(size);
  }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return INVALID_SOCKET; }

 private:
  std::string_view input_;
  std::string& output_;
};

std::optional<std::size_t> body_size(const httplib::Request& request) {
  if (request.has_header("Transfer-Encoding") || request.get_header_value_count("Content-Length") > 1) return {};
  if (!request.has_header("Content-Length")) return 0;
  const std::string text = request.get_header_value("Content-Length");
  std::size_t size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(size) : std::nullopt;
}

std::optional<Reply> refusal_of(const httplib::Request& request, const Route* route) {
  if (route == nullptr) return Reply{404, "nothing is served at this path\n"};
  if (route->method != (request.method == "HEAD" ? "GET" : request.method)) {
    return Reply{405, fmt::format("this path takes {} only\n", route->method)};
  }
  const std::optional<std::size_t> size = body_size(request);
  if (!size) return Reply{411, "a body needs one valid Content-Length\n"};
  if (*size > route->max_body_bytes)
    return Reply{413, fmt::format("the body is over {} bytes\n", route->max_body_bytes)};
  return std::nullopt;
}

Reply answer_safely(const Route& route, const httplib::Request& request, std::string_view body) {
  try {
    const bool one_host = request.get_header_value_count("Host") == 1;
    return route.answer(
        {.body = body, .host = one_host ? request.get_header_value("Host") : "", .query = request.params});
  } catch (const std::exception& error) {
    return {500, fmt::format("{}\n", error.what())};
  }
}

}  // namespace

class Responder::Protocol : private httplib::Server {
 public:
  explicit Protocol(const std::vector<Route>& routes) : routes_(routes) {
    set_pre_routing_handler([this](const httplib::Request& /*request*/, httplib::Response& response) {
      response.status = reply_.code;
      response.set_content(std::exchange(reply_.body, {}), reply_.content_type);
      for (const auto& [name, value] : reply_.headers) response.set_header(name, value);
      return HandlerResponse::Handled;
    });
    // It would announce the limits of the library's own server.
    set_post_routing_handler(
        [](const httplib::Request& /*request*/, httplib::Response& response) { response.headers.erase("Keep-Alive"); });
  }

  Exchange respond(std::string_view head, std::string_view rest) {
    Exchange exchange{.request_bytes = head.size(), .last = true};  // As it stays if the head is not HTTP.
    MemoryStream stream(head, exchange.answer);
    bool client_closes = false;
    process_request(stream, false, client_closes, [&](httplib::Request& request) {
      exchange.last = !prepare_reply(request, rest);
      if (exchange.last) {
        request.headers.erase("Connection");
        request.set_header("Connection", "close");
      } else {
        exchange.request_bytes += body_size(request).value_or(0);
      }
    });
    if (exchange.request_bytes > head.size() + rest.size()) return {.request_bytes = exchange.request_bytes};
    exchange.last = exchange.last || client_closes;
    return exchange;
  }

 private:
  // Returns false if the request is refused, and so its body is not waited for.
  bool prepare_reply(httplib::Request& request, std::string_view rest) {
    // Answers go whole and uncompressed: they are small, and a compressor's memory is not.
    request.ranges.clear();
    request.headers.erase("Accept-Encoding");
    request.headers.erase("Expect");
    const auto found =
        std::find_if(routes_.begin(), routes_.end(), [&](const Route& route) { return route.path == request.path; });
    if (auto refusal = refusal_of(request, found == routes_.end() ? nullptr : &*found)) {
      reply_ = std::move(*refusal);
      return false;
    }
    const std::size_t size = body_size(request).value_or(0);
    if (size <= rest.size()) reply_ = answer_safely(*found, request, rest.substr(0, size));
    return true;
  }

  const std::vector<Route>& routes_;
  Reply reply_;
};

Responder::Responder(const std::vector<Route>& routes) : protocol_(std::make_unique<Protocol>(routes)) {}
Responder::~Responder() = default;

Exchange Responder::respond(std::string_view received) {
  constexpr std::string_view blank_line = "\r\n\r\n";
  const std::size_t end = received.substr(0, max_header_bytes).find(blank_line);
  if (end == std::string_view::npos) {
    return {.request_bytes = received.size() + 1, .last = received.size() >= max_header_bytes};
  }
  return protocol_->respond(received.substr(0, end + blank_line.size()), received.substr(end + blank_line.size()));
}

}  // namespace reckon
