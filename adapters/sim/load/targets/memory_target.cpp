// The in-memory target: the simulator's cluster behind its front, and the operator as a child process.
#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "adapters/sim/front/front.hpp"
#include "adapters/sim/load/target.hpp"
#include "adapters/sim/load/targets/alertness.hpp"
#include "adapters/sim/load/targets/authorship.hpp"
#include "adapters/sim/load/targets/live_cluster.hpp"
#include "adapters/sim/load/targets/operator_process.hpp"
#include "adapters/sim/stage.hpp"
#include "events/object.hpp"

namespace reckon::load {
namespace {

constexpr Duration scrape_interval = 1s;

// The kubeconfig, the journal and the log. A temporary one is private, and goes with this object.
class Folder {
 public:
  explicit Folder(const std::string& kept) : path_(kept), kept_(!kept.empty()) {
    if (kept_) {
      std::filesystem::create_directories(path_);
      if (!std::filesystem::is_empty(path_)) throw std::runtime_error(path_ + " is not empty");
      return;
    }
    const std::string parent = temporary_directory();
    path_ = parent + "/reckon-bench-XXXXXX";
    if (mkdtemp(path_.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot make a directory in " + parent);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(kept_ ? OperatorProcess::kubeconfig_in(path_) : path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  bool kept_;
};

sim::Answer apply_edit(sim::ApiServer& server, const Edit& edit) {
  if (edit.verb == Edit::Verb::create) return server.create(edit.body, driver_manager);
  if (edit.verb == Edit::Verb::patch) return server.patch(edit.key, edit.body, driver_manager);
  return server.remove(edit.key, driver_manager);
}

class MemoryTarget final : public Target {
 public:
  MemoryTarget(EventLoop& loop, const MemoryOptions& options)
      : loop_(loop),
        alertness_(loop),
        folder_(options.keep),
        cluster_(loop, options.seed),
        front_(loop, cluster_.server(), options.api_latency),
        operator_(loop, options, folder_.path(), [this](const std::string& why) { listener_.failed(why); }),
        next_turn_(loop) {
    front_.write_kubeconfig(OperatorProcess::kubeconfig_in(folder_.path()));
  }

  void start(const std::vector<std::string>& kinds, Listener listener, std::function<void()> ready) override {
    kinds_ = kinds;
    listener_ = std::move(listener);
    cluster_.server().observers.emplace_back([this](const sim::Change& change) { notice(change); });
    operator_.start(std::move(ready));
  }

  void send(Edit edit, std::function<void(const Receipt&)> done) override {
    edits_.push_back({std::move(edit), std::move(done)});
    turn_soon();
  }

  // A scrape costs the operator CPU. So there is one a second, and one more when all has just gone quiet, which makes
  // the counts exact at the end of a phase.
  void sample(std::function<void(const Sample&)> done) override {
    const sim::Front::Counts counts = front_.counts();
    const bool has_settled = std::exchange(sampled_counts_, counts) == counts && counts != scraped_counts_;
    if (!has_settled && loop_.uptime() < next_scrape_) {
      samplers_.push_back(std::move(done));
      return turn_soon();
    }
    next_scrape_ = loop_.uptime() + scrape_interval;
    scraped_counts_ = counts;
    operator_.scrape([this, done = std::move(done)] { done(take_sample()); });
  }

  void reset_peak() override { operator_.reset_peak(); }
  bool owns_operator() const override { return true; }

  void restart(std::function<void()> ready) override {
    cluster_.hold_history(true);
    operator_.restart([this, ready = std::move(ready)] {
      cluster_.hold_history(false);
      next_scrape_ = {};
      ready();
    });
  }

  void stop(std::function<void(const std::string&)> stopped) override {
    operator_.stop([this, stopped = std::move(stopped)] { stopped(operator_.data_directory()); });
  }

 private:
  struct Queued {
    Edit edit;
    std::function<void(const Receipt&)> done;
  };

  void notice(const sim::Change& change) {
    if (std::find(kinds_.begin(), kinds_.end(), change.key.kind()) == kinds_.end()) return;
    sightings_.push_back({.key = change.key,
                          .object = change.after.or_else(change.before),
                          .removed = change.after.is_null(),
                          .by_controller = change.manager == sim::operator_manager});
    turn_soon();
  }

  void turn_soon() {
    if (!next_turn_.pending()) next_turn_.start(0s, [this] { turn(); });
  }

  void turn() {
    tell_sightings();
    for (const auto& done : std::exchange(samplers_, {})) done(take_sample());
    const Duration end = loop_.uptime() + LiveCluster::slice;
    while (!edits_.empty() && loop_.uptime() < end) {
      const Queued next = std::move(edits_.front());
      edits_.pop_front();
      const sim::Answer answer = apply_edit(cluster_.server(), next.edit);
      next.done({.code = answer.code, .message = answer.message, .generation = object_generation(answer.object)});
      tell_sightings();
    }
    if (!edits_.empty()) turn_soon();
  }

  // Edits wait for a turn, so no listener can add a sighting meanwhile.
  void tell_sightings() {
    for (const Sighting& sighting : sightings_) listener_.changed(sighting);
    sightings_.clear();
  }

  Sample take_sample() {
    Sample sample = operator_.sample();
    sample.events = front_.counts().events;
    sample.writes = front_.counts().writes;
    sample.refused_writes = front_.counts().refused_writes;
    return sample;
  }

  EventLoop& loop_;
  Alertness alertness_;
  std::vector<std::string> kinds_;
  Listener listener_;
  std::deque<Queued> edits_;
  std::vector<Sighting> sightings_;
  std::vector<std::function<void(const Sample&)>> samplers_;
  sim::Front::Counts sampled_counts_, scraped_counts_;
  Duration next_scrape_{};

  // Each is destroyed before those above it, which it uses.
  Folder folder_;
  LiveCluster cluster_;
  sim::Front front_;
  OperatorProcess operator_;
  ScopedTimer next_turn_;
};

}  // namespace

std::unique_ptr<Target> memory_target(EventLoop& loop, const MemoryOptions& options) {
  return std::make_unique<MemoryTarget>(loop, options);
}

}  // namespace reckon::load
