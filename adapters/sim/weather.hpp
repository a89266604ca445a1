// What is about to go wrong between the operator and the API server.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include "adapters/sim/fault.hpp"
#include "events/json.hpp"
#include "events/time.hpp"

namespace reckon::sim {

struct Weather {
  // Befalls one request.
  struct Mishap {
    Fault fault{};
    std::size_t spares = 0;  // How many that it could befall go through first.
    Duration length{};       // Of a delay.
  };
  // Holds back the events and lists of some resources.
  struct Stall {
    Duration until{};
    std::uint64_t salt = 0;
    std::size_t one_in = 1;

    bool hits(std::uint64_t resource) const { return Json(resource ^ salt).hash() % one_in == 0; }
  };

  std::optional<Mishap> mishap_for(bool is_write) {
    if (mishaps.empty()) return std::nullopt;
    const Fault fault = mishaps.front().fault;
    if (!is_write && fault != Fault::throttling && fault != Fault::server_error) return std::nullopt;
    if (mishaps.front().spares-- > 0) return std::nullopt;
    const Mishap mishap = mishaps.front();
    mishaps.pop_front();
    return mishap;
  }

  Duration stalled_until(std::uint64_t resource) const {
    Duration until{};
    for (const Stall& stall : stalls) until = stall.hits(resource) ? std::max(until, stall.until) : until;
    return until;
  }

  void lasts_until(Duration end) { clears_at = std::max(clears_at, end); }

  std::deque<Mishap> mishaps;
  std::vector<Stall> stalls;
  Duration clears_at{};  // When all that has begun will be over.
};

}  // namespace reckon::sim
