#include "adapters/sim/load/meter.hpp"

#include <algorithm>

namespace reckon::load {
namespace {

using Amount = std::optional<double>;

Amount amount(const std::optional<std::uint64_t>& count) {
  return count ? Amount(static_cast<double>(*count)) : std::nullopt;
}

Amount amount(const std::optional<Duration>& time) { return time ? Amount(to_seconds(*time)) : std::nullopt; }

// Nothing if it fell, as a journal does when it is compacted.
template <class Value>
Amount growth(const std::optional<Value>& from, const std::optional<Value>& to) {
  return from && to && *to >= *from ? amount(std::optional(*to - *from)) : std::nullopt;
}

Amount per(const Amount& total, double units) { return total && units > 0 ? Amount(*total / units) : std::nullopt; }

void set_latencies(Figures& figures, const Latencies& latencies) {
  if (latencies.count() == 0) return;
  figures.set(Figure::latency_p50, latencies.quantile(0.5));
  figures.set(Figure::latency_p99, latencies.quantile(0.99));
  figures.set(Figure::latency_p999, latencies.quantile(0.999));
  figures.set(Figure::latency_max, latencies.longest());
  figures.set(Figure::latency_count, static_cast<double>(latencies.count()));
}

}  // namespace

Meter::Meter(Duration now, const Sample& first, Duration interval)
    : began_(now), interval_(interval), first_(first), last_(first), point_{.began = now, .first = first} {}

void Meter::sent(Duration lag) {
  ++edits_;
  ++point_.edits;
  longest_lag_ = std::max(longest_lag_, lag);
}

void Meter::answered(Duration latency) {
  latencies_.add(latency);
  point_.latencies.add(latency);
}

void Meter::sampled(Duration now, const Sample& sample) {
  last_ = sample;
  peak_bytes_ = std::max({peak_bytes_, sample.peak_bytes, sample.resident_bytes});
  if (now - point_.began >= interval_) add_point(now);
}

void Meter::add_point(Duration now) {
  const double seconds = to_seconds(now - point_.began);
  series_.push_back({.seconds = to_seconds(now - began_),
                     .edits_per_second = per(static_cast<double>(point_.edits), seconds),
                     .events_per_second = per(growth(point_.first.events, last_.events), seconds),
                     .decisions_per_second = per(growth(point_.first.decisions, last_.decisions), seconds),
                     .writes_per_second = per(growth(point_.first.writes, last_.writes), seconds),
                     .latency_p50_seconds = amount(point_.latencies.quantile(0.5)),
                     .latency_p99_seconds = amount(point_.latencies.quantile(0.99)),
                     .resident_bytes = amount(last_.resident_bytes),
                     .journal_bytes = amount(last_.journal_bytes)});
  point_ = {.began = now, .first = last_};
}

Figures Meter::figures(Duration busy_until, std::uint64_t objects, const Sample& empty) const {
  const double seconds = to_seconds(busy_until - began_);
  const auto population = static_cast<double>(objects);
  const Amount events = growth(first_.events, last_.events);
  const Amount decisions = growth(first_.decisions, last_.decisions);
  const Amount cpu = growth(first_.cpu, last_.cpu);
  const Amount writes = growth(first_.writes, last_.writes);

  Figures figures;
  figures.set(Figure::objects, population);
  if (edits_ > 0) {
    figures.set(Figure::edits, static_cast<double>(edits_));
    figures.set(Figure::driver_lag, longest_lag_);
  }
  figures.set(Figure::events, events);
  figures.set(Figure::events_per_second, per(events, seconds));
  figures.set(Figure::decisions, decisions);
  figures.set(Figure::decisions_per_second, per(decisions, seconds));
  set_latencies(figures, latencies_);
  figures.set(Figure::cpu, cpu);
  figures.set(Figure::cpu_per_event, per(cpu, events.value_or(0)));
  figures.set(Figure::cpu_per_object, per(cpu, population));
  figures.set(Figure::memory_empty, amount(empty.resident_bytes));
  figures.set(Figure::memory_peak, amount(peak_bytes_));
  figures.set(Figure::memory_per_object, per(growth(empty.resident_bytes, last_.resident_bytes), population));
  figures.set(Figure::writes, writes);
  figures.set(Figure::writes_per_object, per(writes, population));
  figures.set(Figure::refused_writes, growth(first_.refused_writes, last_.refused_writes));
  figures.set(Figure::journal_bytes, amount(last_.journal_bytes));
  figures.set(Figure::journal_bytes_per_object, per(growth(first_.journal_bytes, last_.journal_bytes), population));
  return figures;
}

}  // namespace reckon::load
