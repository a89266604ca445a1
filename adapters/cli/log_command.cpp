#include "adapters/cli/log_command.hpp"

#include <fmt/core.h>

#include <iostream>

#include "actors/common/names.hpp"
#include "adapters/cli/journal_command.hpp"
#include "adapters/cli/terminal.hpp"
#include "events/effect.hpp"

namespace reckon {
namespace {

constexpr std::size_t longest_text = 160;
constexpr std::size_t most_listed = 8;

std::string json_line(const Record& record) {
  Items causes;
  for (const Seq cause : record.causes) causes.emplace_back(number(cause));
  // Written out, since a Json would sort `seq` behind a long body.
  return fmt::format(R"({{"seq":{},"time":"{}","type":"{}","object":{},"causes":{},"topic":{},"body":{},"note":{}}})",
                     number(record.seq), format_time(record.time, 6), name_of(record.type),
                     Json(record.object.text()).dump(), Json(causes).dump(), Json(record.topic).dump(),
                     record.body.dump(), record.note.dump());
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index == most_listed) return fmt::format("{} and {} more", text, items.size() - index);
    text += (index == 0 ? "" : ", ") + items[index];
  }
  return text;
}

// A probe by URL has no target, so its slot names it.
std::string describe_effect(const Json& effect, std::string_view slot) {
  return fmt::format("{} {}", effect["verb"].str(), effect["target"] ? effect["target"].str() : slot);
}

std::string describe_decision(const Record& record) {
  const Json made = record.body["made"];
  std::vector<std::string> effects;
  for (const Json& effect : made["effects"].items()) effects.push_back(describe_effect(effect, effect["slot"].str()));
  std::string text = abridged(made["reason"].str(), 2 * longest_text);
  if (!effects.empty()) text += (record.note["withheld"] ? " => withheld: " : " => ") + listed(effects);
  if (made["wake"]) text += "; wakes at " + format_time(from_unix_micros(made["wake"].integer()));
  return text;
}

std::string describe_outcome(const Record& record) {
  const std::int64_t code = record.body["code"].integer();
  std::string text = describe_effect(record.body, record.topic) + ": ";
  text += code == Outcome::unknown ? "no answer" : code == Outcome::stale ? "not sent" : std::to_string(code);
  if (const Json reason = record.body["reason"]) text += " " + reason.string();
  if (const Json message = record.body["message"]) text += ": " + abridged(message.str(), longest_text);
  return text;
}

std::string describe_version(const Record& record) {
  std::string text = record.note["version"] ? "version " + record.note["version"].string() : record.topic;
  if (const Json manager = record.note.get("writer.manager")) text += " by " + manager.string();
  return text;
}

std::string describe(const Record& record) {
  const auto body = [&] { return abridged(record.body.dump(), longest_text); };
  switch (record.type) {
    case RecordType::start:
      return "build " + record.body["build"].string();
    case RecordType::observation:
    case RecordType::answer:
      return describe_version(record);
    case RecordType::deletion:
      return "gone from " + record.topic;
    case RecordType::listed:
      return fmt::format("{}: {} in all", record.topic, record.body["objects"].integer());
    case RecordType::message:
      return record.topic + " " + (record.body ? body() : "withdrawn");
    case RecordType::tally:
      return body();
    case RecordType::declared:
    case RecordType::timer:
      return record.topic;
    case RecordType::decision:
      return describe_decision(record);
    case RecordType::outcome:
      return describe_outcome(record);
    case RecordType::role:
      return record.body["leading"].boolean() ? "leading" : "standing by";
    case RecordType::served:
      return record.topic + (record.body["served"].boolean() ? " is served" : " is not served");
  }
  return {};
}

std::string text_line(const Record& record, std::size_t seq_width) {
  std::vector<std::string> causes;
  causes.reserve(record.causes.size());
  for (const Seq cause : record.causes) causes.push_back(std::to_string(number(cause)));
  std::string line = fmt::format("{:>{}}  {}  {:<11}", number(record.seq), seq_width, format_time(record.time, 3),
                                 name_of(record.type));
  for (const std::string& part : {record.object.text(), describe(record)}) {
    if (!part.empty()) line += "  " + part;
  }
  return causes.empty() ? line : fmt::format("{}  (after {})", line, listed(causes));
}

}  // namespace

Command describe_log() {
  const auto options = std::make_shared<LogOptions>();
  return {"log",
          "Print a journal's timeline",
          {{"DIR", &options->data_dir, "", "A data directory, also of an operator that is running", true},
           {"--object", &options->object, "KIND/NAMESPACE/NAME", "Only this object"},
           {"--json", &options->json, "", "Print JSON"}},
          [options] { return log_command(*options, std::cout, std::cerr); }};
}

int log_command(const LogOptions& options, std::ostream& out, std::ostream& errors) {
  return run_on_journal(options.data_dir, options.object, out, errors,
                        [&](const JournalReader& journal, const Key& object) {
                          const std::size_t seq_width = std::to_string(number(journal.last())).size();
                          journal.scan_object(object, [&](const Fact& record) {
                            out << printable(options.json ? json_line(*record) : text_line(*record, seq_width)) << '\n';
                            return out.good();
                          });
                          return 0;
                        });
}

}  // namespace reckon
