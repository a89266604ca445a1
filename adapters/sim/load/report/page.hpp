#pragma once

#include <optional>
#include <string>

#include "adapters/sim/load/report/result.hpp"
#include "adapters/sim/load/report/result_json.hpp"

namespace reckon::load {

// One HTML document with the figures and the charts. It has no script, and refers to nothing outside itself.
std::string page(const Result& result, const std::optional<Baseline>& baseline = {});

}  // namespace reckon::load
