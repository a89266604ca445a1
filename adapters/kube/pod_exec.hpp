#pragma once

#include "adapters/kube/http_client.hpp"
#include "adapters/kube/scoped.hpp"

struct wslay_event_context;

namespace reckon {

inline constexpr std::size_t probe_output_limit = 1U << 20U;

// One command in a pod, through pods/exec over a WebSocket. Debian 12's libcurl has no WebSockets, so it supplies the
// connection and wslay the frames. There is no deadline: the owner destroys this to give up.
class PodExec {
 public:
  using Done = std::function<void(Outcome)>;  // Without the verb, the target and the times. It may destroy this.

  PodExec(EventLoop& loop, HttpClient& client, std::shared_ptr<const Access> access, Effect effect, Done done);
  PodExec(const PodExec&) = delete;
  PodExec& operator=(const PodExec&) = delete;
  ~PodExec();

 private:
  std::string upgrade_request(const Access& access) const;
  void pump();
  std::optional<Outcome> advance(bool closed);
  std::optional<Outcome> read_handshake(bool closed);
  void start_frames(bool can_close_stdin);
  void send_message(const std::string& bytes);
  void receive_message(std::string_view bytes);
  Outcome conclusion() const;
  void finish(Outcome outcome);

  EventLoop& loop_;
  HttpClient& client_;
  Effect effect_;
  Done done_;
  std::string key_;
  RequestId connection_{};
  int socket_ = -1;
  ScopedTimer more_to_read_;
  std::string received_;
  std::string unsent_;
  std::unique_ptr<wslay_event_context, void (*)(wslay_event_context*)> frames_;
  std::string output_;
  std::string status_;
};

}  // namespace reckon
