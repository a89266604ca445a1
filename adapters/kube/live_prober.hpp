#pragma once

#include <set>

#include "actors/engine/telemetry.hpp"
#include "adapters/kube/credentials.hpp"
#include "adapters/kube/pod_exec.hpp"
#include "adapters/kube/scoped.hpp"

namespace reckon {

// Runs probes on the loop, on connections apart from the Api's. Those beyond `concurrency` wait their turn, and their
// timeouts run meanwhile. Downloads get only half of the turns, since users choose their servers.
class LiveProber final : public Prober {
 public:
  LiveProber(EventLoop& loop, Credentials& credentials, Telemetry& telemetry, std::size_t concurrency = 128);
  ~LiveProber() override;

  void probe(const Effect& effect, std::function<void(Outcome)> done) override;

 private:
  using ProbeId = std::uint64_t;
  struct Probe {
    Effect effect;
    std::function<void(Outcome)> done;
    Instant started;
    TimerId deadline{};
    RequestId fetch{};
    std::unique_ptr<PodExec> exec;
  };

  void start_queued();
  void fetch(ProbeId id, const std::string& url, int redirects_left);
  void download(ProbeId id, const std::string& url, std::int64_t redirects_left);
  void exec(ProbeId id, bool may_retry);
  void finish(ProbeId id, Outcome outcome);

  EventLoop& loop_;
  Credentials& credentials_;
  Telemetry& telemetry_;
  std::size_t concurrency_;
  HttpClient client_;
  std::map<ProbeId, Probe> probes_;
  std::set<ProbeId> queued_;
  std::set<ProbeId> downloading_;
  ScopedTimer next_start_;
  ProbeId last_id_ = 0;
};

}  // namespace reckon
