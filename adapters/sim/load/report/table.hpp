// A scenario's result in words, which the terminal and the page each lay out. Nothing here is escaped.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/sim/load/report/result.hpp"
#include "adapters/sim/load/report/result_json.hpp"

namespace reckon::load {

enum class Tone : std::uint8_t { plain, good, bad };

struct Row {
  std::string_view group;
  std::string label;
  std::string value;
  std::string before;  // The baseline's value, if it has one.
  std::string remark;  // "-12% better", or what came of a step of saturate.
  Tone tone = Tone::plain;
};

struct Table {
  std::string name;
  std::string load;
  bool compared = false;  // Whether any row has a baseline's value.
  std::vector<Row> rows;
  std::vector<std::string> faults;    // Why the scenario does not count.
  std::vector<std::string> warnings;  // About the baseline.
  std::vector<std::string> notes;
};

// One for each scenario.
std::vector<Table> tabulate(const Result& result, const std::optional<Baseline>& baseline);

std::string conclusion(const Result& result);  // A sentence on whether the run counts.

}  // namespace reckon::load
