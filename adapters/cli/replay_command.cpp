#include "adapters/cli/replay_command.hpp"

#include <fmt/core.h>

#include <iostream>

#include "actors/common/names.hpp"
#include "actors/systems.hpp"
#include "adapters/cli/journal_command.hpp"
#include "adapters/cli/terminal.hpp"

namespace reckon {
namespace {

constexpr std::size_t longest_value = 2000;

Json to_json(const Difference& difference) {
  Members members{{"seq", number(difference.decision->seq)},
                  {"object", difference.decision->object.text()},
                  {"time", format_time(difference.decision->time, 6)},
                  {"field", difference.field},
                  {"recorded", difference.recorded},
                  {"replayed", difference.replayed}};
  if (!difference.problem.empty()) members["problem"] = difference.problem;
  return members;
}

Json to_json(const Verdict& verdict) {
  return Json::object({{"records", verdict.records},
                       {"decisions", verdict.decisions},
                       {"diverged", verdict.diverged},
                       {"first", verdict.first ? to_json(*verdict.first) : Json()}});
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe(const Json& value) { return value ? abridged(value.dump(), longest_value) : "(absent)"; }

void print(const Difference& difference, std::ostream& out) {
  const auto row = [&](std::string_view label, std::string_view text) {
    out << fmt::format("  {:<9} {}\n", label, printable(text));
  };
  out << "\nThe first difference:\n";
  row("seq", std::to_string(number(difference.decision->seq)));
  row("object", difference.decision->object.text());
  row("time", format_time(difference.decision->time, 3));
  if (!difference.problem.empty()) return row("problem", difference.problem);
  row("field", difference.field.empty() ? "(the whole decision)" : difference.field);
  row("recorded", describe(difference.recorded));
  row("replayed", describe(difference.replayed));
}

void print(const Verdict& verdict, std::ostream& out) {
  out << fmt::format("Replayed {} from {}: {}.\n", counted(verdict.decisions, "decision"),
                     counted(verdict.records, "record"),
                     verdict.diverged == 0 ? "identical" : fmt::format("{} diverged", verdict.diverged));
  if (verdict.first) print(*verdict.first, out);
}

}  // namespace

Command describe_replay() {
  const auto options = std::make_shared<ReplayOptions>();
  return {"replay",
          "Make a journal's decisions again, and compare",
          {{"DIR", &options->data_dir, "", "A data directory, also of an operator that is running", true},
           {"--object", &options->object, "KIND/NAMESPACE/NAME", "Only this object"},
           {"--json", &options->json, "", "Print JSON"}},
          [options] { return replay_command(*options, find_actor_kind, std::cout, std::cerr); },
          "Exits with 0 if all are identical, 1 if any diverged, and 2 if the journal is unreadable."};
}

int replay_command(const ReplayOptions& options, const FindKind& find_kind, std::ostream& out, std::ostream& errors) {
  return run_on_journal(options.data_dir, options.object, out, errors,
                        [&](const JournalReader& journal, const Key& object) {
                          const Verdict verdict = verify(journal, find_kind, object);
                          if (options.json) {
                            out << printable(to_json(verdict).dump()) << '\n';
                          } else {
                            print(verdict, out);
                          }
                          return verdict.diverged == 0 ? 0 : 1;
                        });
}

}  // namespace reckon
