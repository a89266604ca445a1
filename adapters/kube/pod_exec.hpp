#pragma once

#include "adapters/kube/exec_stream.hpp"
#include "adapters/kube/http_client.hpp"
#include "adapters/kube/scoped.hpp"

namespace reckon {

// One command in a pod, through pods/exec over a WebSocket. Debian 12's libcurl has no WebSockets, so it supplies the
// connection and an ExecStream the protocol. There is no deadline: the owner destroys this to give up.
class PodExec {
 public:
  using Done = std::function<void(Outcome)>;  // Without the verb, the target and the times. It may destroy this.

  PodExec(EventLoop& loop, HttpClient& client, std::shared_ptr<const Access> access, Effect effect, Done done);
  PodExec(const PodExec&) = delete;
  PodExec& operator=(const PodExec&) = delete;
  ~PodExec();

 private:
  std::string request_head(const Access& access) const;
  void pump();
  void finish(Outcome outcome);

  EventLoop& loop_;
  HttpClient& client_;
  Effect effect_;
  Done done_;
  RequestId connection_{};
  int socket_ = -1;
  ScopedTimer more_to_read_;
  ExecStream stream_;
};

}  // namespace reckon
