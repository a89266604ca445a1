// The network between one process and the simulated API server.
#pragma once

#include <map>

#include "adapters/sim/cluster/watch.hpp"
#include "adapters/sim/stage.hpp"
#include "adapters/sim/weather.hpp"

namespace reckon::sim {

// A request that has left reaches the server even if its sender cancels it or dies, so this must last as long as the
// timeline runs.
class Wire final : public Api {
 public:
  using Arrival = std::function<ApiResponse()>;

  Wire(Stage& stage, Weather& weather, ProcessLoop& loop) : stage_(stage), weather_(weather), loop_(loop) {}

  RequestId send(ApiRequest request, Done done) override;
  RequestId stream(ApiRequest request, Chunk chunk, Done done) override;
  void cancel(RequestId request) override { exchanges_.erase(request); }

  void cut_watches(const Weather::Stall& which);     // In the middle of an event, if one is on its way.
  void repeat_watches(const Weather::Stall& which);  // Their last few events come again.

  // Sees each request but a watch as it leaves, and may wrap what happens when it arrives.
  std::function<Arrival(const ApiRequest&, Arrival)> tap;

 private:
  struct Exchange {
    Done done;
    Chunk chunk;
    std::uint64_t resource = 0;
    std::shared_ptr<Watch> watch;  // Once the client has heard that it is open.
    std::deque<std::string> recent;
    std::deque<std::string> repeats;
    bool pump_due = false;
  };

  void befall(RequestId id, const Weather::Mishap& mishap, const Arrival& arrive);
  void answer(RequestId id, ApiResponse response, Duration delay);
  void finish(RequestId id, ApiResponse response);
  Duration stall_for(std::uint64_t resource);
  void on_open(RequestId id, const std::shared_ptr<Watch>& watch, Duration timeout);
  void pump_soon(RequestId id);
  void pump(RequestId id);
  void hand_over(RequestId id, std::string_view text);
  std::vector<RequestId> watches(const Weather::Stall& which) const;
  Exchange* find(RequestId id);

  Stage& stage_;
  Weather& weather_;
  ProcessLoop& loop_;
  std::uint64_t last_id_ = 0;
  std::map<RequestId, Exchange> exchanges_;
};

// Whether it is a write to something other than a Lease or an Event.
bool is_effect(const ApiRequest& request);

}  // namespace reckon::sim
