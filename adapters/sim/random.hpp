#pragma once

#include <cstdint>
#include <initializer_list>

#include "events/time.hpp"

namespace reckon::sim {

// SplitMix64. The standard library's distributions differ between platforms, and a seed must mean the same on all.
// For the same reason, draw once in an expression: C++ leaves the order of arguments open.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31U);
  }
  std::size_t below(std::size_t limit) { return next() % limit; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }

  // As likely in each power of two, so that milliseconds and seconds both come up.
  Duration between(Duration least, Duration most) {
    std::size_t doublings = 0;
    while (least * (std::int64_t{2} << doublings) < most) ++doublings;
    const Duration low = least * (std::int64_t{1} << below(doublings + 1));
    return std::min(most, low + Duration(below(static_cast<std::size_t>(low.count()))));
  }

  template <class List>
  auto pick(const List& list) {
    return *(list.begin() + static_cast<std::ptrdiff_t>(below(list.size())));
  }
  const char* pick(std::initializer_list<const char*> list) { return *(list.begin() + below(list.size())); }

 private:
  std::uint64_t state_;
};

}  // namespace reckon::sim
