#include "adapters/sim/load/report/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "adapters/sim/load/report/chart.hpp"
#include "adapters/sim/load/report/figures.hpp"
#include "adapters/sim/load/report/table.hpp"
#include "replay/summary.hpp"

namespace reckon::load {
namespace {

constexpr std::string_view outline = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>reckon bench, {started}</title>
<style>
{chart_style}
{page_style}</style>
</head>
<body>
<main>
<h1>reckon bench</h1>
<p class="muted">reckon {build} on {cores}, <time>{started}</time></p>
<p class="verdict {tone}">{conclusion}</p>
{body}</main>
</body>
</html>
)";

// The first few of these that a scenario has stand above its charts.
constexpr std::size_t most_headlines = 6;
constexpr auto headlines = std::to_array<std::pair<Figure, std::string_view>>({
    {Figure::highest_rate, "Highest rate"},
    {Figure::claim_to_decisions, "Deletion to decisions"},
    {Figure::restart_to_ready, "Restart to ready"},
    {Figure::time_to_converge, "Time to converge"},
    {Figure::latency_p99, "Latency, p99"},
    {Figure::cpu_per_event, "CPU per event"},
    {Figure::memory_peak, "Peak memory"},
    {Figure::writes_per_object, "Writes per object"},
    {Figure::events_per_second, "Events"},
});

std::string_view class_of(Tone tone) {
  if (tone == Tone::plain) return "muted";
  return tone == Tone::good ? "good" : "bad";
}

std::string list(const std::vector<std::string>& sentences, std::string_view tone) {
  std::string items;
  for (const std::string& sentence : sentences) items += fmt::format("<li>{}</li>", markup_text(sentence));
  return items.empty() ? "" : fmt::format("<ul class=\"card {}\">{}</ul>\n", tone, items);
}

std::string headline_cards(const Figures& figures) {
  std::string cards;
  std::size_t count = 0;
  for (const auto& [figure, label] : headlines) {
    const std::optional<double> value = figures[figure];
    if (!value || ++count > most_headlines) continue;
    const Unit unit = all_figures()[static_cast<std::size_t>(figure)].unit;
    cards += fmt::format(R"(<div class="card"><dt>{}</dt><dd>{}</dd></div>)", label, format_quantity(*value, unit));
  }
  return fmt::format("<dl class=\"headlines\">{}</dl>\n", cards);
}

std::string chart_cards(const std::vector<Point>& series) {
  std::string cards;
  for (const std::string& chart : charts(series)) cards += fmt::format("<figure class=\"card\">{}</figure>\n", chart);
  return fmt::format("<div class=\"charts\">\n{}</div>\n", cards);
}

// The rows are of one group.
std::string figure_card(std::span<const Row> rows) {
  const bool compared = std::any_of(rows.begin(), rows.end(), [](const Row& row) { return !row.before.empty(); });
  const bool remarked = std::any_of(rows.begin(), rows.end(), [](const Row& row) { return !row.remark.empty(); });
  std::string body;
  for (const Row& row : rows) {
    body += fmt::format(R"(<tr><th scope="row">{}</th><td>{}</td>)", row.label, row.value);
    if (compared) body += fmt::format(R"(<td class="muted">{}</td>)", row.before);
    if (remarked) body += fmt::format(R"(<td class="{}">{}</td>)", class_of(row.tone), row.remark);
    body += "</tr>\n";
  }
  return fmt::format(
      "<div class=\"card\"><table{}><thead><tr><th>{}</th>{}</tr></thead>\n<tbody>\n{}</tbody></table></div>\n",
      remarked ? R"( class="wide")" : "", rows.front().group,
      compared ? R"(<th class="muted">Now</th><th class="muted">Baseline</th><th class="muted">Change</th>)" : "",
      body);
}

std::string figure_cards(const std::vector<Row>& rows) {
  std::string cards;
  for (auto first = rows.begin(); first != rows.end();) {
    const auto last = std::find_if(first, rows.end(), [&](const Row& row) { return row.group != first->group; });
    cards += figure_card({first, last});
    first = last;
  }
  return fmt::format("<div class=\"figures\">\n{}</div>\n", cards);
}

std::string section(const ScenarioResult& scenario, const Table& table, std::size_t index) {
  return fmt::format("<section id=\"scenario-{}\">\n<h2>{}</h2>\n<p class=\"muted\">{}</p>\n", index,
                     markup_text(table.name), markup_text(table.load)) +
         list(table.faults, "bad") + list(table.warnings, "warning") + list(table.notes, "muted") +
         headline_cards(scenario.figures) + chart_cards(scenario.series) + figure_cards(table.rows) + "</section>\n";
}

}  // namespace

std::string page(const Result& result, const std::optional<Baseline>& baseline) {
  const std::vector<Table> tables = tabulate(result, baseline);
  std::string links, sections;
  for (std::size_t index = 0; index < tables.size(); ++index) {
    links += fmt::format(R"(<a href="#scenario-{}">{}</a>)", index, markup_text(tables[index].name));
    sections += section(result.scenarios[index], tables[index], index);
  }
  const std::string body = (tables.size() > 1 ? "<nav>" + links + "</nav>\n" : "") + sections;
  return fmt::format(fmt::runtime(outline), fmt::arg("started", format_time(result.started)),
                     fmt::arg("chart_style", style_sheet("chart.css")), fmt::arg("page_style", style_sheet("page.css")),
                     fmt::arg("build", markup_text(result.version)), fmt::arg("cores", counted(result.cores, "core")),
                     fmt::arg("tone", result.counts() ? "good" : "bad"), fmt::arg("conclusion", conclusion(result)),
                     fmt::arg("body", body));
}

}  // namespace reckon::load
