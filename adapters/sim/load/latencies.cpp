#include "adapters/sim/load/latencies.hpp"

#include <boost/histogram/axis/regular.hpp>
#include <boost/histogram/histogram.hpp>
#include <boost/histogram/storage_adaptor.hpp>

#include <algorithm>
#include <cmath>

namespace reckon::load {
namespace {

namespace histogram = boost::histogram;
using Axis = histogram::axis::regular<double, histogram::axis::transform::log, histogram::axis::null_type,
                                      histogram::axis::option::overflow_t>;

constexpr Duration longest_binned = 24h;
constexpr unsigned bin_count = 5120;  // Each is then 0.49% wider than the one before.

}  // namespace

struct Latencies::Bins {
  histogram::histogram<std::tuple<Axis>, histogram::dense_storage<std::uint64_t>> counts{
      Axis(bin_count, 1, static_cast<double>(longest_binned.count()))};
};

Latencies::Latencies() : bins_(std::make_unique<Bins>()) {}
Latencies::Latencies(Latencies&& other) noexcept = default;
Latencies& Latencies::operator=(Latencies&& other) noexcept = default;
Latencies::~Latencies() = default;

void Latencies::add(Duration wait) {
  bins_->counts(static_cast<double>(std::max(wait, Duration(1)).count()));
  ++count_;
  longest_ = std::max(longest_, wait);
}

std::optional<Duration> Latencies::quantile(double share) const {
  constexpr double rounding = 1e-6;  // 0.07 times 100 is a little more than 7.
  const double rank = std::max(1.0, std::ceil(share * static_cast<double>(count_) - rounding));
  const Axis& axis = bins_->counts.axis();
  std::uint64_t below = 0;
  for (int bin = 0; bin < axis.size() && count_ > 0; ++bin) {
    below += bins_->counts.at(bin);
    if (static_cast<double>(below) >= rank)
      return std::min(longest_, Duration(static_cast<std::int64_t>(axis.value(bin + 1))));
  }
  return longest();
}

std::optional<Duration> Latencies::longest() const { return count_ > 0 ? std::optional(longest_) : std::nullopt; }

}  // namespace reckon::load
