// A cluster and a controller of Workspaces with known delays, on simulated time.
#pragma once

#include <map>

#include "adapters/sim/load/target.hpp"
#include "tests/support/fake_loop.hpp"

namespace reckon::load {

// The controller takes changes one at a time, in their order. Each is one event, two decisions and three writes.
class StandInTarget final : public Target {
 public:
  static constexpr Duration cpu_per_change = 1ms;
  static constexpr std::uint64_t empty_bytes = 1'000'000;
  static constexpr std::uint64_t bytes_per_workspace = 4096;
  static constexpr std::uint64_t journal_bytes_per_change = 500;

  explicit StandInTarget(FakeLoop& loop) : loop_(loop) {}

  void start(const std::vector<std::string>& kinds, Listener listener, std::function<void()> ready) override;
  void send(Edit edit, std::function<void(const Receipt&)> done) override;
  void sample(std::function<void(const Sample&)> done) override;
  bool owns_operator() const override { return true; }
  void restart(std::function<void()> ready) override { loop_.after(restart_time, std::move(ready)); }
  void stop(std::function<void(const std::string&)> stopped) override;

  std::size_t workspaces() const { return workspaces_.size(); }

  Duration service_time = 10ms;
  Duration restart_time = 700ms;
  std::function<int(const Edit&)> refuses;                  // Gives a code, or zero to accept.
  std::function<Json(const Key&, const Json& child)> slip;  // May spoil the StatefulSet.
  std::vector<std::string> accepted;                        // One line for each edit.
  Listener ears;

 private:
  void apply(const Edit& edit);
  void enqueue(const Key& key);
  void tell(const Key& key, const Json& workspace, const Json& kind, bool removed) const;

  FakeLoop& loop_;
  Json kind_;
  std::map<Key, Json> workspaces_;
  Duration free_at_{};
  std::uint64_t taken_ = 0;
  std::uint64_t done_ = 0;
};

}  // namespace reckon::load
