// What each figure is called and how it reads. The table, the JSON, the baseline and the page share these.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "adapters/sim/load/report/result.hpp"

namespace reckon::load {

enum class Unit : std::uint8_t { number, per_second, seconds, bytes, times };
enum class Better : std::uint8_t { neither, lower, higher };

struct Description {
  Figure figure;
  std::string_view name;  // In JSON. It never changes within one version of the format.
  std::string_view group;
  std::string_view label;
  Unit unit;
  Better better;
};

std::span<const Description> all_figures();  // In the order of `Figure`.

// About three significant digits, and whole numbers in full: "1.25 ms", "48.2 MiB", "150,000" or "950/s".
std::string format_quantity(double value, Unit unit);

// The multiple of a unit in which a value reads best.
struct Multiple {
  double size = 1;
  std::string_view symbol;
};
Multiple multiple_for(double value, Unit unit);

}  // namespace reckon::load
