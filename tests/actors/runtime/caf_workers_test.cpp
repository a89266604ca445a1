#include "actors/runtime/caf_workers.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "actors/common/plan.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_loop.hpp"

namespace reckon {
namespace {

// Takes tasks from other threads.
class ThreadedLoop final : public FakeLoop {
 public:
  void post(std::function<void()> task) override {
    const std::lock_guard lock(mutex_);
    posted_.push_back(std::move(task));
    arrived_.notify_one();
  }

  void run_one() {
    std::unique_lock lock(mutex_);
    REQUIRE(arrived_.wait_for(lock, 2min, [&] { return !posted_.empty(); }));
    const auto task = std::move(posted_.front());
    posted_.pop_front();
    lock.unlock();
    task();
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::function<void()>> posted_;
};

const ActorKind counter{.name = "Counter", .on_demand = true, .decide = [](const View& view, Plan& plan) {
                          plan.remember("count", plan.recall("count").integer() + 1);
                          if (view.key.name() == "odd") throw std::runtime_error("odd");
                        }};

const std::thread::id loop_thread = std::this_thread::get_id();

const ActorKind sluggard{.name = "Sluggard", .on_demand = true, .decide = [](const View& /*view*/, Plan& plan) {
                           std::this_thread::sleep_for(30ms);
                           plan.because(std::this_thread::get_id() == loop_thread ? "loop" : "pool");
                         }};

struct Pool {
  Pool() {
    workers->connect([this](Turn turn) { turns.push_back(std::move(turn)); });
  }

  void spawn(std::uint32_t id, std::int64_t count) const {
    workers->spawn(ActorId{id}, Mind(ActorId{id}, counter, Json().with_path("own.count", count)));
  }
  std::vector<Turn> await(std::size_t count) {
    while (turns.size() < count) loop.run_one();
    return std::exchange(turns, {});
  }

  ThreadedLoop loop;
  std::vector<Turn> turns;
  std::unique_ptr<Workers> workers = make_caf_workers(loop, 2);
};

TEST_CASE_METHOD(Pool, "each actor keeps its own memo, and every turn comes back through the loop") {
  constexpr std::uint32_t actors = 50;
  for (std::uint32_t id = 0; id < actors; ++id) spawn(id, id);
  for (std::int64_t round = 1; round <= 3; ++round) {
    for (std::uint32_t id = 0; id < actors; ++id)
      workers->deliver(ActorId{id}, {.key = Key(id == 7 ? "Counter/odd" : "Counter/a")});
    CHECK(turns.empty());
    for (const Turn& turn : await(actors))
      CHECK(turn.decision.memo.get("own.count") == static_cast<std::int64_t>(turn.actor) + round);
  }
}

TEST_CASE_METHOD(Pool, "a slow actor holds the loop up once, and neither it nor those behind it again") {
  for (const ActorId id : {ActorId{0}, ActorId{1}}) {
    workers->spawn(id, Mind(id, sluggard, {}));
    workers->deliver(id, {});
  }
  for (const Turn& turn : await(2)) {
    if (turn.actor == ActorId{1}) CHECK(turn.decision.reason == "pool");
  }
  workers->deliver(ActorId{0}, {});
  CHECK(await(1).at(0).decision.reason == "pool");
}

TEST_CASE_METHOD(Pool, "a number that is used again starts afresh") {
  spawn(0, 100);
  workers->retire(ActorId{0});
  spawn(0, 0);
  workers->deliver(ActorId{0}, {});
  CHECK(await(1).at(0).decision.memo.get("own.count") == 1);
}

TEST_CASE_METHOD(Pool, "no turn comes back once the workers are gone") {
  spawn(0, 0);
  spawn(1, 0);
  workers->deliver(ActorId{0}, {});
  workers.reset();
  loop.run_one();
  CHECK(turns.empty());
}

}  // namespace
}  // namespace reckon
