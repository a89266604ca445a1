#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include "events/digest.hpp"
#include "events/merge_patch.hpp"
#include "events/quantity.hpp"
#include "events/time.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

template <class Property>
void check_property(Property property) {
  rc::detail::TestParams params;
  params.seed = 1;
  params.maxSuccess = 300;
  rc::detail::TestListenerAdapter silent;
  const auto result = rc::detail::checkProperty(rc::detail::toProperty(property), {}, params, silent, {});
  std::ostringstream account;
  rc::detail::printResultMessage(result, account);
  INFO(account.str());
  CHECK(result.template is<rc::detail::SuccessResult>());
}

std::int64_t between(std::int64_t least, std::int64_t limit) {
  return *rc::gen::resize(100, rc::gen::inRange(least, limit));
}
std::size_t below(std::size_t limit) { return static_cast<std::size_t>(between(0, static_cast<std::int64_t>(limit))); }

std::string some_text() {
  static const std::vector<std::string> pieces{"a", "b", "\"", "\\", "\n", {'\0'}, "€", "😀", std::string(130, 'x')};
  std::string text;
  for (std::size_t count = below(3); count > 0; --count) text += pieces[below(pieces.size())];
  return text;
}

Json some_value(int depth);

// With no null members, which a merge patch cannot set.
Json some_object(int depth) {
  Members members;
  for (std::size_t count = below(5); count > 0; --count) members[some_text()] = some_value(depth - 1);
  return members;
}

Json some_value(int depth) {
  switch (below(depth > 0 ? 7 : 4)) {
    case 0:
      return below(2) == 0;
    case 1:
      return *rc::gen::arbitrary<std::int64_t>();
    case 2:
      return static_cast<double>(*rc::gen::arbitrary<std::int64_t>()) / 8;
    case 3:
      return some_text();
    case 4:
      return Json::array({some_value(depth - 1), nullptr, some_value(depth - 1)});
    default:
      return some_object(depth);
  }
}

TEST_CASE("any value survives its text and its bytes") {
  check_property([] {
    const Json value = some_value(3);
    return parse_json(value.dump()) == value && Json::from_bytes(value.bytes()) == value;
  });
}

TEST_CASE("an object's bytes do not depend on the order in which it was built") {
  check_property([] {
    const Json object = some_object(3);
    const Members members = object.to_members();
    const std::vector<std::pair<std::string, Json>> backwards(members.rbegin(), members.rend());
    Json built = Json::object();
    for (const auto& [key, value] : backwards) built = built.with(key, 0).with(key, value);
    return built.bytes() == object.bytes();
  });
}

TEST_CASE("damaged bytes are refused, or give a value that can be read whole") {
  check_property([] {
    std::string bytes(some_object(3).bytes());
    const bool cut = below(4) == 0;
    const std::size_t position = below(bytes.size());
    bytes[position] = static_cast<char>(below(256));
    if (cut) bytes.resize(position);
    try {
      const Json value = Json::from_bytes(bytes);
      return !cut && parse_json(value.dump()).type() == value.type();
    } catch (const JsonError& error) {
      return std::string_view(error.what()).starts_with("damaged");
    }
  });
}

TEST_CASE("the patch between two objects turns one into the other, and is empty only if they are equal") {
  check_property([] {
    const Json from = some_object(3);
    const Json to = below(2) == 0 ? some_object(3) : apply_merge_patch(from, some_object(2));
    const Json patch = merge_patch_between(from, to);
    return apply_merge_patch(from, patch) == to && patch.empty() == (from == to);
  });
}

TEST_CASE("a quantity is the same in every spelling, and ordered as its number") {
  check_property([] {
    const std::int64_t count = between(-1'000'000'000, 1'000'000'000);
    const auto spelled = [](std::int64_t number, const char* suffix) {
      return Quantity::parse(std::to_string(number) + suffix).value();
    };
    return spelled(count, "") == spelled(count * 1000, "m") && spelled(count, "Mi") == spelled(count * 1024, "Ki") &&
           spelled(count, "G") == spelled(count, "e9") && spelled(count, "n") < spelled(count + 1, "n");
  });
}

TEST_CASE("any instant and any bytes survive their text") {
  check_property([] {
    const Instant time = from_unix_micros(between(-60'000'000'000'000'000, 250'000'000'000'000'000));
    const auto bytes = *rc::gen::arbitrary<std::string>();
    return parse_time(format_time(time, 6)) == time &&
           parse_time(format_time(time)) == std::chrono::floor<std::chrono::seconds>(time) &&
           base64_decode(base64_encode(bytes)) == bytes;
  });
}

}  // namespace
}  // namespace reckon
