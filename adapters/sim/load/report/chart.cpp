#include "adapters/sim/load/report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "actors/common/template/escape.hpp"
#include "adapters/sim/load/report/figures.hpp"
#include "adapters/sim/load/report/result_json.hpp"
#include "adapters/sim/load/report/series.hpp"
#include "embedded/report_style.hpp"

namespace reckon::load {
namespace {

constexpr std::size_t max_points = 170;  // One for every two units of the plotted width.

// Narrow enough for its text to be read at a phone's width.
constexpr int width = 400, height = 250;
constexpr double left = 56, right = 386, top = 52, bottom = 210;

struct Heading {
  Panel panel;
  std::string_view title;
  Unit unit;
};

constexpr auto headings = std::to_array<Heading>({{Panel::throughput, "Throughput", Unit::per_second},
                                                  {Panel::latency, "Event-to-write latency", Unit::seconds},
                                                  {Panel::memory, "Memory", Unit::bytes},
                                                  {Panel::journal, "Journal", Unit::bytes}});

// From zero to `end`, in multiples of a unit, with a tick at each `step`.
struct Axis {
  Multiple multiple;
  double step = 1;
  double end = 1;

  double part(double value) const { return std::clamp(value / multiple.size / end, 0.0, 1.0); }
  int last_tick() const { return static_cast<int>(end / step + 1e-6); }
  double tick(int index) const { return index * step * multiple.size; }
  std::string label(int index) const { return format_quantity(index * step, Unit::number); }
};

// With at most five steps, each of 1, 2 or 5 times a power of ten.
Axis axis_to(double largest, Multiple multiple) {
  const double end = largest > 0 ? largest / multiple.size : 1;
  const double power = std::pow(10, std::floor(std::log10(end / 5)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power * 5 >= end) return {multiple, factor * power, end};
  }
  return {multiple, 10 * power, end};
}

Axis value_axis(double largest, Unit unit) {
  Axis axis = axis_to(largest, unit == Unit::per_second ? Multiple{1, "a second"} : multiple_for(largest, unit));
  axis.end = std::ceil(axis.end / axis.step) * axis.step;
  return axis;
}

Axis time_axis(double seconds) {
  if (seconds >= 5 * 3600) return axis_to(seconds, {3600, "hours"});
  return axis_to(seconds, seconds >= 5 * 60 ? Multiple{60, "minutes"} : Multiple{1, "seconds"});
}

struct Frame {
  Axis time, value;

  double x(double seconds) const { return left + time.part(seconds) * (right - left); }
  double y(double amount) const { return bottom - value.part(amount) * (bottom - top); }
};

std::string draw_axes(const Frame& frame) {
  std::string svg;
  for (int index = 0; index <= frame.value.last_tick(); ++index) {
    const double y = frame.y(frame.value.tick(index));
    svg += fmt::format(R"(<path class="{}" d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}" text-anchor="end">{}</text>)",
                       index == 0 ? "axis" : "grid", left, y, right, left - 6, y + 4, frame.value.label(index));
  }
  for (int index = 0; index <= frame.time.last_tick(); ++index) {
    svg += fmt::format(
        R"(<path class="axis" d="M{0:.1f} {1}v4"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
        frame.x(frame.time.tick(index)), bottom, bottom + 18, frame.time.label(index));
  }
  return svg + fmt::format(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", (left + right) / 2, height - 5,
                           frame.time.multiple.symbol);
}

// The line breaks where there is no value. A value between two breaks is a dot.
std::string draw_line(const Frame& frame, const std::vector<Point>& series, const Track& track, std::size_t colour) {
  std::string path, dots;
  const auto has_value = [&](std::size_t index) { return index < series.size() && series[index].*track.value; };
  for (std::size_t index = 0; index < series.size(); ++index) {
    if (!has_value(index)) continue;
    const std::string place =
        fmt::format("{:.1f} {:.1f}", frame.x(series[index].seconds), frame.y(*(series[index].*track.value)));
    const bool joined = index > 0 && has_value(index - 1);
    if (joined || has_value(index + 1)) {
      path += (joined ? "L" : "M") + place;
    } else {
      dots += "M" + place + "h0";
    }
  }
  const auto element = [&](std::string_view kind, const std::string& steps) {
    return steps.empty() ? "" : fmt::format(R"(<path class="{} colour{}" d="{}"/>)", kind, colour, steps);
  };
  return element("line", path) + element("line dot", dots);
}

std::optional<double> peak_of(const std::vector<Point>& series, const Track& track) {
  std::optional<double> peak;
  for (const Point& point : series) peak = std::max(peak, point.*track.value);
  return peak;
}

// Empty if none of the panel's tracks has a value. `place` holds further attributes.
std::string draw_chart(const Heading& heading, const std::vector<Point>& series, std::string_view place) {
  std::optional<double> peak;
  for (const Track& track : tracks) {
    if (track.panel == heading.panel) peak = std::max(peak, peak_of(series, track));
  }
  if (!peak) return {};

  const Frame frame{time_axis(series.back().seconds), value_axis(*peak, heading.unit)};
  std::string body = draw_axes(frame);
  std::size_t colour = 0;
  double legend = left;
  for (const Track& track : tracks) {
    if (track.panel != heading.panel) continue;
    ++colour;
    if (!peak_of(series, track)) continue;
    body += draw_line(frame, series, track, colour);
    body += fmt::format(R"(<path class="line colour{}" d="M{} 34h16"/><text x="{}" y="38">{}</text>)", colour, legend,
                        legend + 21, track.label);
    legend += 36 + 6.5 * static_cast<double>(track.label.size());
  }
  return fmt::format(R"(<svg class="chart" {0}viewBox="0 0 {1} {2}" role="img" aria-label="{3} over time, up to {4}">)"
                     R"(<text x="{5}" y="18"><tspan class="title">{3}</tspan> ({6})</text>{7}</svg>)",
                     place, width, height, heading.title, format_quantity(*peak, heading.unit), left,
                     frame.value.multiple.symbol, body);
}

}  // namespace

std::string markup_text(std::string_view text) {
  // A round trip through JSON mends what is not UTF-8.
  std::string clean;
  const Json valid = parse_json(Json(text).dump());
  for (const char byte : valid.str()) {
    const bool control = static_cast<unsigned char>(byte) < ' ' && byte != '\n' && byte != '\t';
    control ? clean.append("\uFFFD") : clean.append(1, byte);
    if (clean.ends_with("\xEF\xBF\xBE") || clean.ends_with("\xEF\xBF\xBF")) clean.back() = '\xBD';
  }
  return tmpl::escape_html(clean);
}

std::string_view style_sheet(std::string_view name) {
  for (const auto& [path, text] : embedded::report_style()) {
    if (path == name) return text;
  }
  return {};
}

std::vector<std::string> charts(const std::vector<Point>& series) {
  const std::vector<Point> points = thinned(series, max_points);
  std::vector<std::string> drawn;
  for (const Heading& heading : headings) {
    if (std::string chart = draw_chart(heading, points, ""); !chart.empty()) drawn.push_back(std::move(chart));
  }
  return drawn;
}

std::string plot(const Result& result) {
  constexpr int margin = 12, caption = 36;
  std::string body;
  int y = margin;
  for (const ScenarioResult& scenario : result.scenarios) {
    body += fmt::format(R"(<text x="{}" y="{}"><tspan class="title">{}</tspan> {}</text>)", 2 * margin, y + 18,
                        markup_text(scenario.name), markup_text(describe(scenario.shape)));
    y += caption;
    const std::vector<Point> points = thinned(scenario.series, max_points);
    int count = 0;
    for (const Heading& heading : headings) {
      const std::string place = fmt::format(R"(x="{}" y="{}" width="{}" height="{}" )", margin + count % 2 * width,
                                            y + count / 2 * (height + margin), width, height);
      const std::string chart = draw_chart(heading, points, place);
      if (!chart.empty()) ++count;
      body += "\n" + chart;
    }
    y += (count + 1) / 2 * (height + margin);
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" class="chart" width="{0}" height="{1}" viewBox="0 0 {0} {1}">)"
      "\n<title>reckon bench</title>\n<style>\n{2}</style>\n"
      R"(<rect class="paper" width="{0}" height="{1}"/>)"
      "\n{3}\n</svg>\n",
      2 * (width + margin), y, style_sheet("chart.css"), body);
}

}  // namespace reckon::load
