// The target that is a real API server, with whichever controller runs there.
#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "adapters/kube/live_api.hpp"
#include "adapters/sim/load/target.hpp"
#include "adapters/sim/load/targets/alertness.hpp"
#include "adapters/sim/load/targets/authorship.hpp"
#include "adapters/sim/load/targets/kind_watch.hpp"
#include "adapters/sim/load/targets/sweeper.hpp"
#include "events/object.hpp"

namespace reckon::load {
namespace {

constexpr std::size_t most_open = 64;
constexpr Duration sweep_patience = 3min;

const sim::ResourceType& type_of(std::string_view kind) {
  const sim::ResourceType* type = sim::find_type(kind);
  if (type == nullptr) throw std::logic_error(fmt::format("the load tester knows no kind {}", kind));
  return *type;
}

ApiRequest request_for(const Edit& edit) {
  const Resource& resource = type_of(edit.key.kind()).resource;
  const std::string path = resource.path(edit.key.ns(), edit.verb == Edit::Verb::create ? "" : edit.key.name());
  if (edit.verb == Edit::Verb::remove)
    return {.method = "DELETE", .path = path, .body = R"({"propagationPolicy":"Background"})"};
  const bool creates = edit.verb == Edit::Verb::create;
  return {.method = creates ? "POST" : "PATCH",
          .path = fmt::format("{}?fieldManager={}", path, driver_manager),
          .content_type = creates ? "application/json" : "application/merge-patch+json",
          .body = edit.body.dump()};
}

// Null if the answer has no object.
Json metadata_in(const ApiResponse& response) {
  static const Json shape = parse_json(R"({"metadata": {"generation": true, "labels": true}})");
  try {
    return is_whole_success(response) ? parse_json(response.body, shape) : Json();
  } catch (const JsonError&) {
    return {};
  }
}

Receipt receipt_for(const ApiResponse& response) {
  if (is_whole_success(response))
    return {.code = response.code, .generation = object_generation(metadata_in(response))};
  const Status status = failure_of(response);
  return {.code = status.code, .message = status.message};
}

class RealCluster final : public ClusterTarget {
 public:
  RealCluster(EventLoop& loop, const ClusterConfig& config, std::string run)
      : loop_(loop),
        alertness_(loop),
        server_(config.server),
        run_(std::move(run)),
        credentials_(loop, config),
        api_(loop, credentials_, telemetry_),
        probe_(api_),
        beginning_(loop),
        next_turn_(loop) {}

  void start(const std::vector<std::string>& kinds, Listener listener, std::function<void()> ready) override {
    kinds_ = kinds;
    listener_ = std::move(listener);
    ready_ = std::move(ready);
    beginning_.start(0s, [this] { probe(0); });
  }

  void send(Edit edit, std::function<void(const Receipt&)> done) override {
    if (on_swept_) return;
    edits_.push_back({std::move(edit), std::move(done)});
    turn_soon();
  }

  void sample(std::function<void(const Sample&)> done) override {
    samplers_.push_back(std::move(done));
    turn_soon();
  }

  bool owns_operator() const override { return false; }
  void restart(std::function<void()> /*ready*/) override { throw std::logic_error("the controller is not ours"); }
  void stop(std::function<void(const std::string&)> /*stopped*/) override { restart({}); }
  std::string server() const override { return server_; }

  void clean_up(std::function<void(const Swept&)> done) override {
    edits_.clear();
    beginning_.cancel();
    probe_.cancel();
    on_swept_ = std::move(done);
    turn_soon();
  }

 private:
  struct Queued {
    Edit edit;
    std::function<void(const Receipt&)> done;
  };

  // A watch never gives up, so what cannot work is found out first. So is a sweep that could not list.
  void probe(std::size_t index) {
    if (index > kinds_.size()) return watch_kinds();
    const Resource& resource = type_of(index < kinds_.size() ? kinds_[index] : "Namespace").resource;
    probe_.send({.path = resource.path() + "?limit=1"}, [this, index, &resource](const ApiResponse& response) {
      if (is_whole_success(response)) return probe(index + 1);
      if (response.code == 404)
        return fail(fmt::format("the cluster does not serve {} of {}: its CRD is not installed", resource.plural,
                                resource.api_version));
      fail(describe_failure(describe_action("list", resource, {}), failure_of(response)));
    });
  }

  void watch_kinds() {
    unlisted_ = kinds_.size();
    for (const std::string& kind : kinds_) {
      const sim::ResourceType& type = type_of(kind);
      watches_.emplace_back(
          loop_, api_, type,
          KindWatch::Ears{.wants = [this](const Key& key) { return owns(key); },
                          .changed =
                              [this, &type](const Key& key, const Json& before, const Json& after, const Json& writer) {
                                tell(key, {type, made_.contains(key), before, after, writer});
                              },
                          .listed = [this] { on_listed(); },
                          .refused = [this](const std::string& why) { fail(why); }});
    }
    if (kinds_.empty()) ready_();
  }

  void on_listed() {
    if (--unlisted_ == 0 && !on_swept_) ready_();
  }

  void fail(const std::string& why) const {
    if (!on_swept_) listener_.failed(why);
  }

  void tell(const Key& key, const SeenChange& change) {
    const bool by_controller = is_controllers(change);
    if (by_controller) ++writes_;
    if (!on_swept_)
      listener_.changed({key, change.after.or_else(change.before), change.after.is_null(), by_controller});
  }

  // Outside namespaces, the sighting of a creation may come before its receipt.
  bool owns(const Key& key) const {
    return key.ns().empty() ? made_.contains(key) : owned_.contains({"Namespace", "", key.ns()});
  }

  // The last guard: whatever the load asks for, nothing is touched or left behind that a sweep would not remove.
  bool allows(const Edit& edit) const {
    const Key& key = edit.key;
    if (edit.verb == Edit::Verb::create && sim::key_of(edit.body) != key) return false;
    if (!key.ns().empty()) return owns(key);
    if (edit.verb != Edit::Verb::create) return owned_.contains(key);
    return std::find(swept_kinds.begin(), swept_kinds.end(), key.kind()) != swept_kinds.end() && is_labelled(edit.body);
  }

  bool is_labelled(const Json& object) const { return !run_.empty() && label(object, run_label).str() == run_; }

  void turn_soon() {
    if (!next_turn_.pending()) next_turn_.start(0s, [this] { turn(); });
  }

  void turn() {
    for (const auto& done : std::exchange(samplers_, {})) done({.writes = writes_});
    while (!edits_.empty() && open_.size() < most_open) {
      Queued next = std::move(edits_.front());
      edits_.pop_front();
      transmit(std::move(next));
    }
    if (!on_swept_ || sweeper_) return;
    watches_.clear();
    // A creation that is under way could land after the sweep.
    if (open_.empty())
      sweeper_ = std::make_unique<Sweeper>(loop_, api_, run_, kinds_to_sweep(), sweep_patience, on_swept_);
  }

  // After a run, only what it has asked for: its user may have no right to list the rest.
  std::vector<std::string_view> kinds_to_sweep() const {
    std::vector kinds(swept_kinds.begin(), swept_kinds.end());
    if (!ready_) return kinds;
    std::erase_if(kinds, [this](std::string_view kind) {
      return std::none_of(made_.begin(), made_.end(), [&](const Key& key) { return key.kind() == kind; });
    });
    return kinds;
  }

  void transmit(Queued queued) {
    if (!allows(queued.edit)) return queued.done({.code = 403, .message = "it is not this run's own"});
    const bool creates = queued.edit.verb == Edit::Verb::create;
    const bool is_repeat = creates && !made_.insert(queued.edit.key).second;
    const ApiRequest request = request_for(queued.edit);
    exchange(request, [this, creates, is_repeat, queued = std::move(queued)](const ApiResponse& response) {
      const Key& key = queued.edit.key;
      const Receipt receipt = receipt_for(response);
      if (!creates || !key.ns().empty()) return queued.done(receipt);
      if (receipt.accepted()) owned_.insert(key);
      if (receipt.code != 409 || !is_repeat) return queued.done(receipt);
      // An earlier try whose answer was lost may have made it.
      const ApiRequest read{.path = type_of(key.kind()).resource.path({}, key.name())};
      exchange(read, [this, queued, receipt](const ApiResponse& found) {
        if (is_labelled(metadata_in(found))) owned_.insert(queued.edit.key);
        queued.done(receipt);
      });
    });
  }

  void exchange(const ApiRequest& request, Api::Done done) {
    const auto open = open_.emplace(open_.end(), api_);
    open->send(request, [this, open, done = std::move(done)](ApiResponse response) {
      open_.erase(open);
      turn_soon();
      if (!on_swept_) done(std::move(response));
    });
  }

  EventLoop& loop_;
  Alertness alertness_;
  std::string server_;
  std::string run_;
  std::vector<std::string> kinds_;
  Listener listener_;
  std::function<void()> ready_;
  std::function<void(const Swept&)> on_swept_;  // Set from `clean_up` on.
  std::size_t unlisted_ = 0;
  std::uint64_t writes_ = 0;
  std::unordered_set<Key> made_;   // All whose creation was asked for.
  std::unordered_set<Key> owned_;  // Those outside namespaces that are known to be this run's.
  std::deque<Queued> edits_;
  std::vector<std::function<void(const Sample&)>> samplers_;

  // Each is destroyed before those above it, which it uses.
  Telemetry telemetry_;
  Credentials credentials_;
  LiveApi api_;
  ScopedRequest probe_;
  std::list<ScopedRequest> open_;
  std::list<KindWatch> watches_;
  std::unique_ptr<Sweeper> sweeper_;
  ScopedTimer beginning_, next_turn_;
};

}  // namespace

std::unique_ptr<ClusterTarget> cluster_target(EventLoop& loop, const ClusterOptions& options) {
  if (options.context.empty()) throw ConfigError("the context of a real cluster must be named");
  return std::make_unique<RealCluster>(loop, load_cluster_config(options.kubeconfig, options.context), options.run);
}

}  // namespace reckon::load
