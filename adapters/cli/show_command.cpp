#include "adapters/cli/show_command.hpp"

#include <fmt/core.h>

#include <memory>
#include <utility>

#include "adapters/cli/layout.hpp"
#include "replay/event_search.hpp"
#include "replay/snapshot.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

std::string place(Seq seq, Instant time) { return fmt::format("#{}, {}", number(seq), date_and_time(time)); }
std::string place(const Record& record) { return place(record.seq, record.time); }

// Each part is a YAML document, under a comment that says what it is.
class Pages {
 public:
  explicit Pages(Console& console) : console_(console) {}

  void add(std::string_view title, const Json& content) {
    if (std::exchange(has_begun_, true)) console_.line(console_.paint("---", Style::faint));
    console_.line(console_.paint(fmt::format("# {}", title), Style::strong));
    if (content) print_yaml(console_, content, 0);
  }

  void add_version(const Record& version) {
    const std::string object = describe(version.object);
    if (version.note["censored"]) return add(fmt::format("{} is {}", object, summarize(version)), {});
    if (version.type == RecordType::deletion)
      return add(fmt::format("{} has been gone since {}", object, place(version)), {});
    add(fmt::format("{}, as seen since {}", object, place(version)), manifest_of(version));
  }

 private:
  Console& console_;
  bool has_begun_ = false;
};

void print(Console& console, const Snapshot& snapshot) {
  Pages pages(console);
  console.line(console.paint(
      fmt::format("# At {}. Only the fields that reckon reads are recorded.", place(snapshot.at, snapshot.time)),
      Style::faint));
  snapshot.version ? pages.add_version(*snapshot.version)
                   : pages.add(describe(snapshot.object) + " had not been seen", {});
  if (!snapshot.decision) return;
  const Record& decision = *snapshot.decision;
  const std::string title = fmt::format("The last decision on {}, {}", describe(snapshot.owner), place(decision));
  if (!decision.body) return pages.add(fmt::format("{}, is {}", title, summarize(decision)), {});
  const Json made = to_json(snapshot)["decision"];
  pages.add(title + (is_withheld(decision) ? "; not performed, by a standby or in a dry run" : ""),
            Json::object({{"reason", made["reason"]}, {"requests", made["effects"]}, {"looksAgain", made["wake"]}}));

  for (const Fact& object : snapshot.objects) pages.add_version(*object);
  for (const Fact& message : snapshot.messages)
    pages.add(fmt::format("What it knew of {}, since {}", describe(message->object), place(*message)), message->body);
  if (snapshot.users) pages.add("What its users had declared", snapshot.users);
  Items answers;
  for (const Fact& outcome : snapshot.outcomes) answers.emplace_back(summarize(*outcome));
  if (!answers.empty()) pages.add("The answers to its last requests", answers);
  if (snapshot.notes) pages.add("Its notes from the decision before, such as what it is retrying", snapshot.notes);
  if (snapshot.settings) pages.add("The settings", snapshot.settings);
}

void print(Console& console, const Snapshot& from, const Snapshot& to, const std::vector<Delta>& deltas) {
  const std::string start = from.at == Seq::none ? "before the first record" : place(from.at, from.time);
  console.line(console.paint(fmt::format("From {} to {}", start, place(to.at, to.time)), Style::faint));
  if (deltas.empty()) console.line(console.paint(fmt::format("Nothing changed for {}.", describe(to.object))));
  for (const Delta& delta : deltas) {
    const std::string what = delta.what == "hidden" ? "changed, but is hidden; see --include-sensitive" : delta.what;
    console.line();
    console.line(console.paint(delta.subject, Style::strong) + ": " + what);
    print_changes(console, delta.changes, 2, SIZE_MAX, true);
  }
}

// The state at a record includes that record. That at a time is from before anything that happened in it.
Seq start_of(const Reading& reading, const Key& object, const std::string& text, Seq end) {
  if (text.empty()) {
    const Fact change = last_deliberate_change(reading.history, object, end);
    return change ? previous(change->seq) : Seq::none;
  }
  const Moment moment = reading.moment("--from", text);
  const Seq start = moment.is_position ? reading.position("--from", text) : previous(moment.since);
  if (start > end) throw std::invalid_argument(fmt::format("--from {} is after --to", text));
  const JournalReader& reader = reading.history.reader();
  if (start < reader.first() && number(reader.first()) > 1)
    reading.console.warn(
        "warning: --from is before the oldest record that is kept, so what existed then shows as created");
  return start;
}

}  // namespace

int show_command(const ShowOptions& options, Console& console) {
  return run_on_source(options.source, console, [&](const Reading& reading) {
    const Snapshot snapshot =
        snapshot_at(reading.history, reading.object(options.object), reading.position("--at", options.at));
    options.source.json ? console.json(to_json(snapshot)) : print(console, snapshot);
    return 0;
  });
}

int diff_command(const DiffOptions& options, Console& console) {
  return run_on_source(options.source, console, [&](const Reading& reading) {
    const Key object = reading.object(options.object);
    const Snapshot to = snapshot_at(reading.history, object, reading.position("--to", options.to));
    const Snapshot from = snapshot_at(reading.history, object, start_of(reading, object, options.from, to.at));
    const std::vector<Delta> deltas = deltas_between(from, to);
    if (options.source.json) {
      console.json(Json::object({{"object", object.text()},
                                 {"from", number(from.at)},
                                 {"to", number(to.at)},
                                 {"differences", to_json(deltas)}}));
    } else {
      print(console, from, to, deltas);
    }
    return 0;
  });
}

Command describe_show() {
  const auto options = std::make_shared<ShowOptions>();
  return reading_command("show", "Print an object, and all that reckon knew about it, at any moment", options->source,
                         {object_argument(options->object), {"--at", &options->at, "MOMENT", "By default, now"}},
                         [options](Console& console) { return show_command(*options, console); });
}

Command describe_diff() {
  const auto options = std::make_shared<DiffOptions>();
  return reading_command("diff", "Print what changed for an object and its children between two moments",
                         options->source,
                         {object_argument(options->object),
                          {"--from", &options->from, "MOMENT", "By default, just before the object was last edited"},
                          {"--to", &options->to, "MOMENT", "By default, now"}},
                         [options](Console& console) { return diff_command(*options, console); });
}

}  // namespace reckon
