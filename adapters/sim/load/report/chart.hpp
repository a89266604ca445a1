// A scenario's series as SVG line charts, for light and dark surroundings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "adapters/sim/load/report/result.hpp"

namespace reckon::load {

// Text for an element or a quoted attribute, in HTML and XML alike. What XML forbids becomes U+FFFD.
std::string markup_text(std::string_view text);

// A file of this folder: "chart.css" has the colours and what the charts need, and "page.css" the rest.
std::string_view style_sheet(std::string_view name);

// An <svg> element for each of throughput, latency, memory and the journal that has any value. A long series is
// thinned, so each has a bounded size.
std::vector<std::string> charts(const std::vector<Point>& series);

// A whole SVG file, with the charts of each scenario under its name.
std::string plot(const Result& result);

}  // namespace reckon::load
