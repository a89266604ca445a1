#include "replay/summary.hpp"

#include <fmt/core.h>

#include "actors/common/decision.hpp"
#include "actors/common/names.hpp"
#include "actors/engine/shadow.hpp"

namespace reckon {
namespace {

constexpr std::size_t longest_text = 160;

// A probe by URL has no target, so its slot names it.
std::string describe_effect(const Json& effect, std::string_view slot) {
  return fmt::format("{} {}", effect["verb"].str(), effect["target"] ? effect["target"].str() : slot);
}

std::string describe_decision(const Record& record) {
  const Json made = record.body["made"];
  std::vector<std::string> effects;
  for (const Json& effect : made["effects"].items()) effects.push_back(describe_effect(effect, effect["slot"].str()));
  std::string text = abridged(made["reason"].str(), 2 * longest_text);
  if (!effects.empty()) text += (is_withheld(record) ? " => not performed: " : " => ") + listed(effects);
  if (made["wake"]) text += "; looks again at " + format_time(from_unix_micros(made["wake"].integer()));
  return text;
}

std::string describe_version(const Record& record) {
  std::string text = record.note["version"] ? "version " + record.note["version"].string() : record.topic;
  if (const Json manager = record.note.get("writer.manager")) text += ", last written by " + manager.string();
  return text;
}

std::string describe_message(const Record& record) {
  const std::string body = abridged(record.body.dump(), longest_text);
  if (record.topic.starts_with(answer_prefix))
    return record.body ? "tells those that depend on it " + body : "nothing depends on it any more";
  if (record.topic.starts_with(use_prefix)) {
    const std::string used = record.topic.substr(use_prefix.size());
    return record.body ? fmt::format("uses {} {}", used, body) : "no longer uses " + used;
  }
  return record.body ? fmt::format("says {} {}", record.topic, body) : "no longer says " + record.topic;
}

}  // namespace

std::string summarize(const Record& record) {
  if (record.note["censored"]) return "hidden, since it may hold a Secret's values; see --include-sensitive";
  switch (record.type) {
    case RecordType::start:
      return fmt::format("reckon started{}, build {}", is_shadow(record.body["settings"]) ? " a dry run" : "",
                         record.body["build"].str());
    case RecordType::observation:
    case RecordType::answer:
      return describe_version(record);
    case RecordType::deletion:
      return "gone";
    case RecordType::listed:
      return fmt::format("{}: {} in all", record.topic, record.body["objects"].integer());
    case RecordType::message:
      return describe_message(record);
    case RecordType::tally:
      return record.body.empty() ? "has no users" : "its users: " + abridged(record.body.dump(), longest_text);
    case RecordType::declared:
      return record.topic + ": every object has said what it uses";
    case RecordType::timer:
      return "time to look again";
    case RecordType::decision:
      return describe_decision(record);
    case RecordType::outcome:
      return fmt::format("{}: {}", describe_effect(record.body, record.topic),
                         abridged(describe_result(record.body), longest_text));
    case RecordType::role:
      return record.body["leading"].boolean() ? "leading" : "standing by";
    case RecordType::served:
      return record.topic + (record.body["served"].boolean() ? " is served" : " is not served");
  }
  return {};
}

std::string json_line(const Record& record) {
  Items causes;
  for (const Seq cause : record.causes) causes.emplace_back(number(cause));
  // Written out, since a Json would sort `seq` behind a long body.
  return fmt::format(R"({{"seq":{},"time":"{}","type":"{}","object":{},"causes":{},"topic":{},"body":{},"note":{}}})",
                     number(record.seq), format_time(record.time, 6), name_of(record.type),
                     Json(record.object.text()).dump(), Json(causes).dump(), Json(record.topic).dump(),
                     record.body.dump(), record.note.dump());
}

bool is_withheld(const Record& decision) { return decision.note["withheld"].boolean(); }

bool is_write(const Json& effect_or_outcome) {
  const std::string_view verb = effect_or_outcome["verb"].str();
  return verb == name_of(Verb::create) || verb == name_of(Verb::patch) || verb == name_of(Verb::patch_status) ||
         verb == name_of(Verb::remove);
}

bool changes_things(const Json& effect_or_outcome) {
  return is_write(effect_or_outcome) && effect_or_outcome["verb"].str() != name_of(Verb::patch_status);
}

bool has_writes(const Record& record) {
  if (record.type == RecordType::outcome) return is_write(record.body);
  if (record.type != RecordType::decision) return false;
  for (const Json& effect : record.body.get("made.effects").items()) {
    if (is_write(effect)) return true;
  }
  return false;
}

bool is_failure(const Record& record) {
  if (record.type == RecordType::decision) {
    for (const Json& notice : record.body.get("made.notices").items()) {
      if (notice["warning"].boolean()) return true;
    }
  }
  if (record.type != RecordType::outcome || !record.body) return false;
  const std::int64_t code = record.body["code"].integer();
  const std::string_view verb = record.body["verb"].str();
  if (code == 404 && (verb == name_of(Verb::read) || verb == name_of(Verb::remove))) return false;
  return code == Outcome::unknown || code >= 400 || record.body.get("result.exitCode").integer() != 0;
}

bool is_download(const Key& actor) { return actor.kind() == "Download"; }

std::string describe_result(const Json& outcome) {
  const std::int64_t code = outcome["code"].integer();
  if (code == Outcome::stale) return "not sent, since the object had changed or reckon no longer led";
  std::string text = code == Outcome::unknown ? "no answer" : std::to_string(code);
  if (const Json exit_code = outcome.get("result.exitCode")) text = "exit code " + exit_code.dump();
  if (const Json reason = outcome["reason"])
    text += code == Outcome::unknown ? ", " + reason.string() : " " + reason.string();
  if (text == "200") text += " OK";
  if (text == "201") text += " Created";
  if (const Json message = outcome["message"]) text += ": " + message.string();
  return text;
}

std::string describe(const Key& object) {
  return fmt::format("{} {}{}{}", object.kind(), object.ns(), object.ns().empty() ? "" : "/", object.name());
}

std::string describe(Duration duration) {
  const auto pair = [&](Duration large, char large_unit, Duration small, char small_unit) {
    const std::int64_t rest = duration % large / small;
    return fmt::format("{}{}{}", duration / large, large_unit, rest != 0 ? fmt::format("{}{}", rest, small_unit) : "");
  };
  if (duration >= 24h) return pair(24h, 'd', 1h, 'h');
  if (duration >= 1h) return pair(1h, 'h', 1min, 'm');
  if (duration >= 1min) return pair(1min, 'm', 1s, 's');
  return duration >= 1s ? fmt::format("{:g}s", static_cast<double>(duration / 100ms) / 10)
                        : fmt::format("{}ms", duration / 1ms);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items, std::size_t most) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index == most) return fmt::format("{} and {} more", text, items.size() - index);
    text += (index == 0 ? "" : ", ") + items[index];
  }
  return text;
}

}  // namespace reckon
