// Packed values, and the records, decisions and outcomes that are made of them. An input that starts with a bracket
// is JSON text, which lets seeds be read; any other is packed bytes.
#include "actors/engine/step.hpp"
#include "events/record.hpp"
#include "tests/fuzz/target.hpp"

namespace reckon::fuzz {
namespace {

// Takes the value apart with its accessors and packs it anew. `height` becomes at least that of its deepest part.
Json rebuilt(const Json& value, int depth, int& height) {
  height = std::max(height, depth);
  Items items;
  Members members;
  for (const Json& item : value.items()) items.push_back(rebuilt(item, depth + 1, height));
  for (const auto& [key, member] : value.members()) {
    require(value[key] == member, "a member is found by its key");
    members.emplace(key, rebuilt(member, depth + 1, height));
  }
  require(value.size() == items.size() + members.size(), "the size is the number of elements");
  switch (value.type()) {
    case Json::Type::null:
      return {};
    case Json::Type::boolean:
      return value.boolean();
    case Json::Type::integer:
      return value.integer();
    case Json::Type::real:
      return value.real();
    case Json::Type::string:
      return value.str();
    case Json::Type::array:
      return items;
    case Json::Type::object:
      return members;
  }
  return {};
}

void check_value(const Json& value, bool from_text) {
  int height = 0;
  require(rebuilt(value, 1, height) == value, "equal values have equal bytes");
  require(Json::from_bytes(value.bytes()) == value, "packed bytes read back");
  const std::string text = value.dump();
  if (height >= max_json_depth) return;
  const Json reread = parse_json(text);
  // Packed bytes can hold what text cannot: infinities, and strings that are not UTF-8.
  require(from_text ? reread == value : parse_json(reread.dump()) == reread, "text reads back");
}

void check_made(const Json& made) {
  const auto decision = unless_refused<JsonError>([&] { return decode_made(made); });
  if (!decision) return;
  const Decision again = decode_made(encode_made(*decision));
  require(again.reason == decision->reason && again.effects == decision->effects &&
              again.messages == decision->messages && again.notices == decision->notices &&
              again.wake == decision->wake && again.memo == decision->memo,
          "a decision reads back");
}

void check_outcome(const Json& body) {
  auto outcome = unless_refused<JsonError>([&] { return decode_outcome(body); });
  if (!outcome) return;
  outcome->retry_after = std::max(outcome->retry_after, Duration());  // No wait is written as none.
  require(decode_outcome(encode(*outcome)) == *outcome, "an outcome reads back");
}

void check_record(const Json& encoded) {
  const auto record = unless_refused<JsonError>([&] { return decode_record(encoded); });
  if (!record) return;
  require(record->seq != Seq::none && !name_of(record->type).empty(), "a record has a position and a type");
  require(decode_record(encode(*record)) == *record, "a record reads back");
  require(parse_time(format_time(record->time, 6)).has_value(), "a record's time prints as a time");
  require(references_of(*record).size() > record->body.get("saw.facts").to_items().size(),
          "a decision refers to its start and to each fact");
  check_made(record->body["made"]);
  check_outcome(record->body);
}

void check(std::string_view input) {
  const bool is_text = input.starts_with('[') || input.starts_with('{');
  const auto value = unless_refused<JsonError>([&] { return is_text ? parse_json(input) : Json::from_bytes(input); });
  if (!value) return;
  check_value(*value, is_text);
  check_record(*value);
}

const Target target("records", check);

}  // namespace
}  // namespace reckon::fuzz
