// A result as JSON, and such JSON as the baseline of a later run. docs/bench-results.md has the fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/sim/load/report/result.hpp"
#include "events/json.hpp"

namespace reckon::load {

// What a comparison needs of an earlier result.
struct Baseline {
  struct Scenario {
    std::string name;
    Json load;
    bool counts = false;
    Figures figures;
  };

  std::string build;
  std::uint64_t cores = 0;
  std::vector<Scenario> scenarios;
};

inline constexpr std::size_t max_baseline_bytes = 64 << 20;

// Throws std::invalid_argument with the cause, such as "it is empty". Members that this build does not know are
// ignored.
Baseline parse_baseline(std::string_view text);

struct Comparison {
  Figures before;                     // Empty if the baseline lacks the scenario.
  std::vector<std::string> warnings;  // Why the comparison may mislead.
};
// Compares the scenario at `index` with the baseline's of the same name: the first with the first, and so on.
Comparison compare(const Result& result, std::size_t index, const Baseline& baseline);

// As a part of the earlier value: 0.1 is a tenth more. Nothing for a change from zero.
std::optional<double> relative_change(double before, double now);

std::string describe(const Shape& shape);  // "workspaces, count 1,500, rate 50/s, seed 1"

Json to_json(const Result& result, const std::optional<Baseline>& baseline = {});

}  // namespace reckon::load
