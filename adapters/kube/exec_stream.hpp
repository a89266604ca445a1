#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "events/effect.hpp"

struct wslay_event_context;

namespace reckon {

inline constexpr std::size_t probe_output_limit = 1U << 20U;

// The client's side of pods/exec, from bytes to bytes: the upgrade to a WebSocket, then Kubernetes' channels in its
// frames. It knows of no socket.
class ExecStream {
 public:
  // `request_head` is the request line and its headers, but for the WebSocket's own. `key` is the Sec-WebSocket-Key,
  // and `input` the command's standard input.
  ExecStream(std::string request_head, std::string key, std::string input);
  ExecStream(const ExecStream&) = delete;
  ExecStream& operator=(const ExecStream&) = delete;

  // Takes what the server sent next, split anywhere. An outcome ends the stream, and comes at the latest when `closed`.
  // It lacks the verb, the target and the times.
  std::optional<Outcome> receive(std::string_view bytes, bool closed);

  const std::string& unsent() const { return unsent_; }
  void mark_sent(std::size_t count) { unsent_.erase(0, count); }

 private:
  std::optional<Outcome> read_handshake(bool closed);
  void start_frames(bool can_close_stdin);
  void send_message(const std::string& bytes);
  void receive_message(std::string_view bytes);
  Outcome conclusion() const;

  std::string key_;
  std::string input_;
  std::string received_;
  std::string unsent_;
  std::unique_ptr<wslay_event_context, void (*)(wslay_event_context*)> frames_;
  std::string output_;
  std::string status_;
};

}  // namespace reckon
