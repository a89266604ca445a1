#include "adapters/cli/run_command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

#include "actors/devworkspace_metrics/transitions.hpp"
#include "actors/engine/shadow.hpp"
#include "actors/runtime/caf_workers.hpp"
#include "adapters/cli/journal_adapter.hpp"
#include "adapters/cli/stop_signals.hpp"
#include "adapters/cli/tinkerbell_options.hpp"
#include "adapters/http/operator_lookup.hpp"
#include "adapters/http/status_servers.hpp"
#include "adapters/http/webhook_server.hpp"
#include "adapters/kube/files.hpp"
#include "adapters/kube/log.hpp"
#include "adapters/kube/network.hpp"
#include "adapters/kube/operator.hpp"
#include "adapters/kube/read_only.hpp"

namespace reckon {
namespace {

constexpr Duration contact_retry = 2s;
constexpr Duration vitals_interval = 1s;
constexpr Duration vitals_interval_while_unready = 100ms;
constexpr Duration stall_limit = 10s;
constexpr Duration expiry_interval = 1min;

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "reckon";
}

// A decision takes some tens of microseconds, so a few threads keep up with any API server.
unsigned default_threads() { return std::clamp(std::thread::hardware_concurrency() / 2, 1U, 4U); }

std::optional<LeaseOptions> lease_options(const RunOptions& options, const ClusterConfig& cluster, Loop& loop) {
  if (!options.leader_elect || options.dry_run) return std::nullopt;
  LeaseOptions lease{.ns = options.lease_namespace.empty() ? cluster.ns : options.lease_namespace,
                     .name = options.lease_name,
                     .identity = fmt::format("{}_{:016x}{:016x}", host_name(), loop.random(), loop.random()),
                     .lease = duration_flag("--leader-elect-lease-duration", options.lease_duration),
                     .renew_deadline = duration_flag("--leader-elect-renew-deadline", options.renew_deadline),
                     .retry = duration_flag("--leader-elect-retry-period", options.retry_period)};
  if (lease.ns.empty())
    throw UsageError("--leader-elect needs --leader-election-namespace, since the kubeconfig names no namespace");
  try {
    lease.check();
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
  return lease;
}

// Upstream serves its webhooks unless told not to. So does reckon; but with no sign that they are wanted, a missing
// certificate only turns them off.
std::optional<WebhookOptions> webhook_options(const RunOptions& options) {
  const std::string enabled = environment("ENABLE_WEBHOOKS");
  if (options.dry_run || enabled == "false" || options.webhook_address == "0") return std::nullopt;
  WebhookOptions webhooks{.certificate_folder = options.webhook_certificates};
  if (!options.webhook_address.empty()) webhooks.address = options.webhook_address;
  if (webhooks.certificate_folder.empty())
    webhooks.certificate_folder = temporary_directory() + "/k8s-webhook-server/serving-certs";
  const bool asked_for = !enabled.empty() || !options.webhook_address.empty() || !options.webhook_certificates.empty();
  if (asked_for || access((webhooks.certificate_folder + "/tls.crt").c_str(), F_OK) == 0) return webhooks;
  log::warn("serving no webhooks, since there is no certificate", {{"folder", webhooks.certificate_folder}});
  return std::nullopt;
}

// One run of the operator, from its first contact with the cluster to its last commit.
class Run {
 public:
  Run(const RunOptions& options, EngineOptions engine, JournalOptions retention)
      : options_(options),
        retention_(std::move(retention)),
        cluster_(load_cluster_config(options.kubeconfig, options.context)),
        metrics_(options.lease_name),
        network_(cluster_, metrics_),
        read_only_(network_.loop(), network_.api()),
        wiring_{.engine = std::move(engine),
                .lease = lease_options(options, cluster_, network_.loop()),
                .instance = host_name(),
                .on_fatal = [this](const std::string& message) { fail(message); }},
        directory_(DataDirectory::open(options.data_dir)),
        status_({options.health_address, options.metrics_address, options.metrics_secure}, metrics_,
                [this] { return unreadiness(); }),
        signals_([this] { network_.loop().post([this] { stop(); }); }) {}

  void run() {
    identify_cluster();
    network_.run();
    if (lookup_) lookup_->close();
    if (failure_) throw std::runtime_error(*failure_);
  }

 private:
  Api& api() { return options_.dry_run ? read_only_ : network_.api(); }
  Prober& prober() { return options_.dry_run ? read_only_ : network_.prober(); }

  void identify_cluster() {
    cluster_identity(api(), [this](const ClusterIdentity& identity) {
      using State = ClusterIdentity::State;
      if (identity.state == State::refused)
        return fail(fmt::format("{} (credentials from {})", identity.message, cluster_.origin));
      if (identity.state == State::unreachable) {
        if (set_unreadiness(identity.message)) log::warn(identity.message, {{"server", cluster_.server}});
        network_.loop().after(contact_retry, [this] { identify_cluster(); });
        return;
      }
      if (identity.state == State::forbidden)
        log::debug("telling clusters apart by address", {{"because", identity.message}});
      retention_.cluster = identity.state == State::ok ? identity.uid : cluster_.server;
      try {
        start();
      } catch (const std::exception& error) {
        fail(error.what());
      }
    });
  }

  void start() {
    journal_.emplace(Journal::open(std::move(directory_), retention_));
    if (const auto& aside = journal_->set_aside()) {
      log::warn("the old journal was set aside; starting from a list",
                {{"reason", aside->reason}, {"path", aside->path}});
    }
    wiring_.digest_key = journal_->digest_key();
    workers_ = make_caf_workers(network_.loop(), options_.threads != 0 ? options_.threads : default_threads());
    if (options_.dry_run) shadow_workers_ = make_shadow_workers(*workers_);
    operator_.emplace(wiring_, OperatorPorts{network_.loop(), api(), prober(), port_.emplace(*journal_),
                                             options_.dry_run ? *shadow_workers_ : *workers_, metrics_,
                                             [this](const Turn& turn) { count_transitions(turn); }});
    serve_webhooks();
    log::info("reckon is running",
              {{"build", wiring_.engine.build}, {"server", cluster_.server}, {"journal", options_.data_dir}});
    refresh_vitals();
    expire();
  }

  void count_transitions(const Turn& turn) {
    using Kind = devworkspace::Transition::Kind;
    for (const devworkspace::Transition& seen : transitions_.follow(turn.view, turn.decision)) {
      if (seen.kind == Kind::started) metrics_.devworkspace_started(seen.source, seen.detail);
      if (seen.kind == Kind::running) metrics_.devworkspace_running(seen.source, seen.detail, seen.startup);
      if (seen.kind == Kind::failed) metrics_.devworkspace_failed(seen.source, seen.detail);
    }
  }

  void serve_webhooks() {
    std::vector<AdmissionHook> hooks;
    for (const System* system : wiring_.engine.systems) {
      for (const AdmissionHook* hook : system->hooks) hooks.push_back(*hook);
    }
    if (const auto webhooks = hooks.empty() ? std::nullopt : webhook_options(options_)) {
      webhooks_.emplace(*webhooks, hooks, lookup_.emplace(network_.loop(), *operator_), metrics_);
    }
  }

  void refresh_vitals() {
    if (journal_->damaged()) return fail("the journal is damaged; the next start sets it aside and begins from a list");
    Vitals vitals = operator_->vitals();
    vitals.journal_bytes = journal_->size_bytes();
    metrics_.update(vitals);
    const std::string reason = operator_->unreadiness();
    set_unreadiness(reason);
    network_.loop().after(reason.empty() ? vitals_interval : vitals_interval_while_unready,
                          [this] { refresh_vitals(); });
  }

  void expire() {
    journal_->expire(network_.loop().now());
    network_.loop().after(expiry_interval, [this] { expire(); });
  }

  void stop() {
    log::info("shutting down");
    if (!operator_) return network_.stop();
    operator_->shut_down([this] { network_.stop(); });
  }

  void fail(const std::string& message) {
    if (failure_) return;
    failure_ = message;
    if (!operator_) return network_.stop();
    network_.loop().post([this] { operator_->shut_down([this] { network_.stop(); }); });
  }

  std::string unreadiness() const {
    const std::scoped_lock lock(mutex_);
    // The loop waits for each sync, so a disk that hangs cannot say so itself.
    const bool stalled = unreadiness_.empty() && std::chrono::steady_clock::now() - heard_at_ > stall_limit;
    return stalled ? "the operator has stalled, perhaps on the journal's disk" : unreadiness_;
  }

  // Returns whether that is news.
  bool set_unreadiness(const std::string& reason) {
    const std::scoped_lock lock(mutex_);
    heard_at_ = std::chrono::steady_clock::now();
    return std::exchange(unreadiness_, reason) != reason;
  }

  const RunOptions& options_;
  JournalOptions retention_;
  mutable std::mutex mutex_;
  std::string unreadiness_ = "starting";
  std::chrono::steady_clock::time_point heard_at_;
  std::optional<std::string> failure_;

  // Each is destroyed before those above it, which it uses.
  ClusterConfig cluster_;
  Metrics metrics_;
  devworkspace::Transitions transitions_;
  Network network_;
  ReadOnly read_only_;
  OperatorOptions wiring_;
  DataDirectory directory_;
  StatusServers status_;
  StopSignals signals_;
  std::optional<Journal> journal_;
  std::optional<JournalAdapter> port_;
  std::unique_ptr<Workers> workers_;
  std::unique_ptr<Workers> shadow_workers_;
  std::optional<Operator> operator_;
  std::optional<OperatorLookup> lookup_;
  std::optional<WebhookServer> webhooks_;
};

}  // namespace

void run_command(const RunOptions& flags, std::string_view build) {
  const RunOptions options = with_tinkerbell_variables(flags, std::getenv);
  configure_log(options);
  EngineOptions engine{.systems = chosen_systems(options),
                       .settings = resolve_settings(options, std::getenv),
                       .namespaces = chosen_namespaces(options),
                       .build = std::string(build)};
  check_reference_rules(options, engine.settings);
  JournalOptions retention{.retain_size = size_flag("--retain-size", options.retain_size, minimum_retain_size),
                           .retain_for = duration_flag("--retain-for", options.retain_for)};
  if (options.dry_run) {
    engine.settings = engine.settings.with(dry_run_setting, true);
    log::info("this is a dry run: no writes, Events, Lease, probes or webhooks; `reckon plan` lists what is withheld");
  }
  StopSignals::block();
  Run(options, std::move(engine), std::move(retention)).run();
}

}  // namespace reckon
