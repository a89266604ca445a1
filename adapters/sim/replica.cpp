#include "adapters/sim/replica.hpp"

#include <fmt/core.h>

#include "actors/systems.hpp"
#include "adapters/kube/operator.hpp"
#include "adapters/sim/shuffled_workers.hpp"

namespace reckon::sim {
namespace {

constexpr Duration longest_wait_to_crash = 1s;
constexpr std::size_t bytes_at_hand = 24 << 10;  // So few that even a small cluster has its facts compressed.

constexpr std::string_view downloaded_devfile = R"({"schemaVersion": "2.2.0", "components": [{"name": "editor",
    "attributes": {"controller.devfile.io/container-contribution": true},
    "container": {"image": "editor:1", "memoryLimit": "1Gi"}}]})";

// Every address answers a download with a devfile and a probe with nothing, unless there is a reason to refuse.
class SimulatedProber final : public Prober {
 public:
  SimulatedProber(Stage& stage, Loop& loop, std::string refusal)
      : stage_(stage), loop_(loop), refusal_(std::move(refusal)) {}

  void probe(const Effect& effect, std::function<void(Outcome)> done) override {
    loop_.after(stage_.latency(), [outcome = answer(effect), done = std::move(done)] { done(outcome); });
  }

 private:
  Outcome answer(const Effect& effect) const {
    if (!refusal_.empty())
      return {.verb = effect.verb, .target = effect.target, .reason = "Refused", .message = refusal_};
    const std::int64_t now = unix_millis(loop_.now());
    const std::string_view output = effect.body["download"] ? downloaded_devfile : "";
    return {.verb = effect.verb,
            .target = effect.target,
            .code = 200,
            .result = Json::object({{"startedMs", now}, {"endedMs", now}, {"output", output}})};
  }

  Stage& stage_;
  Loop& loop_;
  std::string refusal_;
};

}  // namespace

struct Replica::Process {
  Process(Stage& stage, Weather& weather, const Duration& skew, const ReplicaOptions& options)
      : loop(stage.timeline, stage.random, skew),
        wire(stage, weather, loop),
        prober(stage, loop, options.why_offline),
        workers(loop, stage.random) {}

  ProcessLoop loop;
  Wire wire;
  SimulatedProber prober;
  ShuffledWorkers workers;
  Telemetry telemetry;
  std::unique_ptr<Operator> running;
};

Replica::Replica(Stage& stage, Weather& weather, ReplicaOptions options)
    : stage_(stage), weather_(weather), options_(std::move(options)) {}

Replica::~Replica() = default;

bool Replica::is_running() const { return !processes_.empty() && processes_.back()->running; }

bool Replica::is_busy() const {
  const Vitals vitals = is_running() ? processes_.back()->running->vitals() : Vitals{.in_contact = true};
  return !vitals.in_contact || vitals.waiting_actors + vitals.deciding_actors + vitals.open_effects > 0;
}

bool Replica::has_sleepers() const { return is_running() && processes_.back()->workers.has_sleepers(); }

Wire* Replica::wire() { return is_running() ? &processes_.back()->wire : nullptr; }

void Replica::start() {
  if (is_running()) return;
  if (std::exchange(needs_disk_, false)) {
    Disk& disk = disks_.emplace_back(fmt::format("simulated-{}", disks_.size()), options_.directory);
    disk.is_full = [this] {
      const bool full = stage_.timeline.elapsed() < full_until_;
      if (full) stage_.faults.count(Fault::full_disk);
      return full;
    };
    if (on_new_disk) on_new_disk(disk);
  }
  Disk& disk = disks_.back();
  disk.open();
  Process& process = *processes_.emplace_back(std::make_unique<Process>(stage_, weather_, skew_, options_));
  process.loop.between_tasks = [this] {
    if (crash_ && crash_->steps-- == 0) crash();
  };
  if (on_start) on_start(disk, process.wire);

  OperatorOptions wiring{.engine = {.systems = options_.systems,
                                    .settings = options_.settings,
                                    .build = "simulated",
                                    .bytes_at_hand = bytes_at_hand},
                         .instance = options_.name,
                         .digest_key = std::string(32, 'k'),
                         .on_fatal = [](const std::string& message) { throw std::runtime_error(message); }};
  if (options_.elects) {
    wiring.lease = {
        .ns = "default", .name = "reckon", .identity = fmt::format("{}_{}", options_.name, processes_.size())};
  }
  process.running = std::make_unique<Operator>(
      std::move(wiring),
      OperatorPorts{process.loop, process.wire, process.prober, disk, process.workers, process.telemetry});
}

void Replica::stop() {
  if (!is_running()) return;
  crash_.reset();
  processes_.back()->running.reset();
  processes_.back()->loop.halt();
  disks_.back().close();
}

void Replica::abandon() {
  if (is_running()) disks_.back().on_synced = nullptr;
  stop();
}

void Replica::crash_after(std::size_t steps, bool loses_journal, Duration downtime) {
  if (!is_running() || crash_) return;
  crash_ = {steps, loses_journal, downtime};
  weather_.lasts_until(stage_.timeline.elapsed() + longest_wait_to_crash + downtime);
  stage_.timeline.after(longest_wait_to_crash, [this] { crash(); });
}

void Replica::crash() {
  if (!crash_) return;
  const Crash crash = *crash_;
  stage_.faults.count(crash.loses_journal ? Fault::lost_journal : Fault::crash);
  if (disks_.back().crash(stage_.random) && !crash.loses_journal) stage_.faults.count(Fault::lost_tail);
  stop();
  needs_disk_ = crash.loses_journal;
  stage_.timeline.after(crash.downtime, [this] { start(); });
}

Json settings_with(const Json& changes) {
  Members settings = changes.to_members();
  for (const System* system : all_systems()) {
    for (const Setting& setting : system->settings) settings.emplace(setting.name, setting.fallback);
  }
  return settings;
}

}  // namespace reckon::sim
