#include "adapters/cli/stats_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "actors/common/names.hpp"
#include "adapters/cli/layout.hpp"
#include "replay/selection.hpp"
#include "replay/statistics.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

constexpr std::size_t longest_answer = 200;

void heading(Console& console, std::string_view text) {
  console.line();
  console.line(console.paint(text, Style::strong));
}

// "decision 12, timer 3", with the commonest first.
std::string by_count(const std::map<std::string, std::uint64_t>& counts) {
  std::multimap<std::uint64_t, std::string, std::greater<>> ordered;
  for (const auto& [name, count] : counts) ordered.emplace(count, name);
  std::vector<std::string> parts;
  parts.reserve(ordered.size());
  for (const auto& [count, name] : ordered) parts.push_back(fmt::format("{} {}", name, count));
  return parts.empty() ? "none" : listed(parts, parts.size());
}

void print_totals(Console& console, const Statistics& totals) {
  console.line(console.paint(
      fmt::format("{} in {}, from {} to {}", counted(totals.records, "record"), describe(totals.ended - totals.began),
                  date_and_time(totals.began), date_and_time(totals.ended)),
      Style::strong));
  console.line("  records:  " + by_count(totals.types));
  console.line("  writes:   " + console.paint(by_count(totals.writes)));
  console.line(fmt::format("  failed:   {} refused, {} unanswered; {} lost a race, which is routine", totals.refused,
                           totals.unanswered, totals.conflicts));
  if (totals.withheld != 0)
    console.line(
        fmt::format("  withheld: {} not performed, by a standby or in a dry run", counted(totals.withheld, "write")));
}

void print_loop(Console& console, const WriteLoop& loop) {
  console.line("  " + console.paint(describe(loop.target), Style::bad) +
               fmt::format(": {} in {}, until {}", counted(loop.writes, "write"), describe(loop.ended - loop.began),
                           date_and_time(loop.ended)));
  const auto row = [&](std::string_view label, std::string_view text) {
    console.line(fmt::format("    {:<8} {}", label, console.paint(text)));
  };
  row("writes:",
      loop.fields.empty() ? "the whole object, which is created or deleted each time" : listed(loop.fields, 4));
  row("against:", loop.rivals.empty() ? "no field manager that is recorded" : listed(loop.rivals));
  row("see:", fmt::format("reckon why SOURCE {} --at {}", loop.target.text(), number(loop.last)));
}

void print(Console& console, const Statistics& statistics) {
  if (statistics.records == 0) return console.line("There are no such records.");
  print_totals(console, statistics);

  heading(console, statistics.loops_in_all == 0 ? "No write loops" : counted(statistics.loops_in_all, "write loop"));
  for (const WriteLoop& loop : statistics.loops) print_loop(console, loop);

  if (!statistics.refusals.empty()) heading(console, "Refused writes");
  for (const Refusals& refusals : statistics.refusals) {
    console.line(console.paint(fmt::format("  {:>7}  {} {}: {}", refusals.count, refusals.verb, refusals.target.text(),
                                           abridged(refusals.latest, longest_answer))));
  }

  heading(console, "The noisiest objects");
  constexpr std::string_view columns = "  {:>7}  {:>9}  {:>6}  {:>6}  {}";
  console.line(console.paint(fmt::format(columns, "RECORDS", "DECISIONS", "WRITES", "KiB", "OBJECT"), Style::faint));
  for (const Noise& noise : statistics.noisiest) {
    console.line(console.paint(fmt::format(columns, noise.records, noise.decisions, noise.writes,
                                           (noise.bytes + 1023) / 1024, noise.object.text())));
  }
}

}  // namespace

int stats_command(const StatsOptions& options, Console& console) {
  return run_on_source(options.source, console, [&](const Reading& reading) {
    const std::size_t top = parse_count("--top", options.top);
    RecordFilter selection{.ns = options.source.ns};
    if (!options.since.empty()) selection.since = reading.moment("--since", options.since).since;
    if (!options.until.empty()) selection.until = reading.moment("--until", options.until).until;
    Census census(reading.history);
    const auto count = [&](const Fact& record) {
      reading.history.remember(record);
      census.add(*record);
      return true;
    };
    scan_selected(reading.history, selection, count,
                  [&](std::uint64_t done, std::uint64_t total) { console.progress("Counting", done, total); });
    const Statistics statistics = std::move(census).finish(top);
    options.source.json ? console.json(to_json(statistics)) : print(console, statistics);
    return 0;
  });
}

Command describe_stats() {
  const auto options = std::make_shared<StatsOptions>();
  return reading_command("stats", "Name the noisiest objects, failed writes and any write loop", options->source,
                         {{"--since", &options->since, "MOMENT", "Count from then on"},
                          {"--until", &options->until, "MOMENT", "Count up to then"},
                          {"--top", &options->top, "N", "How many to name in each list"}},
                         [options](Console& console) { return stats_command(*options, console); });
}

}  // namespace reckon
