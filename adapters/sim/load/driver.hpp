// Sends a scenario's edits on time, samples the operator, and waits.
//
// A scenario is straight-line code. Each call here that waits runs the loop until it is done, so none of them may be
// made from a callback. Times are the loop's uptime.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "actors/engine/ports.hpp"
#include "adapters/sim/load/meter.hpp"

namespace reckon::load {

// Thrown by a call that waits, once the run cannot go on.
struct BrokenOff : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Thrown by `settle`. The judge knows which objects are wrong.
struct Unconverged : std::exception {};

// Knows what should become of a load's objects.
class Judge {
 public:
  virtual ~Judge() = default;
  virtual void see(const Sighting& sighting) = 0;
  virtual std::uint64_t unsettled() const = 0;  // Objects that are not in their right state. It must be cheap.
  virtual std::vector<Verdict::Wrong> wrong(std::size_t most) const = 0;
};

// An edit, and the one refusal that does it no harm, such as 404 for a deletion.
struct Errand {
  Edit edit;
  int harmless_code = 0;
};

class Driver {
 public:
  struct Options {
    std::function<void()> run_loop;   // Until `stop_loop`, even one that came first.
    std::function<void()> stop_loop;  // Called on the loop's thread.
    Duration patience = 2min;         // How long `settle` waits without progress.
    std::function<void(std::string_view label, std::uint64_t done, std::uint64_t total)> progress;
  };

  static constexpr Duration sample_interval = 250ms;
  // Longer than the operator gathers counts before it writes them, so that those writes fall to their own scenario.
  static constexpr Duration quiet_time = 2500ms;

  // The loop and the target must not run once this is gone.
  Driver(Loop& loop, Target& target, Options options) : loop_(loop), target_(target), options_(std::move(options)) {}

  Duration now() const { return loop_.uptime(); }
  Instant wall_time() const { return loop_.now(); }
  bool owns_operator() const { return target_.owns_operator(); }
  const Sample& empty_operator() const { return empty_; }  // As it was before the first edit.

  // These wait.
  void start(const std::vector<std::string>& kinds, Judge& judge);
  void sleep_until(Duration time);
  // Until an edit is due, whatever has become of earlier ones, and counts it as sent. If the server is so slow that
  // hundreds of requests are open, it waits longer, and that shows as the driver's lag.
  void pace(Duration due);
  void drain();   // Until every edit has been accepted.
  void settle();  // Until every object is right and the operator is quiet, or until progress ends.
  Sample sample();
  void restart_operator();
  std::string stop_operator();  // Gives its data directory.
  // Hears of all that happens from now on, for as long as it is kept. `expected` is how long that will be, if known.
  std::shared_ptr<Meter> measure(Duration expected = {});

  // Sends each once the one before has been accepted. A passing failure is tried again; a refusal breaks the run off.
  void send(std::vector<Errand> errands, std::function<void()> done = {});
  void answered(Duration due);  // The controller has just made the first write for an edit.
  void progressed() { progressed_at_ = now(); }
  void announce(std::string label, std::uint64_t edits = 0);  // What the progress line says from now on.
  void break_off(const std::string& why);                     // The first reason counts.
  void finish();                                              // Ends the sampling, and sends nothing more.

  Duration busy_until() const { return busy_until_; }  // When the controller was last seen to work.

 private:
  struct Chain;

  void await(const std::function<bool()>& condition);
  void await_call(const std::function<void(std::function<void()>)>& begin);
  void await_ready(const std::function<void(std::function<void()>)>& begin);
  void poke();
  void tick();
  void show_progress() const;
  void take(const Sample& sample);
  void send_next(const std::shared_ptr<Chain>& chain);
  void receive(const std::shared_ptr<Chain>& chain, const Receipt& receipt);
  void tell_meters(const std::function<void(Meter&)>& tell) const;
  std::uint64_t outstanding() const { return open_ + judge_->unsettled(); }

  Loop& loop_;
  Target& target_;
  Options options_;
  Judge* judge_ = nullptr;
  std::vector<std::weak_ptr<Meter>> meters_;
  const std::function<bool()>* awaited_ = nullptr;
  std::string failure_;
  bool finished_ = false;

  std::uint64_t open_ = 0;  // Chains of errands.
  unsigned paced_in_turn_ = 0;
  Sample empty_;
  Sample latest_;
  Duration sampled_at_{};
  Duration busy_until_{};
  Duration progressed_at_{};

  std::string label_;
  std::uint64_t planned_ = 0;
  std::uint64_t paced_ = 0;
  std::uint64_t settling_from_ = 0;  // How much was outstanding when `settle` began; zero outside it.
};

}  // namespace reckon::load
