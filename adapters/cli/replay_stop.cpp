#include "adapters/cli/replay_stop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <csignal>
#include <cstring>
#include <ostream>

#include "actors/engine/step.hpp"
#include "events/sensitivity.hpp"
#include "replay/summary.hpp"
#include "store/files.hpp"

// Outside any namespace, so that its name is all that a breakpoint needs.
[[gnu::noinline]] reckon::Decision reckon_decide(const reckon::ActorKind& kind, const reckon::View& view) {
  const std::string status = reckon::read_small_file("/proc/self/status").value_or("");
  const std::string field = "TracerPid:\t";
  const std::size_t tracer = status.find(field);
  // A tracer that is no debugger passes the signal on, so it must be one that does no harm.
  if (tracer != std::string::npos && status[tracer + field.size()] != '0') {
    std::signal(SIGTRAP, SIG_IGN);
    std::raise(SIGTRAP);
  }
  return reckon::step(kind, view);
}

namespace reckon {
namespace {

std::string for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || std::strchr("/._=-", byte) != nullptr;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  std::string quoted = "'";
  for (const char byte : word) quoted += byte == '\'' ? std::string("'\\''") : std::string(1, byte);
  return quoted + "'";
}

std::string debugger_line(const ReplayOptions& options, Seq seq) {
  std::string line =
      fmt::format("gdb -ex run --args reckon replay {} --stop-at {}", for_shell(options.source.source), number(seq));
  for (const std::string& setting : options.settings) line += " --set " + for_shell(setting);
  return line;
}

Fact find_decision(const ReplayOptions& options, const Reading& reading, Rerunner& rerunner) {
  const Seq seq{parse_count("--stop-at", options.stop_at.substr(options.stop_at.starts_with('#') ? 1 : 0))};
  const auto refuse = [&](const std::string& why) {
    return std::invalid_argument(fmt::format("--stop-at {}: {}", number(seq), why));
  };
  const JournalReader& source = reading.history.reader();
  Fact record = source.get(seq);
  if (!record) {
    throw refuse(fmt::format("there is no such record; they run from #{} to #{}", number(source.first()),
                             number(source.last())));
  }
  if (record->type != RecordType::decision) {
    const std::vector<Fact> later = reading.history.decisions_after(*record);
    throw refuse(fmt::format("that record is of the type {}, not a decision{}", name_of(record->type),
                             later.empty() ? "" : fmt::format("; it led to #{}", number(later.front()->seq))));
  }
  if (!rerunner.can_rerun(*record)) throw refuse("the capture has that decision only censored or abridged");
  if (rerunner.kind_of(*record) == nullptr)
    throw refuse(fmt::format("this build has no decider for the kind {}", record->object.kind()));
  return record;
}

std::vector<Fact> facts_of(const View& view, const History& history) {
  std::vector<Fact> facts{view.start};
  if (view.subject) facts.push_back(view.subject);
  for (const auto* more : {&view.facts, &view.outcomes}) facts.insert(facts.end(), more->begin(), more->end());
  for (Fact& fact : facts) fact = history.shown(fact);
  return facts;
}

void print_made(const Json& made, const Json& recorded, Console& console) {
  console.line(console.paint("It made:", Style::strong));
  for (const auto& [part, value] : made.members()) {
    for (const Json& item : (value.is_array() ? value : Json::array({value})).items())
      console.line(console.paint(fmt::format("  {:<9} {}", part, item.dump())));
  }
  if (made == recorded) return;
  console.line(console.paint("From what was recorded to that:", Style::strong));
  for (const FieldChange& change : changes_between(recorded, made))
    console.line(console.paint("  " + describe(change)));
}

}  // namespace

int replay_one(const ReplayOptions& options, const Reading& reading, Rerunner& rerunner) {
  const Fact decision = find_decision(options, reading, rerunner);
  const View view = rerunner.view_of(*decision);
  const std::vector<Fact> facts = facts_of(view, reading.history);
  Console& console = reading.console;
  if (!options.source.json) {
    console.line(console.paint(fmt::format("Decision #{} of {} at {} saw:", number(decision->seq),
                                           decision->object.text(), format_time(decision->time, 3)),
                               Style::strong));
    for (const Fact& fact : facts) {
      console.line(console.paint(fmt::format("  #{} {} {} {}", number(fact->seq), name_of(fact->type),
                                             fact->object.text(), summarize(*fact))));
    }
    console.out().flush();  // Before a debugger stops us.
  }

  const Json made = encode_made(reckon_decide(*rerunner.kind_of(*decision), view));
  const Json recorded = decision->body["made"];
  const bool hidden = is_sensitive(*decision) && !options.source.include_sensitive;
  const int diverged = made == recorded ? 0 : 1;
  if (options.source.json) {
    Items saw;
    for (const Fact& fact : facts) saw.push_back(parse_json(json_line(*fact)));
    console.json(Json::object({{"records", facts.size() + 1},
                               {"decisions", 1},
                               {"diverged", diverged},
                               {"seq", number(decision->seq)},
                               {"object", decision->object.text()},
                               {"saw", saw},
                               {"recorded", hidden ? Json() : recorded},
                               {"replayed", hidden ? Json() : made},
                               {"debugger", debugger_line(options, decision->seq)}}));
    return diverged;
  }
  hidden ? console.line("What it made is sensitive; --include-sensitive shows it.")
         : print_made(made, recorded, console);
  console.line(diverged == 0 ? "That is identical to the record." : "That differs from the record.");
  console.line("To stop in reckon_decide, just before the decider runs:");
  console.line(console.paint("  " + debugger_line(options, decision->seq)));
  return diverged;
}

}  // namespace reckon
