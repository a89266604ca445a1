#include "actors/runtime/caf_workers.hpp"

#include <caf/actor_cast.hpp>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/execution_unit.hpp>
#include <caf/mailbox_element.hpp>
#include <caf/make_actor.hpp>
#include <caf/monitorable_actor.hpp>
#include <caf/resumable.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>

#include <atomic>
#include <cassert>

#include "actors/runtime/returns.hpp"

// Views never leave the process, so they need no serialiser.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(reckon::View)

namespace reckon {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration longest_on_loop = 20ms;
constexpr std::size_t group_worth_sharing = 12;

// An actor has one view to decide on at a time, and one behaviour. CAF's event-based actor, with its queues, streams
// and handlers, takes 1.2 KB; this takes a quarter of that.
class ObjectActor final : public caf::monitorable_actor, public caf::resumable {
 public:
  ObjectActor(caf::actor_config& config, Mind mind, Returns* returns)
      : caf::monitorable_actor(config), mind_(std::move(mind)), returns_(returns) {}
  ~ObjectActor() override { (void)has_decided_.load(std::memory_order_acquire); }

  void enqueue(caf::mailbox_element_ptr view, caf::execution_unit* unit) override {
    assert(!mailbox_);
    mailbox_ = std::move(view);
    intrusive_ptr_add_ref_impl();  // Whoever runs it lets go.
    unit != nullptr && !was_slow_ ? unit->exec_later(this) : home_system().scheduler().enqueue(this);
  }

  resume_result resume(caf::execution_unit* /*unit*/, std::size_t /*max_throughput*/) override {
    const auto began = Clock::now();
    Turn turn = mind_.decide(std::move(mailbox_->content().get_mutable_as<View>(0)));
    mailbox_.reset();
    turn.took = std::chrono::duration_cast<Duration>(Clock::now() - began);
    was_slow_ = turn.took > longest_on_loop;
    returns_->push(std::move(turn));
    has_decided_.store(true, std::memory_order_release);
    return awaiting_message;
  }

  void intrusive_ptr_add_ref_impl() override { caf::intrusive_ptr_add_ref(ctrl()); }
  void intrusive_ptr_release_impl() override { caf::intrusive_ptr_release(ctrl()); }

 private:
  Mind mind_;
  Returns* returns_;
  caf::mailbox_element_ptr mailbox_;
  bool was_slow_ = false;
  // CAF's reference count orders the last turn before the destructor. This repeats that where ThreadSanitizer sees it.
  std::atomic<bool> has_decided_ = false;
};

// The loop's thread, as a place where CAF's actors run.
class LoopUnit final : public caf::execution_unit, public std::enable_shared_from_this<LoopUnit> {
 public:
  LoopUnit(caf::actor_system& system, Loop& loop, bool shares)
      : caf::execution_unit(&system), loop_(loop), shares_(shares) {}

  void exec_later(caf::resumable* actor) override {
    waiting_.emplace_back(actor, false);
    if (waiting_.size() > 1) return;
    loop_.post([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->run();
    });
  }

 private:
  void run() {
    const auto deadline = Clock::now() + longest_on_loop;
    const bool shared = shares_ && waiting_.size() >= group_worth_sharing;
    for (caf::intrusive_ptr<caf::resumable>& actor : std::exchange(waiting_, {})) {
      if (shared || Clock::now() > deadline) {
        system().scheduler().enqueue(actor.release());
      } else {
        actor->resume(this, 1);
      }
    }
  }

  Loop& loop_;
  bool shares_;
  std::vector<caf::intrusive_ptr<caf::resumable>> waiting_;
};

class CafWorkers final : public Workers {
 public:
  CafWorkers(Loop& loop, unsigned threads)
      : returns_(std::make_shared<Returns>(loop)),
        system_(configure(threads)),
        unit_(std::make_shared<LoopUnit>(system_, loop, threads > 1)) {}

  void connect(std::function<void(Turn)> on_turn) override { returns_->connect(std::move(on_turn)); }

  void spawn(ActorId actor, Mind mind) override {
    const auto index = static_cast<std::size_t>(actor);
    if (index >= actors_.size()) actors_.resize(index + 1);
    caf::actor_config config;
    actors_[index] = caf::make_actor<ObjectActor, caf::strong_actor_ptr>(
        system_.next_actor_id(), system_.node(), &system_, config, std::move(mind), returns_.get());
  }

  void deliver(ActorId actor, View view) override {
    returns_->expect();
    actors_[static_cast<std::size_t>(actor)]->enqueue(
        caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, std::move(view)), unit_.get());
  }

  // CAF ends an actor that nobody can reach.
  void retire(ActorId actor) override { actors_[static_cast<std::size_t>(actor)].reset(); }

 private:
  caf::actor_system_config& configure(unsigned threads) {
    // The default scheduler's idle workers poll, which costs ten times the CPU of the decisions themselves.
    config_.set("scheduler.policy", caf::atom("sharing"));
    config_.set("scheduler.max-threads", threads);
    return config_;
  }

  // In the order of destruction, from the bottom: the actors go, the system waits for its threads, and then the rest.
  std::shared_ptr<Returns> returns_;
  caf::actor_system_config config_;
  caf::actor_system system_;
  std::shared_ptr<LoopUnit> unit_;
  std::vector<caf::strong_actor_ptr> actors_;
};

}  // namespace

std::unique_ptr<Workers> make_caf_workers(Loop& loop, unsigned threads) {
  return std::make_unique<CafWorkers>(loop, threads);
}

}  // namespace reckon
