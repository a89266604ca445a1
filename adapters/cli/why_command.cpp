#include "adapters/cli/why_command.hpp"

#include <fmt/core.h>

#include <memory>
#include <utility>

#include "adapters/cli/layout.hpp"
#include "replay/explanation.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

constexpr std::size_t most_changes = 6;
// A longer chain is shown by its two ends.
constexpr std::size_t most_steps = 30;
constexpr std::size_t first_steps = 10;
constexpr Duration notable_lag = 5s;

std::string day_of(Instant time) { return format_time(time).substr(0, 10); }

class Report {
 public:
  Report(Console& console, const Explanation& explanation, bool full)
      : console_(console),
        explanation_(explanation),
        full_(full),
        seq_width_(std::to_string(number(explanation.at)).size() + 1) {}

  void print(bool is_past) {
    print_lead();
    print_steps("How it happened", explanation_.chain);
    if (!explanation_.gap.empty()) console_.line("  " + console_.paint(explanation_.gap, Style::notice));
    print_steps("Afterwards", explanation_.afterwards);
    print_standing(is_past);
  }

 private:
  void print_lead() {
    const Explanation& told = explanation_;
    if (!told.owner.empty() && told.owner != told.object)
      console_.line(
          console_.paint(fmt::format("{} belongs to {}.", describe(told.object), describe(told.owner)), Style::faint));
    console_.line(console_.paint(told.headline, Style::strong));
    if (told.event == Seq::none) return;
    day_ = day_of(told.event_time);
    console_.line(fmt::format("  when:  {}", date_and_time(told.event_time)));
    if (!told.cause.empty()) console_.line("  cause: " + console_.paint(told.cause, Style::strong));
  }

  void print_steps(std::string_view heading, const std::vector<Step>& steps) {
    if (steps.empty()) return;
    console_.line();
    console_.line(console_.paint(heading, Style::strong));
    const std::size_t skipped = full_ || steps.size() <= most_steps + 1 ? 0 : steps.size() - most_steps;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      if (index == first_steps && skipped > 0) {
        console_.line(
            console_.paint(fmt::format("  ... {} that --full shows", counted(skipped, "step")), Style::faint));
        index += skipped;
      }
      print_step(steps[index]);
    }
  }

  void print_step(const Step& step) {
    if (const std::string day = day_of(step.time); std::exchange(day_, day) != day)
      console_.line("  " + console_.paint("On " + day, Style::notice));
    const std::string place =
        fmt::format("  {}  {:<{}}  ", time_of_day(step.time), fmt::format("#{}", number(step.seq)), seq_width_);
    std::string line =
        console_.paint(place, Style::faint) + console_.paint(step.text, step.failed ? Style::bad : Style::plain);
    if (!step.outcome.empty())
      line += " " + console_.paint("(" + step.outcome + ")", step.failed     ? Style::bad
                                                             : step.withheld ? Style::notice
                                                                             : Style::faint);
    if (step.manager_time && *step.manager_time + notable_lag < step.time)
      line += console_.paint(", at " + date_and_time(*step.manager_time), Style::notice);
    if (step.repeats > 0)
      line += console_.paint(fmt::format(", and {} more", counted(static_cast<std::uint64_t>(step.repeats), "time")),
                             Style::notice);
    console_.line(line);
    print_changes(console_, step.changes, place.size() + 2, full_ ? SIZE_MAX : most_changes, full_);
  }

  void print_standing(bool is_past) {
    const Standing& standing = explanation_.standing;
    if (standing.state.empty() && standing.reason.empty()) return;
    const std::string when = is_past ? "At " + date_and_time(explanation_.time) : "Now";
    const std::string since = standing.since ? " since " + date_and_time(*standing.since) : "";
    const std::string state = standing.state.empty() ? "" : standing.state + ", ";
    console_.line();
    if (standing.waiting) {
      console_.line(console_.paint(when + ": ", Style::strong) +
                    console_.paint(state + "waiting" + since, Style::notice));
      for (const std::string& obstacle : standing.waits_for) console_.line("  " + console_.paint(obstacle));
      if (standing.next_look) console_.line("  reckon looks again by " + date_and_time(*standing.next_look));
    } else if (standing.state.empty()) {
      console_.line(console_.paint(when + ": ", Style::strong) + console_.paint(standing.reason));
    } else {
      console_.line(console_.paint(when + ": ", Style::strong) + console_.paint(standing.state + since));
      if (!standing.reason.empty()) console_.line("  " + console_.paint(standing.reason));
    }
  }

  Console& console_;
  const Explanation& explanation_;
  bool full_;
  std::size_t seq_width_;
  std::string day_;  // Of the last time that was printed.
};

}  // namespace

int why_command(const WhyOptions& options, Console& console) {
  return run_on_source(options.source, console, [&](const Reading& reading) {
    const Explanation explanation =
        explain(reading.history, {reading.object(options.object), reading.position("--at", options.at), options.field});
    options.source.json ? console.json(to_json(explanation))
                        : Report(console, explanation, options.full).print(!options.at.empty());
    return 0;
  });
}

Command describe_why() {
  const auto options = std::make_shared<WhyOptions>();
  return reading_command(
      "why", "Explain the last thing that mattered to an object, back to the edit that began it", options->source,
      {object_argument(options->object),
       {"--at", &options->at, "MOMENT", "Ask as of then, rather than now"},
       {"--field", &options->field, "PATH", "Explain the last change of this field, on the object or a child"},
       {"--full", &options->full, "", "Show every step and field, and cut no value short"}},
      [options](Console& console) { return why_command(*options, console); });
}

}  // namespace reckon
