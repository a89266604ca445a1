#include "adapters/cli/run_flags.hpp"

#include <memory>

#include "adapters/cli/run_command.hpp"

namespace reckon {
namespace {

constexpr unsigned max_threads = 256;

std::vector<Flag> journal_flags(RunOptions& options) {
  return {{"--data-dir", &options.data_dir, "DIR", "Where this replica keeps its journal", true},
          {"--retain-size", &options.retain_size, "SIZE", "Drop the oldest records beyond this size"},
          {"--retain-for", &options.retain_for, "TIME", "Drop records older than this"}};
}

std::vector<Flag> cluster_flags(RunOptions& options) {
  const auto set_threads = [&options](const std::string& value) {
    options.threads = static_cast<unsigned>(count_flag("--threads", value, 1, max_threads));
  };
  return {
      {"--kubeconfig", &options.kubeconfig, "FILE", "Else $KUBECONFIG, the pod's ServiceAccount, or ~/.kube/config"},
      {"--context", &options.context, "NAME", "The kubeconfig's context to use"},
      {.names = "--controllers",
       .target = &options.controllers,
       .value_name = "NAME",
       .help = "Run only these; by default, all whose CRDs are installed",
       .commas = true},
      {.names = "--namespace",
       .target = &options.namespaces,
       .value_name = "NAME",
       .help = "Serve only these namespaces; may be repeated",
       .commas = true},
      {"--threads", set_threads, "N", "Threads that run the actors; by default half the cores, up to 4"}};
}

std::vector<Flag> replica_flags(RunOptions& options) {
  return {
      {"--dry-run", &options.dry_run, "", "Write nothing, hold no Lease and serve no webhooks; see `reckon plan`"},
      {"--leader-elect", &options.leader_elect, "", "Write only while holding a Lease"},
      {"--leader-election-id", &options.lease_name, "NAME", "The Lease; use the old controller's to take over from it"},
      {"--leader-election-namespace", &options.lease_namespace, "NAME", "The Lease's namespace; by default our own"},
      {"--leader-elect-lease-duration", &options.lease_duration, "TIME", "How long others wait for a silent leader"},
      {"--leader-elect-renew-deadline", &options.renew_deadline, "TIME",
       "How long a leader that cannot renew still writes"},
      {"--leader-elect-retry-period", &options.retry_period, "TIME", "The time between renewals"}};
}

std::vector<Flag> serving_flags(RunOptions& options) {
  return {{"--metrics-bind-address", &options.metrics_address, "ADDRESS", "Where /metrics is served"},
          {"--metrics-secure", &options.metrics_secure, "", "Serve /metrics over TLS, with a self-signed certificate"},
          {"--health-probe-bind-address", &options.health_address, "ADDRESS", "Where /healthz and /readyz are served"},
          {"--webhook-bind-address", &options.webhook_address, "ADDRESS",
           "Where the webhooks are served; :9443 by default"},
          {"--webhook-cert-path", &options.webhook_certificates, "DIR",
           "Holds tls.crt and tls.key; by default $TMPDIR/k8s-webhook-server/serving-certs"},
          {"--log-level,--zap-log-level", &options.log_level, "LEVEL", "debug, info, warning or error"},
          {"--log-format,--zap-encoder", &options.log_format, "FORMAT", "text or json"}};
}

// Upstream's flags that have nothing to govern here. They are accepted, so that its manifests work.
std::vector<Flag> ignored_flags() {
  const auto ignore = [](const std::string& /*value*/) {};
  return {{"--enable-http2,--zap-devel", ignore},
          {"--max-concurrent-reconciles,--zap-stacktrace-level,--zap-time-encoding", ignore, "VALUE"}};
}

}  // namespace

std::vector<Flag> setting_flags(RunOptions& options) {
  std::vector<Flag> flags;
  for (const Setting* setting : all_settings()) {
    const std::string name(setting->name);
    std::string help(setting->help);
    for (const std::string_view choice : setting->choices)
      help += (choice == setting->choices.front() ? ": " : " or ") + std::string(choice);
    if (!setting->environment.empty()) help += " ($" + std::string(setting->environment) + ")";
    flags.push_back({.names = "--" + name,
                     .target = [&options, name](const std::string& value) { options.settings[name] = value; },
                     .value_name = setting->fallback.type() == Json::Type::boolean ? "" : "VALUE",
                     .help = help,
                     .shown_default = setting->fallback.string()});
  }
  return flags;
}

Command describe_run() {
  const auto options = std::make_shared<RunOptions>();
  Command command{"run", "Run the operator, until SIGTERM or SIGINT", ignored_flags(), [options] {
                    run_command(*options, build_version());
                    return 0;
                  }};
  add_group(command, "Journal", journal_flags(*options));
  add_group(command, "Cluster", cluster_flags(*options));
  add_group(command, "Replicas", replica_flags(*options));
  add_group(command, "Controllers", setting_flags(*options));
  add_group(command, "Serving (the address 0 turns a server off)", serving_flags(*options));
  return command;
}

}  // namespace reckon
