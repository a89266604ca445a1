#include "events/digest.hpp"
#include "events/effect.hpp"
#include "events/merge_patch.hpp"
#include "events/quantity.hpp"
#include "events/record.hpp"
#include "events/source.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

std::string nested(int depth) { return std::string(depth, '[') + std::string(depth, ']'); }

TEST_CASE("reading JSON never fails, and a part outlives its whole") {
  const Json part = R"({"a": {"b": [1, {"name": "x"}], "no": false}})"_json["a"];
  CHECK(part["b"].find("name", "x") == part["b"].at(1));
  CHECK_FALSE(part.get("b.c.d"));
  CHECK_FALSE(part["b"].at(2));
  CHECK(part["no"]);
  CHECK(part["b"].integer(7) == 7);
  CHECK(part.str().empty());
}

TEST_CASE("parsing keeps what a shape names, and the last of repeated keys") {
  const Json shape = R"({"list": {"keep": true}, "map": {"*": true, "drop": false}})"_json;
  CHECK(parse_json(R"({"list": [{"keep": 1, "x": 2}], "map": {"a": 1, "drop": 2, "a": 3}, "x": 4})", shape) ==
        R"({"list": [{"keep": 1}], "map": {"a": 3}})"_json);
}

TEST_CASE("text that is not JSON, or is too deep, is refused") {
  for (const char* text : {"", "{", "[1,]", "nul", "1 2", "\"\xff\""}) CHECK_THROWS_AS(parse_json(text), JsonError);
  CHECK_THROWS_WITH(parse_json(nested(100'000)), Contains("nested"));
  CHECK(Json("a\xff").dump() == "\"a\xEF\xBF\xBD\"");
}

TEST_CASE("the deepest object that parses still reads back from inside a record") {
  const Effect effect{.verb = Verb::create, .body = parse_json(nested(max_json_depth - 1))};
  const Record record{.seq = Seq{7},
                      .type = RecordType::decision,
                      .object = Key("Kind", "ns", "name"),
                      .causes = {Seq{1}, Seq{5}},
                      .body = Json().with_path("made.effects", Json::array({encode(effect)}))};
  CHECK(decode_record(Json::from_bytes(encode(record).bytes())) == record);

  Json deeper;
  for (int depth = 0; depth < 3 * max_json_depth; ++depth) deeper = Json::array({deeper});
  CHECK_THROWS_WITH(Json::from_bytes(deeper.bytes()), Contains("nested"));
}

TEST_CASE("a packed number has one spelling, so that equal values have equal bytes") {
  using namespace std::string_literals;
  const std::string nine_full(9, '\xFF');
  CHECK(Json::from_bytes("\3" + nine_full + "\1") == std::numeric_limits<std::int64_t>::min());
  CHECK_THROWS_WITH(Json::from_bytes("\3" + nine_full + "\3"), Contains("too long"));
  for (const std::string& bytes : {"\3\x82\0"s, "\5\x80\0"s, "\7\3\x80\0\0"s}) {
    CHECK_THROWS_WITH(Json::from_bytes(bytes), Contains("padded"));
  }
}

TEST_CASE("effects and outcomes survive their encoding, and a wrong record is refused") {
  const Effect effect{"slot", Verb::patch_status, "source", Key("Kind/name"), "uid", "7", R"({"a": null})"_json};
  const Outcome outcome{Verb::exec, Key("Pod/ns/a"), 429, "Reason", "message", 3s, R"({"exitCode": 1})"_json};
  CHECK(decode_effect(encode(effect)) == effect);
  CHECK(decode_outcome(encode(outcome)) == outcome);
  CHECK_THROWS_AS(decode_effect(R"({"verb": "explode"})"_json), JsonError);
  CHECK_THROWS_AS(decode_record("[1, 2]"_json), JsonError);
  CHECK_THROWS_WITH(decode_record(R"([1, 0, 99, "", "", [], null, null])"_json), Contains("unknown type"));
}

TEST_CASE("a merge patch removes with null, and replaces lists whole") {
  const Json from = R"({"a": {"b": 1, "c": 2}, "list": [1, 2], "same": 1})"_json;
  const Json to = R"({"a": {"b": 1}, "list": [1], "same": 1})"_json;
  CHECK(merge_patch_between(from, to) == R"({"a": {"c": null}, "list": [1]})"_json);
  CHECK(apply_merge_patch("[1]"_json, R"({"a": {"b": null}})"_json) == R"({"a": {}})"_json);
}

TEST_CASE("quantities are exact, rounded up, and refused if malformed or vast") {
  CHECK(Quantity::parse("1.5Gi").value() == Quantity::parse("1610612736"));
  CHECK(Quantity::parse("0.1n").value() == Quantity::parse("1n"));
  CHECK(Quantity::parse("1E").value() == Quantity::parse("1E+18"));
  CHECK(Quantity::from_json(0.25).value() == Quantity::parse("+250m"));
  for (const char* text : {"", ".", "Gi", "1K", "1 ", "1.2.3", "1e", "1e+-3", "1gi", "1e99", "1e1000"}) {
    INFO(text);
    CHECK_FALSE(Quantity::parse(text));
  }
}

TEST_CASE("times are RFC 3339 and durations are Go's") {
  CHECK(format_time(parse_time("2024-02-29T23:30:00.123456789-01:00").value(), 3) == "2024-03-01T00:30:00.123Z");
  for (const char* text : {"", "2023-02-29T00:00:00Z", "2024-01-01T24:00:00Z", "2024-01-01T00:00:00",
                           "2024-01-01T00:00:00.Z", "2024-01-01 00:00:00Z", "2024-01-01T00:00:00+25:00"}) {
    INFO(text);
    CHECK_FALSE(parse_time(text));
  }
  CHECK(parse_duration("1d1h30m1.5s").value() == 25h + 30min + 1500ms);
  CHECK(parse_duration("-250ms").value() == -250ms);
  for (const char* text : {"", "5", "s", "1x", "1..2s", "1h-1m", "999999999d"}) {
    INFO(text);
    CHECK_FALSE(parse_duration(text));
  }
}

TEST_CASE("a time beyond the years of RFC 3339 prints as the nearest within them") {
  CHECK(format_time(Instant::min()) == "0000-01-01T00:00:00Z");
  CHECK(format_time(Instant::max(), 6) == "9999-12-31T23:59:59.999999Z");
}

TEST_CASE("digests match the published vectors, and bad base64 is refused") {
  CHECK(sha256_hex("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(hmac_sha256_hex("Jefe", "what do ya want for nothing?") ==
        "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  CHECK(base64_decode("aG\nk=").value() == "hi");
  for (const char* text : {"a", "====", "a=Gk", "aG!k", "AAAA----"}) {
    INFO(text);
    CHECK_FALSE(base64_decode(text));
  }
}

TEST_CASE("keys, paths and versions") {
  CHECK(Key("Kind", "", "name").ns().empty());
  CHECK(Key("Kind/ns/name").ns() == "ns");
  CHECK(Resource{"apps/v1", "Set", "sets"}.path("ns", "../x?y") == "/apis/apps/v1/namespaces/ns/sets/..%2Fx%3Fy");
  CHECK(Resource{"v1", "Node", "nodes", false}.path("ns") == "/api/v1/nodes");
  CHECK(is_older("9", "10"));
  CHECK_FALSE(is_older("10", "10"));
  CHECK_FALSE(is_older("a", "b"));
}

}  // namespace
}  // namespace reckon
