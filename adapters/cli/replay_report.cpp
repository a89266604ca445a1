#include "adapters/cli/replay_report.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

constexpr std::size_t longest_value = 2000;
constexpr std::size_t most_restarts = 50;
const char* const hidden_text = "(sensitive; --include-sensitive shows it)";

Json to_json(const Difference& difference) {
  Members members{{"seq", number(difference.decision->seq)},
                  {"object", difference.decision->object.text()},
                  {"time", format_time(difference.decision->time, 6)},
                  {"field", difference.field},
                  {"recorded", difference.recorded},
                  {"replayed", difference.replayed}};
  if (!difference.problem.empty()) members["problem"] = difference.problem;
  if (difference.hidden) members["sensitive"] = true;
  return members;
}

template <class Keys>
std::vector<std::string> texts_of(const Keys& keys) {
  std::vector<std::string> texts;
  texts.reserve(keys.size());
  for (const Key& key : keys) texts.push_back(key.text());
  return texts;
}

template <class Texts>
Json array_of(const Texts& texts) {
  return Items(texts.begin(), texts.end());
}

Json to_json(const FieldDifference& difference) {
  Items examples;
  for (const FieldDifference::Example& example : difference.examples) {
    const Json members = Members{{"seq", number(example.decision)},
                                 {"object", example.actor.text()},
                                 {"path", example.change.path},
                                 {"recorded", example.change.before},
                                 {"replayed", example.change.after}};
    examples.push_back(example.hidden ? members.with("sensitive", true) : members);
  }
  return Json::object({{"kind", difference.kind},
                       {"field", difference.field},
                       {"request", difference.is_write},
                       {"decisions", difference.decisions},
                       {"objects", array_of(texts_of(difference.actors))},
                       {"examples", examples}});
}

Json to_json(const Restart& restart) {
  return Json::object({{"object", restart.actor.text()},
                       {"seq", number(restart.decision)},
                       {"workload", restart.workload.text()},
                       {"pods", array_of(texts_of(restart.pods))},
                       {"fields", array_of(restart.fields)}});
}

void print(const Difference& difference, Console& console) {
  const auto row = [&](std::string_view label, std::string_view text) {
    console.line(fmt::format("  {:<9} {}", label, console.paint(text)));
  };
  const auto value = [&](const Json& side) -> std::string {
    if (difference.hidden) return hidden_text;
    return side ? abridged(side.dump(), longest_value) : "(absent)";
  };
  console.line();
  console.line(console.paint("The first difference:", Style::strong));
  row("seq", std::to_string(number(difference.decision->seq)));
  row("object", difference.decision->object.text());
  row("time", format_time(difference.decision->time, 3));
  if (!difference.problem.empty()) return row("problem", difference.problem);
  row("field", difference.field.empty() ? "(the whole decision)" : difference.field);
  row("recorded", value(difference.recorded));
  row("replayed", value(difference.replayed));
}

void print(const FieldDifference& difference, Console& console) {
  console.line(fmt::format("  {}: {} of {}", console.paint(difference.kind + " " + difference.field, Style::notice),
                           counted(difference.decisions, "decision"), counted(difference.actors.size(), "object")));
  // A memo is digests, which tell people nothing.
  if (!difference.is_write && difference.field == "memo") return;
  for (const FieldDifference::Example& example : difference.examples) {
    const std::string change = example.hidden ? hidden_text : describe(example.change);
    console.line(console.paint(fmt::format("    #{} {}  {}", number(example.decision), example.actor.text(), change)));
  }
  if (difference.actors.size() > difference.examples.size())
    console.line(console.paint("    In " + listed(texts_of(difference.actors)), Style::faint));
}

void print(const std::vector<Restart>& restarts, Console& console) {
  console.line();
  if (restarts.empty()) return console.line(console.paint("No running pod would restart.", Style::good));
  std::size_t pods = 0;
  for (const Restart& restart : restarts) pods += std::max<std::size_t>(restart.pods.size(), 1);
  console.line(console.paint(counted(pods, "running pod") + " would restart:", Style::bad));
  for (std::size_t index = 0; index < std::min(restarts.size(), most_restarts); ++index) {
    const Restart& restart = restarts[index];
    const std::string what = restart.pods.empty() ? restart.workload.text() : listed(texts_of(restart.pods));
    console.line(
        console.paint(fmt::format("  {} of {}, for {}", what, restart.actor.text(), listed(restart.fields, 3))));
  }
  if (restarts.size() > most_restarts) console.line("  and more, which --json lists");
}

}  // namespace

Json to_json(const ReplayVerdict& verdict) {
  Items fields;
  for (const FieldDifference& difference : verdict.fields) fields.push_back(to_json(difference));
  Items restarts;
  for (const Restart& restart : verdict.restarts) restarts.push_back(to_json(restart));
  const Json skipped = Json::object({{"sensitive", verdict.censored}, {"shared", verdict.abridged}});
  return Json::object({{"records", verdict.records},
                       {"decisions", verdict.decisions},
                       {"diverged", verdict.diverged},
                       {"first", verdict.first ? to_json(*verdict.first) : Json()},
                       {"fields", verdict.first ? Json(fields) : Json()},
                       {"restarts", verdict.first ? Json(restarts) : Json()},
                       {"skipped", verdict.censored + verdict.abridged > 0 ? skipped : Json()},
                       {"caveats", array_of(verdict.caveats).unless_empty()}});
}

void print_verdict(const ReplayVerdict& verdict, Console& console) {
  console.line(fmt::format("Replayed {} from {}: {}.", counted(verdict.decisions, "decision"),
                           counted(verdict.records, "record"),
                           verdict.diverged == 0 ? "identical" : fmt::format("{} diverged", verdict.diverged)));
  if (verdict.censored > 0)
    console.line(
        fmt::format("Skipped {} that the capture censors as sensitive.", counted(verdict.censored, "decision")));
  if (verdict.abridged > 0)
    console.line(
        fmt::format("Skipped {} of shared actors, which the capture abridges.", counted(verdict.abridged, "decision")));
  for (const std::string& caveat : verdict.caveats) console.line(console.paint("Note: " + caveat, Style::notice));
  if (!verdict.first) return;
  print(verdict.restarts, console);
  for (const bool writes : {true, false}) {
    bool has_heading = false;
    for (const FieldDifference& difference : verdict.fields) {
      if (difference.is_write != writes) continue;
      if (!std::exchange(has_heading, true)) {
        console.line();
        console.line(
            console.paint(writes ? "Differences in the cluster:" : "Differences within reckon:", Style::strong));
      }
      print(difference, console);
    }
  }
  print(*verdict.first, console);
}

}  // namespace reckon
