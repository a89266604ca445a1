#include "events/record.hpp"

#include <array>

#include "events/packing.hpp"

namespace reckon {
namespace {

constexpr std::array<std::string_view, 13> type_names{"start",  "observation", "deletion", "listed",   "message",
                                                      "tally",  "declared",    "timer",    "decision", "outcome",
                                                      "answer", "role",        "served"};

Seq to_seq(const Json& value) { return Seq{static_cast<std::uint64_t>(value.integer())}; }

}  // namespace

std::string_view name_of(RecordType type) { return type_names.at(static_cast<std::size_t>(type)); }

Json encode(const Record& record) {
  Packer packer;
  const std::size_t fields = packer.open(Tag::array);
  packer.integer(static_cast<std::int64_t>(record.seq));
  packer.integer(unix_micros(record.time));
  packer.integer(static_cast<std::int64_t>(record.type));
  packer.string(record.object.text());
  packer.string(record.topic);
  const std::size_t causes = packer.open(Tag::array);
  for (const Seq cause : record.causes) packer.integer(static_cast<std::int64_t>(cause));
  packer.close(causes);
  packer.raw(record.body.bytes());
  packer.raw(record.note.bytes());
  packer.close(fields);
  return packer.finish();
}

Record decode_record(const Json& encoded) {
  std::array<Json, 8> fields;
  std::size_t count = 0;
  for (const Json& field : encoded.items()) {
    if (count < fields.size()) fields[count] = field;
    ++count;
  }
  if (count != fields.size() || fields[0].integer() <= 0) throw JsonError("damaged record: wrong fields");
  const auto type = static_cast<std::size_t>(fields[2].integer(-1));
  if (type >= type_names.size()) throw JsonError("record of unknown type " + fields[2].dump());
  Record record{.seq = to_seq(fields[0]),
                .time = from_unix_micros(fields[1].integer()),
                .type = static_cast<RecordType>(type),
                .object = Key(fields[3].str()),
                .topic = fields[4].string(),
                .body = std::move(fields[6]),
                .note = std::move(fields[7])};
  for (const Json& cause : fields[5].items()) record.causes.push_back(to_seq(cause));
  return record;
}

}  // namespace reckon
