#include "adapters/cli/bench_command.hpp"

#include <fmt/core.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include "adapters/cli/bench_options.hpp"
#include "adapters/cli/bench_output.hpp"
#include "adapters/cli/stop_signals.hpp"
#include "adapters/kube/event_loop.hpp"
#include "adapters/kube/kubeconfig.hpp"
#include "adapters/kube/log.hpp"
#include "adapters/sim/load/capture/playback.hpp"

namespace reckon {
namespace {

constexpr std::string_view interruption = "interrupted";

void refuse_if_too_large(const load::Demand& demand, const std::string& kept_folder) {
  const load::Room room = load::room_here(kept_folder.empty() ? temporary_directory() : kept_folder);
  if (const std::optional<std::string> why = load::refusal(demand, room)) throw UsageError(*why);
}

// Before the outputs are tried, since they may lie in it.
void prepare_folder(const std::string& kept_folder) {
  std::error_code error;
  if (!kept_folder.empty()) std::filesystem::create_directories(kept_folder, error);
  if (error) throw UsageError(fmt::format("--keep: cannot make {}: {}", kept_folder, error.message()));
  if (kept_folder.empty() && !std::filesystem::is_directory(temporary_directory(), error))
    throw UsageError(fmt::format("TMPDIR must be a directory, and {} is none", temporary_directory()));
}

std::string describe_creations(const BenchPlan& plan, const load::Recipe& recipe) {
  const std::uint64_t count = plan.shape.count.value();
  const std::uint64_t namespaces = (count + load::subjects_per_namespace - 1) / load::subjects_per_namespace;
  const std::string_view contents = recipe.traits.contents;
  return fmt::format("{} namespace{} named {}-N, with {} {}{}{}{}", namespaces, namespaces == 1 ? "" : "s",
                     plan.ground.prefix(), count, recipe.traits.subject, count == 1 ? "" : "s",
                     contents.empty() ? "" : ", ", contents);
}

// One invocation. Its members are in the order in which they need each other.
class Bench {
 public:
  Bench(const BenchOptions& options, Console& console)
      : options_(options), console_(console), signals_([this] { interrupt(); }) {}

  int run(BenchOutput& output) {
    plan_ = plan_bench(options_, fmt::format("{:08x}", loop_.random() >> 32U));
    if (options_.cleanup) return clean_up_after_crash(output);
    if (!options_.cluster) prepare_folder(options_.keep);
    output.prepare(options_.capture);
    for (const std::string& warning : plan_.warnings) console_.warn(warning);
    options_.capture.empty() ? prepare_scenarios() : prepare_capture();

    const load::Result result = measure();
    const bool is_clean = cluster_ == nullptr || clean_up();
    const int status = output.deliver(console_, result);
    return is_clean ? status : 1;
  }

 private:
  // On the signals' thread.
  void interrupt() {
    interrupted_ = true;
    loop_.post([this] {
      if (driver_) driver_->break_off(std::string(interruption));
    });
  }

  void prepare_scenarios() {
    recipe_ = load::recipe_for(plan_.shape.system, plan_.ground);
    refuse_if_too_large(plan_.demand, options_.keep);
    options_.cluster ? aim_at_cluster(describe_creations(plan_, *recipe_)) : aim_at_memory();
    load_ = load::synthetic_load(*driver_, *recipe_, plan_.acts);
  }

  load::Recording read_capture() {
    const auto progress = progress_of("Reading");
    // The duration is that of the playing, and the length that of the recorded time.
    std::optional<Duration> length;
    if (plan_.shape.duration)
      length = std::chrono::duration_cast<Duration>(*plan_.shape.duration * plan_.shape.speed.value());
    try {
      return load::read_recording(JournalReader::open(options_.capture, progress),
                                  {plan_.shape.system, length, progress});
    } catch (const StoreError& error) {
      throw UsageError(error.what());
    } catch (const std::invalid_argument& error) {
      throw UsageError(fmt::format("{} gives no load: {}", options_.capture, error.what()));
    }
  }

  void prepare_capture() {
    load::Recording recording = read_capture();
    plan_.shape.system = plan_.demand.system = recording.kind->system;
    plan_.demand.objects = recording.subjects;
    plan_.demand.edits = static_cast<double>(recording.edits.size());
    refuse_if_too_large(plan_.demand, options_.keep);
    plan_.operator_flags.insert(plan_.operator_flags.end(), recording.arguments.begin(), recording.arguments.end());
    aim_at_memory();
    load_ = std::make_unique<load::Playback>(*driver_, std::move(recording), plan_.shape);
  }

  // For long work outside the loop, which Ctrl-C must end too.
  JournalReader::OnProgress progress_of(std::string_view label) {
    return [this, label](std::uint64_t done, std::uint64_t total) {
      if (interrupted_) throw load::BrokenOff(std::string(interruption));
      console_.progress(label, done, total);
    };
  }

  void aim_at_memory() {
    drive(load::memory_target(loop_, {.system = plan_.shape.system,
                                      .arguments = plan_.operator_flags,
                                      .api_latency = plan_.shape.api_latency.value_or(0s),
                                      .seed = plan_.shape.seed.value_or(0),
                                      .keep = options_.keep}));
  }

  void connect(const std::string& run) {
    std::unique_ptr<load::ClusterTarget> cluster;
    try {
      cluster =
          load::cluster_target(loop_, {.kubeconfig = options_.kubeconfig, .context = options_.context, .run = run});
    } catch (const ConfigError& error) {
      throw UsageError(error.what());
    }
    cluster_ = cluster.get();
    drive(std::move(cluster));
  }

  void aim_at_cluster(const std::string& creations) {
    connect(plan_.ground.run);
    console_.warn(
        fmt::format("in the context {} ({}), this run creates {}", options_.context, cluster_->server(), creations));
    console_.warn(options_.start_pods ? "its pods start containers, and its claims get volumes"
                                      : "its pods start no container, and its claims get no volume");
    console_.warn(fmt::format("it removes what has the label {}={} when it ends; after a crash, use {}",
                              load::run_label, plan_.ground.run, cleanup_flags()));
  }

  std::string cleanup_flags() const {
    const std::string file = options_.kubeconfig.empty() ? "" : " --kubeconfig " + options_.kubeconfig;
    return fmt::format("--cleanup{} --context {} --run {}", file, options_.context, plan_.ground.run);
  }

  void drive(std::unique_ptr<load::Target> target) {
    target_ = std::move(target);
    driver_.emplace(
        loop_, *target_,
        load::Driver::Options{.run_loop = [this] { loop_.run(); },
                              .stop_loop = [this] { loop_.stop(); },
                              .patience = plan_.patience,
                              .progress = [this](std::string_view label, std::uint64_t done,
                                                 std::uint64_t total) { console_.progress(label, done, total); }});
  }

  load::Result measure() {
    const auto audit = [&](const std::string& directory, const std::vector<load::ClaimDeletion>& deletions) {
      return load::audit_journal(directory, deletions, progress_of("Replaying"));
    };
    load::Result result{
        .version = build_version(), .started = loop_.now(), .cores = std::thread::hardware_concurrency()};
    result.scenarios = load::run_load(*driver_, *load_, audit);
    console_.end_progress();
    return result;
  }

  // Returns whether nothing is left.
  bool clean_up() {
    console_.warn("cleaning up; whatever is left if this is cut short, --cleanup removes");
    std::optional<load::ClusterTarget::Swept> swept;
    cluster_->clean_up([&](const load::ClusterTarget::Swept& outcome) {
      swept = outcome;
      loop_.stop();
    });
    while (!swept) loop_.run();
    std::map<std::string_view, std::size_t> counts;
    for (const Key& key : swept->removed) ++counts[key.kind()];
    for (const auto& [kind, count] : counts)
      console_.warn(fmt::format("removed {} {}{}", count, kind, count == 1 ? "" : "s"));
    for (const std::string& problem : swept->problems) console_.warn(problem);
    if (counts.empty() && swept->problems.empty()) console_.warn("there was nothing to remove");
    return swept->problems.empty();
  }

  int clean_up_after_crash(const BenchOutput& output) {
    if (output.json || !(output.baseline_path + output.report_path + output.plot_path).empty())
      throw UsageError("--cleanup measures nothing, so it takes no --json, --baseline, --report or --plot");
    connect(options_.run);
    return clean_up() ? 0 : 1;
  }

  const BenchOptions& options_;
  Console& console_;
  BenchPlan plan_;
  EventLoop loop_;
  std::unique_ptr<load::Target> target_;
  load::ClusterTarget* cluster_ = nullptr;
  std::optional<load::Driver> driver_;
  std::unique_ptr<load::Recipe> recipe_;
  std::unique_ptr<load::Load> load_;
  std::atomic<bool> interrupted_ = false;
  StopSignals signals_;
};

std::vector<Flag> load_flags(BenchOptions& options) {
  return {{"--system", &options.system, "NAME", "workspaces (the default), devworkspace, tensorboard or tinkerbell"},
          {.names = "--scenario",
           .target = &options.scenarios,
           .value_name = "NAME",
           .help = "burst (the default), churn, fan-out, claim-deletion, restart or saturate; several share one "
                   "population",
           .commas = true},
          {"--count", &options.count, "N", "How many objects there are; 1000 by default"},
          {"--rate", &options.rate, "N", "Edits a second in churn, or saturate's first rate (100); or a burst's pace"},
          {"--duration", &options.duration, "TIME", "Of churn (30s), of each step of saturate (5s), or of a burst"},
          {"--p99", &options.p99, "TIME", "The latency that saturate must keep; 100ms by default"},
          {"--seed", &options.seed, "N", "Decides which edits are made; 1 by default"},
          {"--from", &options.capture, "CAPTURE", "Use the edits that users made in this capture or journal"},
          {"--speed", &options.speed, "X", "Play the capture this many times as fast; 1 by default"},
          {"--timeout", &options.timeout, "TIME", "Give up on objects after this long without progress"}};
}

std::vector<Flag> operator_flags(BenchOptions& options) {
  return {{"--threads", &options.threads, "N", "Threads that run the actors, as for `reckon run`"},
          {"--api-latency", &options.api_latency, "TIME", "Delay each of the operator's requests by this"},
          {"--retain-size", &options.retain_size, "SIZE", "The journal's retention, as for `reckon run`"},
          {"--retain-for", &options.retain_for, "TIME", "The same, by age"},
          {"--keep", &options.keep, "DIR", "Leave the operator's journal and log in this new directory"}};
}

std::vector<Flag> cluster_flags(BenchOptions& options) {
  // An unset variable in a script must not stand for every run.
  const Flag::Setter set_run = [&options](const std::string& name) {
    if (name.empty()) throw UsageError("--run must be the name that a run has printed; leave it out to mean every run");
    options.run = name;
  };
  return {{"--cluster", &options.cluster, "", "Load a real API server, and whichever controller runs there"},
          {"--context", &options.context, "NAME", "The kubeconfig's context; it must be named"},
          {"--kubeconfig", &options.kubeconfig, "FILE", "Else $KUBECONFIG or ~/.kube/config"},
          {"--start-pods", &options.start_pods, "", "Let pods be scheduled and claims be bound, which may cost money"},
          {"--image", &options.image, "IMAGE", "What Workspaces and DevWorkspaces then run"},
          {"--cleanup", &options.cleanup, "", "Only remove what earlier runs have left in the cluster"},
          {"--run", set_run, "NAME", "With --cleanup, only what this run has left"}};
}

}  // namespace

Command describe_bench() {
  const auto options = std::make_shared<BenchOptions>();
  const auto output = std::make_shared<BenchOutput>();
  const auto run = [options, output] {
    StopSignals::block();
    log::configure(log::Level::off, log::Format::text);
    Console console = Console::standard();
    return Bench(*options, console).run(*output);
  };
  Command command{"bench",
                  "Measure how many objects the operator holds, how fast, and at what cost",
                  {},
                  run,
                  "Exits with 0 if every object reached its right state and the journal replays, with 1 if not, and "
                  "with 2 for a wrong flag or a load that cannot fit."};
  add_group(command, "Load", load_flags(*options));
  add_group(command, "The operator that bench starts", operator_flags(*options));
  add_group(command, "A real cluster", cluster_flags(*options));
  add_group(command, "Output", output->flags());
  return command;
}

}  // namespace reckon
