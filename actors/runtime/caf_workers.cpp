#include "actors/runtime/caf_workers.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>

#include <atomic>
#include <mutex>

// Views never leave the process, so they need no serialiser.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reckon::View)

namespace reckon {
namespace {

constexpr std::size_t group_size = 16;
constexpr Duration slow_turn = 2ms;

// Carries turns to the loop's thread. Waking it costs more than a decision, so turns travel in groups.
class Returns : public std::enable_shared_from_this<Returns> {
 public:
  explicit Returns(Loop& loop) : loop_(loop) {}

  void connect(std::function<void(Turn)> on_turn) { on_turn_ = std::move(on_turn); }

  void expect() {
    const std::lock_guard lock(mutex_);
    ++expected_;
  }

  void push(Turn turn) {
    std::unique_lock lock(mutex_);
    const bool slow = turn.took > slow_turn;
    turns_.push_back(std::move(turn));
    const bool worth_a_wake = --expected_ == 0 || turns_.size() >= group_size || slow;
    if (!worth_a_wake || std::exchange(posted_, true)) return;
    lock.unlock();
    loop_.post([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->hand_over();
    });
  }

 private:
  void hand_over() {
    std::unique_lock lock(mutex_);
    std::vector<Turn> turns = std::exchange(turns_, {});
    posted_ = false;
    lock.unlock();
    for (Turn& turn : turns) on_turn_(std::move(turn));
  }

  Loop& loop_;
  std::function<void(Turn)> on_turn_;
  std::mutex mutex_;
  std::vector<Turn> turns_;
  std::size_t expected_ = 0;
  bool posted_ = false;
};

class ObjectActor final : public caf::event_based_actor {
 public:
  ObjectActor(caf::actor_config& config, Mind mind, Returns* returns)
      : caf::event_based_actor(config), mind_(std::move(mind)), returns_(returns) {}
  ~ObjectActor() override { (void)has_decided_.load(std::memory_order_acquire); }

 protected:
  caf::behavior make_behavior() override {
    return {[this](View& view) {
      const auto began = std::chrono::steady_clock::now();
      Turn turn = mind_.decide(std::move(view));
      turn.took = std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - began);
      returns_->push(std::move(turn));
      has_decided_.store(true, std::memory_order_release);
    }};
  }

 private:
  Mind mind_;
  Returns* returns_;
  // CAF's reference count orders the last turn before the destructor. This repeats that where ThreadSanitizer sees it.
  std::atomic<bool> has_decided_ = false;
};

class CafWorkers final : public Workers {
 public:
  CafWorkers(Loop& loop, unsigned threads) : returns_(std::make_shared<Returns>(loop)), system_(configure(threads)) {}

  void connect(std::function<void(Turn)> on_turn) override { returns_->connect(std::move(on_turn)); }

  void spawn(ActorId actor, Mind mind) override {
    const auto index = static_cast<std::size_t>(actor);
    if (index >= actors_.size()) actors_.resize(index + 1);
    // It is first scheduled by its first view, so that a spawn wakes no thread.
    actors_[index] = system_.spawn<ObjectActor, caf::lazy_init>(std::move(mind), returns_.get());
  }

  void deliver(ActorId actor, View view) override {
    returns_->expect();
    caf::anon_send(actors_[static_cast<std::size_t>(actor)], std::move(view));
  }

  // CAF ends an actor that nobody can reach.
  void retire(ActorId actor) override { actors_[static_cast<std::size_t>(actor)] = nullptr; }

 private:
  caf::actor_system_config& configure(unsigned threads) {
    // The default scheduler's idle workers poll, which costs ten times the CPU of the decisions themselves.
    config_.set("scheduler.policy", caf::atom("sharing"));
    config_.set("scheduler.max-threads", threads);
    config_.set("scheduler.max-throughput", 1);
    return config_;
  }

  // In the order of destruction, from the bottom: the actors go, the system waits for them, and only then the rest.
  std::shared_ptr<Returns> returns_;
  caf::actor_system_config config_;
  caf::actor_system system_;
  std::vector<caf::actor> actors_;
};

}  // namespace

std::unique_ptr<Workers> make_caf_workers(Loop& loop, unsigned threads) {
  return std::make_unique<CafWorkers>(loop, threads);
}

}  // namespace reckon
