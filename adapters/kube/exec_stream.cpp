#include "adapters/kube/exec_stream.hpp"

#include <fmt/core.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <wslay/wslay.h>

#include <charconv>

#include "events/digest.hpp"
#include "events/text.hpp"

namespace reckon {
namespace {

constexpr std::string_view protocol_v5 = "v5.channel.k8s.io";
constexpr std::string_view protocol_v4 = "v4.channel.k8s.io";
constexpr std::size_t handshake_limit = 64U << 10U;
constexpr std::size_t message_limit = 4U << 20U;
constexpr std::size_t backlog_limit = 1U << 20U;
constexpr std::size_t stdin_piece = 32U << 10U;
constexpr std::size_t plain_message_limit = 1024;

// A message's first byte.
constexpr char stdin_channel = 0;
constexpr char stdout_channel = 1;
constexpr char status_channel = 3;
constexpr char close_signal = '\xFF';

Outcome failure(std::string message) { return {.reason = "Failed", .message = std::move(message)}; }

std::optional<int> leading_number(std::string_view text, int base = 10) {
  int number = 0;
  const bool read = std::from_chars(text.data(), text.data() + text.size(), number, base).ec == std::errc();
  return read ? std::optional(number) : std::nullopt;
}

Json json_or_null(std::string_view text) {
  try {
    return parse_json(text);
  } catch (const JsonError&) {
    return {};
  }
}

// RFC 6455, section 4.2.2.
std::string acceptance_of(const std::string& key) {
  const std::string text = key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       reinterpret_cast<unsigned char*>(digest.data()));
  return base64_encode(digest);
}

std::string header(std::string_view head, std::string_view name) {
  for (const std::string& line : text::split(head, '\n')) {
    const std::size_t colon = line.find(':');
    if (text::lowered(line.substr(0, colon)) == name) return std::string(text::trimmed(line.substr(colon + 1)));
  }
  return {};
}

// The body, once `rest` holds all that the head promises.
std::optional<std::string> whole_body(std::string_view head, std::string_view rest) {
  if (header(head, "transfer-encoding") != "chunked") {
    const std::optional<int> length = leading_number(header(head, "content-length"));
    if (!length || *length < 0 || std::cmp_less(rest.size(), *length)) return std::nullopt;
    return std::string(rest.substr(0, *length));
  }
  for (std::string body;;) {
    const int size = leading_number(rest, 16).value_or(-1);
    const std::size_t line_end = rest.find("\r\n");
    if (size < 0 || line_end == std::string_view::npos) return std::nullopt;
    if (size == 0) return body;
    if (rest.size() < line_end + size + 4) return std::nullopt;
    body += rest.substr(line_end + 2, size);
    rest.remove_prefix(line_end + size + 4);
  }
}

Outcome refusal(int code, std::string_view body) {
  if (code < 300 || code > 599) return failure("the server did not open a WebSocket");
  const Json status = json_or_null(body);
  return {.code = code,
          .reason = status["reason"].string(),
          .message = status["message"].or_else(text::trimmed(body.substr(0, plain_message_limit))).string()};
}

}  // namespace

ExecStream::ExecStream(std::string request_head, std::string key, std::string input)
    : key_(std::move(key)),
      input_(std::move(input)),
      unsent_(std::move(request_head)),
      frames_(nullptr, wslay_event_context_free) {
  unsent_ += fmt::format(
      "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
      "Sec-WebSocket-Key: {}\r\nSec-WebSocket-Protocol: {}, {}\r\n\r\n",
      key_, protocol_v5, protocol_v4);
}

std::optional<Outcome> ExecStream::receive(std::string_view bytes, bool closed) {
  received_ += bytes;
  if (!frames_) {
    std::optional<Outcome> outcome = read_handshake(closed);
    if (!frames_) return outcome;
  }
  const bool broken = wslay_event_recv(frames_.get()) != 0 || wslay_event_send(frames_.get()) != 0;
  if (closed || broken || wslay_event_want_read(frames_.get()) == 0) return conclusion();
  // Each ping is answered, whether or not the server reads the answers.
  if (unsent_.size() > input_.size() + backlog_limit) return failure("the server sends pings but reads nothing");
  return std::nullopt;
}

std::optional<Outcome> ExecStream::read_handshake(bool closed) {
  const bool no_more = closed || received_.size() > handshake_limit;
  const std::size_t end = received_.find("\r\n\r\n");
  if (end == std::string::npos) {
    return no_more ? std::optional(failure("the server did not answer the request for a WebSocket")) : std::nullopt;
  }
  const std::string head = received_.substr(0, end);
  const std::string rest = received_.substr(end + 4);
  const int code = leading_number(std::string_view(head).substr(head.find(' ') + 1)).value_or(0);
  if (code != 101) {
    const std::optional<std::string> body = whole_body(head, rest);
    return body || no_more ? std::optional(refusal(code, body.value_or(rest))) : std::nullopt;
  }
  if (header(head, "sec-websocket-accept") != acceptance_of(key_)) return failure("the WebSocket's key is wrong");
  const std::string protocol = header(head, "sec-websocket-protocol");
  if (protocol != protocol_v5 && protocol != protocol_v4) {
    return failure(fmt::format("the server speaks neither {} nor {}", protocol_v5, protocol_v4));
  }
  received_ = rest;
  start_frames(protocol == protocol_v5);
  return std::nullopt;
}

void ExecStream::start_frames(bool can_close_stdin) {
  const wslay_event_callbacks callbacks{
      .recv_callback =
          [](wslay_event_context* frames, std::uint8_t* buffer, std::size_t size, int, void* self) {
            std::string& received = static_cast<ExecStream*>(self)->received_;
            const std::size_t count = received.copy(reinterpret_cast<char*>(buffer), size);
            received.erase(0, count);
            if (count == 0) wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
            return count > 0 ? static_cast<ssize_t>(count) : -1;
          },
      .send_callback =
          [](wslay_event_context*, const std::uint8_t* bytes, std::size_t size, int, void* self) {
            static_cast<ExecStream*>(self)->unsent_.append(reinterpret_cast<const char*>(bytes), size);
            return static_cast<ssize_t>(size);
          },
      .genmask_callback = [](wslay_event_context*, std::uint8_t* mask, std::size_t size,
                             void*) { return RAND_bytes(mask, static_cast<int>(size)) == 1 ? 0 : -1; },
      .on_msg_recv_callback =
          [](wslay_event_context*, const wslay_event_on_msg_recv_arg* message, void* self) {
            if (wslay_is_ctrl_frame(message->opcode) || message->msg_length == 0) return;
            static_cast<ExecStream*>(self)->receive_message(
                {reinterpret_cast<const char*>(message->msg), message->msg_length});
          }};
  wslay_event_context* frames = nullptr;
  if (wslay_event_context_client_init(&frames, &callbacks, this) != 0) throw std::bad_alloc();
  frames_.reset(frames);
  wslay_event_config_set_max_recv_msg_length(frames, message_limit);

  for (std::size_t start = 0; start < input_.size(); start += stdin_piece) {
    send_message(stdin_channel + input_.substr(start, stdin_piece));
  }
  if (!input_.empty() && can_close_stdin) send_message({close_signal, stdin_channel});
}

void ExecStream::send_message(const std::string& bytes) {
  const wslay_event_msg message{WSLAY_BINARY_FRAME, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  wslay_event_queue_msg(frames_.get(), &message);
}

void ExecStream::receive_message(std::string_view bytes) {
  if (bytes[0] != stdout_channel && bytes[0] != status_channel) return;
  std::string& kept = bytes[0] == stdout_channel ? output_ : status_;
  kept += bytes.substr(1, probe_output_limit - kept.size());
}

Outcome ExecStream::conclusion() const {
  const Json status = json_or_null(status_);
  if (!status.is_object()) return failure("the connection ended before the command's exit status came");
  const Json cause = status.get("details.causes").find("reason", "ExitCode");
  const std::optional<int> exit_code = status["status"].str() == "Success" ? 0 : leading_number(cause["message"].str());
  if (!exit_code) return failure(status["message"].or_else("the command could not be run").string());
  return {.code = 200, .result = Json::object({{"output", output_}, {"exitCode", *exit_code}})};
}

}  // namespace reckon
