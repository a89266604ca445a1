#include "adapters/sim/faults.hpp"

#include <fmt/core.h>

namespace reckon::sim {
namespace {

std::string seconds(Duration time) { return fmt::format("{:.3g} s", to_seconds(time)); }

Replica& any_replica(const Installation& site, Random& random) {
  return site.stage.elects && random.one_in(2) ? site.second : site.first;
}

std::string crash(const Installation& site, Random& random, bool loses_journal) {
  Replica& replica = any_replica(site, random);
  if (!replica.is_running()) return {};
  const std::size_t steps = random.below(random.one_in(2) ? 8 : 64);
  const Duration downtime = random.between(10ms, 20s);
  replica.crash_after(steps, loses_journal, downtime);
  return fmt::format("crash within {} steps{}, and start after {}", steps, loses_journal ? ", lose the journal" : "",
                     seconds(downtime));
}

std::string fill_disk(const Installation& site, Random& random) {
  const Duration length = random.between(100ms, 20s);
  any_replica(site, random).fill_disk(length);
  site.weather.lasts_until(site.stage.timeline.elapsed() + length);
  return "fill the disk for " + seconds(length);
}

Weather::Stall some_watches(const Installation& site, Random& random, Duration length = 0s) {
  return {.until = site.stage.timeline.elapsed() + length, .salt = random.next(), .one_in = 1 + random.below(4)};
}

std::string describe(const Weather::Stall& which) {
  return which.one_in == 1 ? "all watches" : fmt::format("one watch in {}", which.one_in);
}

void on_wires(const Installation& site, void (Wire::*upset)(const Weather::Stall&), const Weather::Stall& which) {
  for (Wire* wire : {site.first.wire(), site.second.wire()}) {
    if (wire != nullptr) (wire->*upset)(which);
  }
}

std::string delay_watches(const Installation& site, Random& random, bool expires) {
  const Duration length = random.between(100ms, 25s);
  const Weather::Stall stall = site.weather.stalls.emplace_back(some_watches(site, random, length));
  site.weather.lasts_until(stall.until);
  if (!expires) return fmt::format("delay {} by {}", describe(stall), seconds(length));
  site.stage.timeline.after(length - 1ms, [site, stall] {
    site.stage.server.compact();
    on_wires(site, &Wire::cut_watches, stall);
  });
  return fmt::format("let {} miss {} of events, and expire", describe(stall), seconds(length));
}

Action upset_watches(const Installation& site, void (Wire::*upset)(const Weather::Stall&), std::string_view verb) {
  return {1, [site, upset, verb](Random& random) {
            const Weather::Stall which = some_watches(site, random);
            on_wires(site, upset, which);
            return fmt::format("{} {}", verb, describe(which));
          }};
}

Action mishaps(const Installation& site, std::size_t weight, Fault fault, std::string_view what) {
  return {weight, [site, fault, what](Random& random) {
            const bool freezes = fault == Fault::frozen_leader;
            const std::size_t spares = random.below(6);
            const std::size_t count = freezes || random.one_in(2) ? 1 : 1 + random.below(6);
            const Duration length = freezes ? random.between(10s, 40s) : random.between(5ms, 30s);
            for (std::size_t i = 0; i < count; ++i)
              site.weather.mishaps.push_back({fault, i == 0 ? spares : 0, length});
            return fmt::format("after {} requests, for {}: {}", spares, count,
                               fmt::format(fmt::runtime(what), seconds(length)));
          }};
}

std::string jump_clock(const Installation& site, Random& random) {
  const Duration size = random.between(1s, 4h);
  const Duration jump = random.one_in(2) ? size : -size;
  any_replica(site, random).move_clock(jump);
  site.stage.faults.count(Fault::clock_jump);
  return "move the clock by " + seconds(jump);
}

// As in a rolling update with no election.
std::string start_second_leader(const Installation& site, Random& random) {
  if (site.second.is_running() || site.stage.elects) return {};
  const Duration length = random.between(1s, 30s);
  site.second.start();
  site.stage.faults.count(Fault::second_leader);
  site.weather.lasts_until(site.stage.timeline.elapsed() + length);
  site.stage.timeline.after(length, [site] { site.second.stop(); });
  return "run a second leader for " + seconds(length);
}

}  // namespace

std::vector<Action> fault_actions(const Installation& site) {
  return {{3, [site](Random& random) { return crash(site, random, false); }},
          {1, [site](Random& random) { return crash(site, random, true); }},
          {1, [site](Random& random) { return fill_disk(site, random); }},
          {2, [site](Random& random) { return delay_watches(site, random, false); }},
          {1, [site](Random& random) { return delay_watches(site, random, true); }},
          upset_watches(site, &Wire::cut_watches, "cut"),
          upset_watches(site, &Wire::repeat_watches, "repeat the last events of"),
          mishaps(site, 2, Fault::lost_answer, "apply the write, and time out after {}"),
          mishaps(site, 2, Fault::late_write, "time out, and apply the write after {}"),
          mishaps(site, site.stage.elects ? 4 : 0, Fault::frozen_leader, "freeze the leader for {}"),
          mishaps(site, 1, Fault::conflict, "answer 409"),
          mishaps(site, 1, Fault::throttling, "answer 429"),
          mishaps(site, 1, Fault::server_error, "answer 500"),
          {1, [site](Random& random) { return jump_clock(site, random); }},
          {1, [site](Random& random) { return start_second_leader(site, random); }}};
}

}  // namespace reckon::sim
