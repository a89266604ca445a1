#include "tests/e2e/rig/operator.hpp"

#include <csignal>
#include <cstdio>
#include <exception>
#include <thread>
#include <utility>

namespace reckon::rig {

Operator::Operator(const ControlPlane& plane, OperatorOptions options)
    : options_(std::move(options)), certificate_folder_(plane.certificate_folder()) {
  if (!options_.kubeconfig) options_.kubeconfig = plane.kubeconfig("reckon");
  if (options_.data_dir.empty()) options_.data_dir = folder_ / "journal";
  start();
}

Operator::~Operator() {
  if (std::uncaught_exceptions() > 0 && process_ && !interrupted()) {
    std::fprintf(stderr, "The end of reckon's log:\n%s\n", process_->log_tail().c_str());
  }
}

void Operator::start() {
  Arguments command = options_.launcher;
  const auto add = [&](const Arguments& more) { command.insert(command.end(), more.begin(), more.end()); };
  add({reckon_binary(), "run", "--data-dir", options_.data_dir});
  add({"--health-probe-bind-address", loopback(health_port_), "--metrics-bind-address", loopback(metrics_port_)});
  add({"--webhook-bind-address", loopback(webhook_port_), "--webhook-cert-path", certificate_folder_});
  if (!options_.kubeconfig->empty()) add({"--kubeconfig", *options_.kubeconfig});
  add(options_.flags);

  Environment environment = options_.environment;
  environment.emplace("ENABLE_WEBHOOKS", options_.webhooks ? "true" : "false");
  process_.emplace(command, environment, folder_ / "reckon.log");
  if (options_.await_ready) await_ready();
}

void Operator::await_ready() {
  eventually("reckon is ready", [this] {
    process_->require_running();
    const ApiResponse answer = http_get(health_port_, "/readyz");
    if (answer.code != 200) throw TransientError(answer.error + answer.body + "\n" + process_->log_tail());
    return true;
  });
}

void Operator::kill() {
  process_->signal(SIGKILL);
  process_->wait();
}

int Operator::stop() {
  process_->signal(SIGTERM);
  return process_->wait();
}

void Operator::freeze() { process_->signal(SIGSTOP); }
void Operator::thaw() { process_->signal(SIGCONT); }

bool Operator::ready() const { return http_get(health_port_, "/readyz").code == 200; }
std::string Operator::metrics() const { return http_get(metrics_port_, "/metrics").body; }
std::string Operator::log() const { return read_file(folder_ / "reckon.log"); }

Items Operator::journal(std::int64_t after) const {
  Items records;
  const std::string text = output_of({reckon_binary(), "log", options_.data_dir, "--json"});
  for (const std::string_view line : whole_lines(text)) {
    Json record = parse_json(line);
    if (record["seq"].integer() > after) records.push_back(std::move(record));
  }
  return records;
}

std::int64_t Operator::last_seq() const {
  const Items records = journal();
  return records.empty() ? 0 : records.back()["seq"].integer();
}

std::set<std::string> Operator::deciders(std::int64_t after) const {
  std::set<std::string> objects;
  for (const Json& record : journal(after)) {
    if (record["type"] == "decision") objects.insert(record["object"].string());
  }
  return objects;
}

std::int64_t Operator::await_rest(Duration quiet) const {
  std::int64_t seq = 0;
  eventually("reckon is at rest", [&] {
    seq = last_seq();
    std::this_thread::sleep_for(quiet);
    return deciders(seq).empty();
  });
  return seq;
}

Replay Operator::replay() const {
  const Output output = run({reckon_binary(), "replay", options_.data_dir, "--json"});
  return {output.status, output.out.empty() ? Json() : parse_json(output.out), output.err};
}

}  // namespace reckon::rig
