#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "actors/engine/ports.hpp"
#include "actors/engine/workers.hpp"

namespace reckon {

// Carries turns from any thread to the loop's. Waking it costs more than a decision, so turns travel in groups.
class Returns : public std::enable_shared_from_this<Returns> {
 public:
  explicit Returns(Loop& loop) : loop_(loop) {}

  void connect(std::function<void(Turn)> on_turn) { on_turn_ = std::move(on_turn); }
  void expect();  // Once before each `push`.
  void push(Turn turn);

 private:
  void hand_over();

  Loop& loop_;
  std::function<void(Turn)> on_turn_;
  std::mutex mutex_;
  std::vector<Turn> turns_;
  std::size_t expected_ = 0;
  bool posted_ = false;
};

}  // namespace reckon
