#include "adapters/sim/load/targets/operator_process.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "adapters/http/listener.hpp"

namespace reckon::load {
namespace {

constexpr Duration readiness_interval = 20ms;
constexpr Duration guard_interval = 100ms;
constexpr Duration exit_interval = 2ms;
constexpr Duration exit_limit = 2min;
constexpr Duration scrape_limit = 5s;
constexpr std::size_t max_metrics_bytes = 4U << 20U;
constexpr std::streamoff quoted_log_bytes = 2000;

// Bound but not listening: the system gives the port to nobody else, and a server that names it can still have it.
Descriptor reserve_port() {
  Descriptor socket(checked(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot open a socket"));
  const sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  checked(bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "cannot find a free port");
  const int on = 1;
  setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  return socket;
}

std::string last_lines(const std::string& path) {
  std::ifstream file(path, std::ios::ate);
  if (const std::streamoff size = file.tellg(); size > quoted_log_bytes) {
    file.seekg(size - quoted_log_bytes).ignore(quoted_log_bytes, '\n');
  } else {
    file.seekg(0);
  }
  std::string lines;
  for (std::string line; std::getline(file, line);) lines += "\n  " + line;
  return lines;
}

// Files come and go while the journal is open, so none that is missing is an error.
std::uint64_t bytes_in(const std::string& directory) {
  std::uint64_t total = 0;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(directory, error), end; entry != end;
       entry.increment(error)) {
    const std::uintmax_t size = entry->file_size(error);
    if (!error) total += size;
  }
  return total;
}

}  // namespace

std::uint64_t metric_total(std::string_view text, std::string_view name) {
  double total = 0;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.substr(0, line.find_first_of("{ ")) != name) continue;
    double value = 0;
    std::from_chars(line.begin() + line.rfind(' ') + 1, line.end(), value);
    total += value;
  }
  return static_cast<std::uint64_t>(total);
}

OperatorProcess::OperatorProcess(EventLoop& loop, const MemoryOptions& options, const std::string& folder,
                                 std::function<void(const std::string&)> failed)
    : loop_(loop),
      failed_(std::move(failed)),
      data_directory_(folder + "/journal"),
      log_file_(folder + "/reckon.log"),
      port_reservation_(reserve_port()),
      dead_end_(reserve_port()),
      client_(loop),
      next_step_(loop),
      next_guard_(loop),
      scrape_deadline_(loop) {
  const std::string address = fmt::format("127.0.0.1:{}", port_of(port_reservation_));
  status_server_ = std::make_shared<const Access>(Access{.base_url = "http://" + address});
  command_ = {options.executable.empty() ? "/proc/self/exe" : options.executable,
              "run",
              "--kubeconfig=" + kubeconfig_in(folder),
              "--data-dir=" + data_directory_,
              "--controllers=" + options.system,
              "--health-probe-bind-address=" + address,
              "--metrics-bind-address=" + address,
              "--webhook-bind-address=0"};
  command_.insert(command_.end(), options.arguments.begin(), options.arguments.end());
  // Should a load still name an address elsewhere, the request is refused here. The cluster is on loopback, for which
  // no proxy is used.
  for (const std::string_view name : {"HTTP_PROXY", "HTTPS_PROXY"})
    variables_.push_back(fmt::format("{}=http://127.0.0.1:{}", name, port_of(dead_end_)));
}

void OperatorProcess::start(Done ready) {
  next_step_.start(0s, [this, ready = std::move(ready)] { launch(ready); });
}

void OperatorProcess::restart(Done ready) {
  end(SIGKILL, [this, ready = std::move(ready)] { launch(ready); });
}

void OperatorProcess::stop(Done stopped) {
  end(SIGTERM, [this, stopped = std::move(stopped)] {
    if (child_ && !child_->succeeded()) return fail(child_->ending().value_or("") + " when it was told to stop");
    stopped();
  });
}

void OperatorProcess::launch(Done ready) {
  if (child_) earlier_cpu_ += child_->cpu();
  earlier_decisions_ += std::exchange(decisions_, 0);
  child_.reset();
  peak_bytes_.reset();
  try {
    child_ = std::make_unique<ChildProcess>(command_, variables_, log_file_);
  } catch (const std::system_error& error) {
    return failed_(error.what());
  }
  next_step_.start(readiness_interval, [this, ready = std::move(ready)] { await_ready(ready); });
  guard();
}

void OperatorProcess::await_ready(const Done& ready) {
  readiness_ = get("/readyz", [this, ready](const HttpResponse& response) {
    ready_ = response.code == 200;
    if (ready_) return ready();
    next_step_.start(readiness_interval, [this, ready] { await_ready(ready); });
  });
}

// The counts of decisions die with the process, so they are read first.
void OperatorProcess::end(int signal, Done ended) {
  next_step_.cancel();
  client_.cancel(readiness_);
  scrape([this, signal, ended = std::move(ended)] {
    ready_ = false;
    backlog_.reset();
    next_guard_.cancel();
    if (!child_) return ended();
    if (const auto memory = child_->memory()) peak_bytes_ = memory->peak_bytes;
    child_->signal(signal);
    await_end(ended, loop_.uptime() + exit_limit);
  });
}

void OperatorProcess::await_end(const Done& ended, Duration deadline) {
  if (child_->ending()) return ended();
  if (loop_.uptime() > deadline) return fail(fmt::format("did not end within {} s", to_seconds(exit_limit)));
  next_step_.start(exit_interval, [this, ended, deadline] { await_end(ended, deadline); });
}

void OperatorProcess::guard() {
  if (const auto& ending = child_->ending()) return fail(*ending);
  next_guard_.start(guard_interval, [this] { guard(); });
}

void OperatorProcess::fail(const std::string& what) {
  ready_ = false;
  next_step_.cancel();
  client_.cancel(readiness_);
  const std::string lines = last_lines(log_file_);
  failed_(fmt::format("the operator {}{}{}", what, lines.empty() ? "" : "; its log ends:", lines));
}

RequestId OperatorProcess::get(const std::string& path, HttpClient::Done done) {
  return client_.start({.access = status_server_, .path = path, .body_limit = max_metrics_bytes}, {}, std::move(done));
}

void OperatorProcess::scrape(Done done) {
  awaiting_scrape_.push_back(std::move(done));
  if (scrape_deadline_.pending()) return;
  scrape_deadline_.start(ready_ ? scrape_limit : 0s, [this] { end_scrape(); });
  if (!ready_) return;
  scrape_ = get("/metrics", [this](const HttpResponse& response) {
    if (response.code == 200 && response.error.empty()) {
      const auto total = [&](std::string_view name) { return metric_total(response.body, name); };
      decisions_ = total("controller_runtime_reconcile_total");
      backlog_ = total("reckon_mailbox_depth") + total("reckon_deciding_actors") + total("reckon_open_effects");
    }
    end_scrape();
  });
}

void OperatorProcess::end_scrape() {
  scrape_deadline_.cancel();
  client_.cancel(scrape_);
  for (const Done& done : std::exchange(awaiting_scrape_, {})) done();
}

Sample OperatorProcess::sample() {
  Sample sample{.cpu = earlier_cpu_ + (child_ ? child_->cpu() : 0s),
                .decisions = earlier_decisions_ + decisions_,
                .journal_bytes = bytes_in(data_directory_),
                .backlog = backlog_};
  if (const auto memory = child_ ? child_->memory() : std::nullopt) {
    sample.resident_bytes = memory->resident_bytes;
    peak_bytes_ = memory->peak_bytes;
  }
  sample.peak_bytes = peak_bytes_;
  return sample;
}

void OperatorProcess::reset_peak() {
  if (child_) child_->reset_peak();
}

}  // namespace reckon::load
