#include "store/capture_format.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "events/digest.hpp"

namespace reckon::capture {
namespace {

constexpr std::size_t record_type_count = static_cast<std::size_t>(RecordType::served) + 1;

std::string seal_for(std::uint64_t sum) { return fmt::format(R"(,"sum":"{:016x}"}})", sum); }

RecordType type_named(const Json& name) {
  for (std::size_t index = 0; index < record_type_count; ++index) {
    if (name_of(static_cast<RecordType>(index)) == name.str()) return static_cast<RecordType>(index);
  }
  throw JsonError("its type is not one that this build of reckon knows");
}

Seq seq_from(const Json& value) {
  if (value.type() != Json::Type::integer || value.integer() <= 0)
    throw JsonError("a position is not a positive integer");
  return static_cast<Seq>(value.integer());
}

Record from_fields(const Json& line) {
  const std::optional<Instant> time = parse_time(line["time"].str());
  if (!time) throw JsonError("its time is not in RFC 3339");
  Record record{.seq = seq_from(line["seq"]),
                .time = *time,
                .type = type_named(line["type"]),
                .object = Key(line["object"].str()),
                .topic = line["topic"].string(),
                .body = line["body"],
                .note = line["note"]};
  for (const Json& cause : line["causes"].items()) record.causes.push_back(seq_from(cause));
  return record;
}

Record from_packed(const Json& packed) {
  const std::optional<std::string> bytes = base64_decode(packed.str());
  if (!bytes) throw JsonError("its packed form is not base64");
  return decode_record(Json::from_bytes(*bytes));
}

bool reads_back(const std::string& line, const Record& record) {
  try {
    return from_fields(parse_json(line)) == record;
  } catch (const JsonError&) {
    return false;
  }
}

}  // namespace

std::string Chain::seal(std::string_view object) {
  std::string line(object.substr(0, object.size() - 1));
  sum_ = XXH64(line.data(), line.size(), sum_);
  return line.append(seal_for(sum_)) += '\n';
}

bool Chain::accept(std::string_view line) {
  static const std::size_t seal_size = seal_for(0).size();
  const std::string_view content = line.substr(0, line.size() - std::min(line.size(), seal_size));
  const std::uint64_t sum = XXH64(content.data(), content.size(), sum_);
  if (line.substr(content.size()) != seal_for(sum)) return false;
  sum_ = sum;
  return true;
}

std::string record_line(const Record& record, bool on_timeline) {
  const std::string head = fmt::format(R"({{"seq":{}{})", number(record.seq), on_timeline ? "" : R"(,"seen":true)");
  Items causes;
  for (const Seq cause : record.causes) causes.emplace_back(number(cause));
  std::string line =
      fmt::format(R"({},"time":"{}","type":"{}","object":{},"topic":{},"causes":{},"body":{},"note":{}}})", head,
                  format_time(record.time, 6), name_of(record.type), Json(record.object.text()).dump(),
                  Json(record.topic).dump(), Json(causes).dump(), record.body.dump(), record.note.dump());
  if (reads_back(line, record)) return line;
  // JSON has no way to say some values, such as bytes that are not UTF-8.
  return fmt::format(R"({},"packed":"{}"}})", head, base64_encode(encode(record).bytes()));
}

Record record_in(const Json& line) {
  Record record = line["packed"] ? from_packed(line["packed"]) : from_fields(line);
  // Those who follow causes count on coming to an end.
  if (std::any_of(record.causes.begin(), record.causes.end(), [&](Seq cause) { return cause >= record.seq; }))
    throw JsonError("a cause does not come before its record");
  return record;
}

}  // namespace reckon::capture
