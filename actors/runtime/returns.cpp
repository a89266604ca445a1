#include "actors/runtime/returns.hpp"

namespace reckon {
namespace {

constexpr std::size_t group_size = 16;
constexpr Duration slow_turn = 2ms;

}  // namespace

void Returns::expect() {
  const std::lock_guard lock(mutex_);
  ++expected_;
}

void Returns::push(Turn turn) {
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

void Returns::hand_over() {
  std::unique_lock lock(mutex_);
  std::vector<Turn> turns = std::exchange(turns_, {});
  posted_ = false;
  lock.unlock();
  for (Turn& turn : turns) on_turn_(std::move(turn));
}

}  // namespace reckon
