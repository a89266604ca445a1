#include "adapters/cli/log_command.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <memory>
#include <ostream>
#include <utility>

#include "replay/naming.hpp"
#include "replay/selection.hpp"
#include "replay/summary.hpp"
#include "store/files.hpp"

namespace reckon {
namespace {

constexpr int milliseconds_between_looks = 250;

std::string text_line(const Console& console, const Record& record, std::size_t seq_width) {
  const std::string place = fmt::format("{:>{}}  {}", number(record.seq), seq_width, format_time(record.time, 3));
  std::string line = fmt::format("{}  {:<11}", console.paint(place, Style::faint), name_of(record.type));
  if (!record.object.empty()) line += "  " + console.paint(record.object.text(), Style::strong);
  line += "  " + console.paint(summarize(record), is_failure(record)   ? Style::bad
                                                  : has_writes(record) ? Style::notice
                                                                       : Style::plain);
  std::vector<std::string> causes;
  causes.reserve(record.causes.size());
  for (const Seq cause : record.causes) causes.push_back(std::to_string(number(cause)));
  return causes.empty() ? line : line + console.paint(fmt::format("  (after {})", listed(causes)), Style::faint);
}

RecordFilter selection_of(const LogOptions& options, const Reading& reading) {
  RecordFilter selection{.kinds = options.kinds, .only_writes = options.writes, .only_failures = options.failures};
  for (const std::string& type : options.types) selection.types.insert(record_type_named(type));
  // A kind that has no records yet may have some soon.
  for (const std::string& kind : options.follow ? std::vector<std::string>() : options.kinds)
    find_kind_named(reading.history.reader(), kind);
  if (options.object.empty()) selection.ns = options.source.ns;
  if (!options.since.empty()) selection.since = reading.moment("--since", options.since).since;
  if (!options.until.empty()) selection.until = reading.moment("--until", options.until).until;
  if (!options.last.empty()) selection.last = parse_count("--last", options.last);
  return selection;
}

class Log {
 public:
  Log(const LogOptions& options, Console& console) : options_(options), console_(console) {}

  void begin(const Reading& reading) {
    if (options_.children && options_.object.empty()) throw std::invalid_argument("--children needs an object");
    if (options_.follow && !options_.until.empty())
      throw std::invalid_argument("--follow and --until exclude each other");
    if (options_.follow && reading.history.reader().is_capture())
      throw std::invalid_argument("--follow needs a data directory: a capture does not grow");
    selection_ = selection_of(options_, reading);
    if (!options_.object.empty()) selection_.objects = {object_ = reading.object(options_.object)};
    print(reading.history);
  }

  // Opening a journal is too dear to do while nothing changes. It fails for a moment while one is being set aside.
  void look_again() {
    try {
      const std::string inside = options_.source.source + "/journal";
      auto files = list_directory(path_exists(inside) ? inside : options_.source.source);
      if (files == files_) return;
      const JournalReader reader = JournalReader::open(options_.source.source);
      catch_up(reader);
      print(History(reader, options_.source.include_sensitive));
      files_ = std::move(files);
      trouble_.clear();
    } catch (const StoreError& error) {
      if (std::exchange(trouble_, error.what()) != error.what()) console_.warn(trouble_ + "; trying again");
    }
  }

 private:
  void print(const History& history) {
    const JournalReader& reader = history.reader();
    if (options_.children) add_family(history, object_, selection_.since, selection_.objects);
    const std::size_t seq_width = std::to_string(number(reader.last())).size();
    const auto print_record = [&](const Fact& record) {
      console_.line(options_.source.json ? console_.paint(json_line(*record))
                                         : text_line(console_, *record, seq_width));
      return console_.is_open();
    };
    scan_selected(history, selection_, print_record,
                  [&](std::uint64_t done, std::uint64_t total) { console_.progress("Searching", done, total); });
    console_.end_progress();
    selection_.since = next(reader.last());
    selection_.last.reset();
    newest_ = reader.get(reader.last());
  }

  // Says what became of the records between the last look and this one, if they are not simply there.
  void catch_up(const JournalReader& reader) {
    if (!newest_) return;
    const Fact same = reader.get(newest_->seq);
    if (reader.last() < newest_->seq || (same && same->time != newest_->time)) {
      console_.warn("the journal was replaced, or has lost its end; going on with what is newer");
      selection_.since = next(reader.position_at(newest_->time));
    } else if (reader.first() > selection_.since) {
      console_.warn(fmt::format("retention dropped the records {} to {} before they could be read",
                                number(selection_.since), number(reader.first()) - 1));
    }
  }

  const LogOptions& options_;
  Console& console_;
  RecordFilter selection_;
  Key object_;
  Fact newest_;
  std::map<std::string, std::uint64_t> files_;
  std::string trouble_;
};

// Also notices that the reader of a pipe has gone, which no write would while the operator is at rest.
bool sleep_while_read() {
  pollfd output{.fd = STDOUT_FILENO};
  return ::poll(&output, 1, milliseconds_between_looks) <= 0;
}

}  // namespace

int log_command(const LogOptions& options, Console& console, const Pause& pause) {
  Log log(options, console);
  const int status = run_on_source(options.source, console, [&](const Reading& reading) {
    log.begin(reading);
    return 0;
  });
  if (status != 0 || !options.follow) return status;
  // The first reader is closed by now, so that it does not keep dropped files on the disk.
  return run_reporting(console, [&] {
    while (console.out().flush() && pause()) log.look_again();
    return 0;
  });
}

Command describe_log() {
  const auto options = std::make_shared<LogOptions>();
  const Flag::Setter set_object = [options](const std::string& object) { options->object = {object}; };
  Flag object = object_argument(options->object);
  object.required = false;
  return reading_command(
      "log", "Print a journal's timeline", options->source,
      {object,
       {"--object", set_object, "KIND/NAME", "The same as OBJECT: only this object's records"},
       {"--children", &options->children, "", "Also those of its children, pods and Events"},
       {"--kind", &options->kinds, "KIND", "Only objects of these kinds", false, true},
       {"--type", &options->types, "TYPE", "Only records of these types, such as decision or outcome", false, true},
       {"--since", &options->since, "MOMENT", "Only from then on"},
       {"--until", &options->until, "MOMENT", "Only up to then"},
       {"--writes", &options->writes, "", "Only decisions that write, and the outcomes of writes"},
       {"--failures", &options->failures, "", "Only requests that failed, and decisions that warn"},
       {"--last,--tail", &options->last, "N", "Only the last N that match"},
       {"-f,--follow", &options->follow, "", "Go on printing what the operator adds"}},
      [options](Console& console) { return log_command(*options, console, sleep_while_read); });
}

}  // namespace reckon
