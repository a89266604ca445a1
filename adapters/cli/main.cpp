// The command line. This is the only file that includes CLI11, which is slow to compile.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <iostream>

#include "adapters/cli/completion.hpp"
#include "adapters/cli/log_command.hpp"
#include "adapters/cli/replay_command.hpp"
#include "adapters/cli/run_command.hpp"
#include "adapters/cli/terminal.hpp"

namespace reckon {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;
constexpr unsigned max_threads = 256;

CLI::Option* text_flag(CLI::App& command, const std::string& names, std::string& value, const std::string& type,
                       const std::string& help) {
  return command.add_option(names, value, help)->type_name(type)->default_str(value)->take_last();
}

void add_cluster_flags(CLI::App& run, RunOptions& options) {
  run.option_defaults()->group("Cluster");
  text_flag(run, "--kubeconfig", options.kubeconfig, "FILE",
            "Else $KUBECONFIG, the pod's ServiceAccount, or ~/.kube/config");
  text_flag(run, "--context", options.context, "NAME", "The kubeconfig's context to use");
  run.add_option("--controllers", options.controllers, "Run only these; by default, all whose CRDs are installed")
      ->type_name("NAME")
      ->delimiter(',');
  run.add_option("--namespace", options.namespaces, "Serve only these namespaces; may be repeated")
      ->type_name("NAME")
      ->delimiter(',');
  run.add_option("--threads", options.threads, "Threads that run the actors; by default half the cores, up to 4")
      ->check(CLI::Range(1U, max_threads));

  run.option_defaults()->group("Replicas");
  run.add_flag("--leader-elect", options.leader_elect, "Write only while holding a Lease");
  text_flag(run, "--leader-election-id", options.lease_name, "NAME",
            "The Lease; use the old controller's to take over from it");
  text_flag(run, "--leader-election-namespace", options.lease_namespace, "NAME",
            "The Lease's namespace; by default our own");
  text_flag(run, "--leader-elect-lease-duration", options.lease_duration, "TIME",
            "How long others wait for a silent leader");
  text_flag(run, "--leader-elect-renew-deadline", options.renew_deadline, "TIME",
            "How long a leader that cannot renew still writes");
  text_flag(run, "--leader-elect-retry-period", options.retry_period, "TIME", "The time between renewals");
}

void add_serving_flags(CLI::App& run, RunOptions& options) {
  run.option_defaults()->group("Serving (the address 0 turns a server off)");
  text_flag(run, "--metrics-bind-address", options.metrics_address, "ADDRESS", "Where /metrics is served");
  run.add_flag("--metrics-secure", options.metrics_secure, "Serve /metrics over TLS, with a self-signed certificate");
  text_flag(run, "--health-probe-bind-address", options.health_address, "ADDRESS",
            "Where /healthz and /readyz are served");
  text_flag(run, "--webhook-bind-address", options.webhook_address, "ADDRESS",
            "Where the webhooks are served; :9443 by default");
  text_flag(run, "--webhook-cert-path", options.webhook_certificates, "DIR",
            "Holds tls.crt and tls.key; by default $TMPDIR/k8s-webhook-server/serving-certs");
  text_flag(run, "--log-level,--zap-log-level", options.log_level, "LEVEL", "debug, info, warning or error");
  text_flag(run, "--log-format,--zap-encoder", options.log_format, "FORMAT", "text or json");

  // Upstream's flags that have nothing to govern here. They are accepted, so that its manifests work.
  run.option_defaults()->group("");
  run.add_flag("--enable-http2,--zap-devel")->take_all();
  run.add_option("--max-concurrent-reconciles,--zap-stacktrace-level,--zap-time-encoding")->take_all();
}

void add_setting_flags(CLI::App& run, RunOptions& options) {
  run.option_defaults()->group("Controllers");
  for (const Setting* setting : all_settings()) {
    const std::string name(setting->name);
    std::string help(setting->help);
    for (const std::string_view choice : setting->choices)
      help += (choice == setting->choices.front() ? ": " : " or ") + std::string(choice);
    if (!setting->environment.empty()) help += " ($" + std::string(setting->environment) + ")";
    CLI::Option* option =
        setting->fallback.type() == Json::Type::boolean
            ? run.add_flag("--" + name)
            : run.add_option("--" + name)->type_name("VALUE")->default_str(setting->fallback.string());
    option->description(help)->take_last()->each(
        [&options, name](const std::string& value) { options.settings[name] = value; });
  }
}

CLI::App& add_run(CLI::App& app, RunOptions& options) {
  CLI::App& run = *app.add_subcommand("run", "Run the operator, until SIGTERM or SIGINT");
  run.option_defaults()->group("Journal");
  text_flag(run, "--data-dir", options.data_dir, "DIR", "Where this replica keeps its journal")->required();
  text_flag(run, "--retain-size", options.retain_size, "SIZE", "Drop the oldest records beyond this size");
  text_flag(run, "--retain-for", options.retain_for, "TIME", "Drop records older than this");
  add_cluster_flags(run, options);
  add_setting_flags(run, options);
  add_serving_flags(run, options);
  return run;
}

template <class Options>
CLI::App& add_reader(CLI::App& app, const std::string& name, const std::string& help, Options& options) {
  CLI::App& command = *app.add_subcommand(name, help);
  text_flag(command, "DIR", options.data_dir, "", "A data directory, also of an operator that is running")->required();
  text_flag(command, "--object", options.object, "KIND/NAMESPACE/NAME", "Only this object");
  command.add_flag("--json", options.json, "Print JSON");
  return command;
}

std::vector<CommandSummary> summarise(const CLI::App& app) {
  std::vector<CommandSummary> commands;
  for (const CLI::App* command : app.get_subcommands({})) {
    CommandSummary& summary = commands.emplace_back(CommandSummary{command->get_name(), command->get_description()});
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_lnames().empty() || option->get_group().empty()) continue;
      summary.flags.push_back(
          {option->get_lnames().front(), option->get_description(), option->get_items_expected_max() > 0});
    }
  }
  return commands;
}

// In reverse, as CLI11 takes them. Go's programs also accept `-flag` for `--flag`, and manifests may rely on that.
std::vector<std::string> arguments_of(int argc, char** argv) {
  std::vector<std::string> arguments;
  for (int i = argc - 1; i > 0; --i) {
    const std::string argument = argv[i];
    const bool go_style = argument.size() > 3 && argument[0] == '-' && argument[1] >= 'a' && argument[1] <= 'z';
    arguments.push_back(go_style ? "-" + argument : argument);
  }
  return arguments;
}

int complain(std::string_view message, int status) {
  std::cerr << "reckon: " << printable(message) << '\n';
  return status;
}

int dispatch(int argc, char** argv) {
  CLI::App app("A Kubernetes operator for notebooks, which journals every input and can replay every decision.",
               "reckon");
  app.set_version_flag("--version", "reckon " RECKON_VERSION);
  app.get_formatter()->column_width(42);
  app.require_subcommand(0, 1);

  RunOptions run_options;
  ReplayOptions replay_options;
  LogOptions log_options;
  std::string shell;
  const CLI::App& run = add_run(app, run_options);
  CLI::App& replay = add_reader(app, "replay", "Make a journal's decisions again, and compare", replay_options);
  replay.footer("Exits with 0 if all are identical, 1 if any diverged, and 2 if the journal is unreadable.");
  const CLI::App& log = add_reader(app, "log", "Print a journal's timeline", log_options);
  CLI::App& completion = *app.add_subcommand("completion", "Print a completion script for a shell");
  completion.add_option("SHELL", shell)->required()->check(CLI::IsMember({"bash", "zsh", "fish"}));

  try {
    app.parse(arguments_of(argc, argv));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    return complain(std::string(error.what()) + " (see --help)", exit_usage);
  }
  if (replay.parsed()) return replay_command(replay_options);
  if (log.parsed()) return log_command(log_options);
  if (run.parsed()) {
    run_command(run_options, RECKON_VERSION);
  } else if (completion.parsed()) {
    std::cout << completion_script(shell, summarise(app));
  } else {
    std::cerr << app.help();
    return exit_usage;
  }
  return 0;
}

}  // namespace
}  // namespace reckon

int main(int argc, char** argv) {
  try {
    return reckon::dispatch(argc, argv);
  } catch (const reckon::UsageError& error) {
    return reckon::complain(error.what(), reckon::exit_usage);
  } catch (const std::exception& error) {
    return reckon::complain(error.what(), reckon::exit_failure);
  }
}
