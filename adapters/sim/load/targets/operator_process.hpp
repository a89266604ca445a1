// The operator under test: `reckon run` as a child process, one after another on the same journal.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "adapters/kube/http_client.hpp"
#include "adapters/sim/load/target.hpp"
#include "adapters/sim/load/targets/child_process.hpp"

namespace reckon::load {

// The sum of a metric's series in Prometheus' text format.
std::uint64_t metric_total(std::string_view text, std::string_view name);

// No callback runs inside a call.
class OperatorProcess {
 public:
  using Done = std::function<void()>;

  // `folder` has the kubeconfig, and gets the journal and the log. `failed` hears if the process cannot start or ends
  // unasked, with the last lines of its log.
  OperatorProcess(EventLoop& loop, const MemoryOptions& options, const std::string& folder,
                  std::function<void(const std::string&)> failed);

  static std::string kubeconfig_in(const std::string& folder) { return folder + "/kubeconfig"; }
  const std::string& data_directory() const { return data_directory_; }

  void start(Done ready);
  void restart(Done ready);  // With SIGKILL.
  void stop(Done stopped);   // With SIGTERM.
  bool ready() const { return ready_; }

  void scrape(Done done);  // Brings `decisions` and `backlog` up to date, if the operator answers.
  Sample sample();         // Without what only the cluster knows: events and writes.
  void reset_peak();

 private:
  void launch(Done ready);
  void await_ready(const Done& ready);
  void end(int signal, Done ended);
  void await_end(const Done& ended, Duration deadline);
  void guard();
  void fail(const std::string& what);
  RequestId get(const std::string& path, HttpClient::Done done);
  void end_scrape();

  EventLoop& loop_;
  std::function<void(const std::string&)> failed_;
  std::string data_directory_, log_file_;
  Descriptor port_reservation_;
  Descriptor dead_end_;  // The operator's proxy, on which nobody listens.
  std::shared_ptr<const Access> status_server_;
  std::vector<std::string> command_, variables_;
  std::unique_ptr<ChildProcess> child_;
  bool ready_ = false;

  Duration earlier_cpu_{};  // Of the processes before this one.
  std::uint64_t earlier_decisions_ = 0;
  std::uint64_t decisions_ = 0;
  std::optional<std::uint64_t> backlog_, peak_bytes_;

  HttpClient client_;
  RequestId readiness_{}, scrape_{};
  std::vector<Done> awaiting_scrape_;
  ScopedTimer next_step_, next_guard_, scrape_deadline_;
};

}  // namespace reckon::load
