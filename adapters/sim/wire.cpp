#include "adapters/sim/wire.hpp"

#include "adapters/sim/cluster/rest.hpp"

namespace reckon::sim {
namespace {

constexpr std::size_t most_repeated = 4;

std::uint64_t resource_of(const ApiRequest& request) {
  return Json(std::string_view(request.path).substr(0, request.path.find('?'))).hash();
}

bool is_list(const ApiRequest& request) { return request.path.find("?limit=") != std::string::npos; }

ApiResponse no_answer() { return {.error = "the connection was reset"}; }

}  // namespace

bool is_effect(const ApiRequest& request) {
  return request.method != "GET" && !request.path.starts_with("/apis/coordination.k8s.io/") &&
         !request.path.starts_with("/apis/events.k8s.io/");
}

Wire::Exchange* Wire::find(RequestId id) {
  const auto found = exchanges_.find(id);
  return found == exchanges_.end() ? nullptr : &found->second;
}

RequestId Wire::send(ApiRequest request, Done done) {
  const RequestId id{++last_id_};
  exchanges_.emplace(id, Exchange{.done = std::move(done)});
  const auto sent = std::make_shared<const ApiRequest>(std::move(request));
  Arrival arrive = [this, sent] { return serve(stage_.server, *sent, operator_manager); };
  if (tap) arrive = tap(*sent, std::move(arrive));
  if (const auto mishap = weather_.mishap_for(is_effect(*sent))) {
    befall(id, *mishap, arrive);
    return id;
  }
  stage_.timeline.after(stage_.latency(), [this, id, sent, arrive = std::move(arrive)] {
    ApiResponse response = arrive();
    answer(id, std::move(response), is_list(*sent) ? stall_for(resource_of(*sent)) : 0s);
  });
  return id;
}

void Wire::befall(RequestId id, const Weather::Mishap& mishap, const Arrival& arrive) {
  stage_.faults.count(mishap.fault);
  weather_.lasts_until(stage_.timeline.elapsed() + mishap.length);
  switch (mishap.fault) {
    case Fault::lost_answer:
      stage_.timeline.after(stage_.latency(), arrive);
      return answer(id, no_answer(), mishap.length);
    case Fault::late_write:
      stage_.timeline.after(mishap.length, arrive);
      return answer(id, no_answer(), 0s);
    case Fault::frozen_leader:  // Just after it has checked that it leads.
      loop_.freeze(mishap.length);
      return stage_.timeline.after(mishap.length, [this, id, arrive] { answer(id, arrive(), 0s); });
    case Fault::conflict:
      return answer(id, refusal(409, "Conflict", "the object is being changed by somebody else"), 0s);
    case Fault::throttling: {
      ApiResponse response = refusal(429, "TooManyRequests", "too many requests");
      response.retry_after = 1s;
      return answer(id, std::move(response), 0s);
    }
    default:  // A 500 does not say whether the write was stored.
      if (stage_.random.one_in(2)) stage_.timeline.after(stage_.latency(), arrive);
      return answer(id, refusal(500, "InternalError", "the storage timed out"), 0s);
  }
}

void Wire::answer(RequestId id, ApiResponse response, Duration delay) {
  loop_.after(delay + stage_.latency(),
              [this, id, response = std::move(response)]() mutable { finish(id, std::move(response)); });
}

void Wire::finish(RequestId id, ApiResponse response) {
  if (auto exchange = exchanges_.extract(id)) exchange.mapped().done(std::move(response));
}

Duration Wire::stall_for(std::uint64_t resource) {
  const Duration left = weather_.stalled_until(resource) - stage_.timeline.elapsed();
  if (left <= 0s) return 0s;
  stage_.faults.count(Fault::delayed_watch);
  return left;
}

RequestId Wire::stream(ApiRequest request, Chunk chunk, Done done) {
  const RequestId id{++last_id_};
  exchanges_.emplace(id,
                     Exchange{.done = std::move(done), .chunk = std::move(chunk), .resource = resource_of(request)});
  stage_.timeline.after(stage_.latency(), [this, id, request = std::move(request)] {
    OpenedWatch opened = open_watch(stage_.server, request);
    if (!opened.watch) return answer(id, std::move(opened.response), 0s);
    loop_.after(stage_.latency(), [this, id, opened] { on_open(id, opened.watch, opened.timeout); });
  });
  return id;
}

void Wire::on_open(RequestId id, const std::shared_ptr<Watch>& watch, Duration timeout) {
  Exchange* exchange = find(id);
  if (exchange == nullptr) return;
  exchange->watch = watch;
  watch->on_ready = [this, id] { pump_soon(id); };
  if (watch->ready()) pump_soon(id);
  loop_.after(timeout, [this, id] {
    const Exchange* ending = find(id);
    if (ending != nullptr && !ending->watch->ready()) {
      ending->watch->bookmark();
      hand_over(id, ending->watch->next().value_or(""));
    }
    finish(id, {.code = 200});
  });
  hand_over(id, {});
}

void Wire::pump_soon(RequestId id) {
  Exchange* exchange = find(id);
  if (exchange == nullptr || std::exchange(exchange->pump_due, true)) return;
  loop_.after(stall_for(exchange->resource) + stage_.latency(), [this, id] { pump(id); });
}

void Wire::pump(RequestId id) {
  Exchange* exchange = find(id);
  if (exchange == nullptr) return;
  exchange->pump_due = false;
  std::string text;
  if (!exchange->repeats.empty()) {
    text = std::move(exchange->repeats.front());
    exchange->repeats.pop_front();
  } else {
    do {
      std::optional<std::string> line = exchange->watch->next();
      if (!line) break;
      text += *line;
      exchange->recent.push_back(std::move(*line));
      if (exchange->recent.size() > most_repeated) exchange->recent.pop_front();
    } while (!stage_.random.one_in(3));
  }
  if (exchange->watch->ended()) {
    stage_.faults.count(Fault::expired_watch);
    answer(id, {.code = 200}, 0s);
  } else if (exchange->watch->ready() || !exchange->repeats.empty()) {
    pump_soon(id);
  }
  const std::size_t split = stage_.random.one_in(4) ? stage_.random.below(text.size() + 1) : 0;
  if (split > 0) hand_over(id, std::string_view(text).substr(0, split));
  hand_over(id, std::string_view(text).substr(split));
}

void Wire::hand_over(RequestId id, std::string_view text) {
  // A copy, since the callback may cancel its own request.
  if (const Exchange* exchange = find(id)) Chunk(exchange->chunk)(text);
}

std::vector<RequestId> Wire::watches(const Weather::Stall& which) const {
  std::vector<RequestId> found;
  for (const auto& [id, exchange] : exchanges_) {
    if (exchange.watch && which.hits(exchange.resource)) found.push_back(id);
  }
  return found;
}

void Wire::cut_watches(const Weather::Stall& which) {
  for (const RequestId id : watches(which)) {
    stage_.faults.count(Fault::cut_watch);
    loop_.post([this, id] {
      const Exchange* exchange = find(id);
      const std::string line = exchange != nullptr ? exchange->watch->next().value_or("") : "";
      if (!line.empty()) hand_over(id, std::string_view(line).substr(0, line.size() / 2));
      finish(id, {.code = 200, .error = "the connection was reset"});
    });
  }
}

void Wire::repeat_watches(const Weather::Stall& which) {
  for (const RequestId id : watches(which)) {
    Exchange& exchange = exchanges_.at(id);
    if (exchange.recent.empty()) continue;
    stage_.faults.count(Fault::repeated_watch);
    const auto skipped = static_cast<std::ptrdiff_t>(stage_.random.below(exchange.recent.size()));
    exchange.repeats.assign(exchange.recent.begin() + skipped, exchange.recent.end());
    pump_soon(id);
  }
}

}  // namespace reckon::sim
