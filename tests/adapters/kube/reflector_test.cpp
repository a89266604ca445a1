#include "adapters/kube/reflector.hpp"

#include "adapters/kube/salvage.hpp"
#include "tests/adapters/kube/scripted_api.hpp"

namespace reckon {
namespace {

using Texts = std::vector<std::string>;

std::string pod(const std::string& name, const std::string& version, const std::string& spec = "{}") {
  return R"({"metadata":{"namespace":"ns","name":")" + name + R"(","resourceVersion":")" + version + R"("},"spec":)" +
         spec + "}";
}
std::string event(const std::string& type, const std::string& object) {
  return R"({"type":")" + type + R"(","object":)" + object + "}\n";
}
ApiResponse page(const std::string& version, const std::string& items, const std::string& token = "") {
  return {200, R"({"metadata":{"resourceVersion":")" + version + R"(","continue":")" + token + R"("},"items":[)" +
                   items + "]}"};
}

struct Reflecting : Inlet, Telemetry {
  std::string_view cursor() const override { return version; }
  void list_began() override { seen.emplace_back("began"); }
  void listed(Sighting sighting) override { seen.push_back("listed " + std::string(sighting.key.name())); }
  void list_ended(std::string_view at) override { note("ended", at); }
  void caught_up() override { seen.emplace_back("caught up"); }
  void changed(Sighting sighting) override { note("changed", sighting.version); }
  void deleted(Sighting sighting) override { note("deleted", sighting.version); }
  void bookmark(std::string_view at) override { note("bookmark", at); }
  bool accepting() const override { return seen.size() < room; }
  void listed(std::string_view /*source*/) override { ++lists; }

  void note(const std::string& what, std::string_view at) {
    version = at;
    seen.push_back(what + " " + version);
  }
  void start(std::string_view saved) {
    version = saved;
    reflector.emplace(loop, api, *this, intake, Selection{&source, "ns", "c=d"}, *this,
                      [this](const std::string& message) { refusals.push_back(message); });
    loop.advance();
  }
  // Leaves a watch from version 5 open, with nothing seen.
  void start_watching() {
    start("");
    api.last().end(page("5", ""));
    api.last().emit("");
    seen.clear();
  }
  bool healthy() const { return reflector && reflector->healthy(); }
  bool is_listing() { return !api.last().chunk; }
  bool is_watching_from(const std::string& at) {
    return api.last().open && api.last().path.find("&resourceVersion=" + at + "&") != std::string::npos;
  }

  FakeLoop loop;
  ScriptedApi api;
  Source source{
      .id = "test/pods", .resource = {"v1", "Pod", "pods"}, .label = "app", .field_selector = "a=b", .shape = true};
  Intake intake{source, "key"};
  std::string version;
  Texts seen, refusals;
  std::size_t room = 1000;
  int lists = 0;
  std::optional<Reflector> reflector;
};

TEST_CASE("lines are the same wherever the stream is split") {
  const std::string stream = "one\n\nthree and more\n4\nunfinished";
  for (std::size_t size = 1; size <= stream.size(); ++size) {
    LineSplitter splitter(14);
    Texts lines;
    for (std::size_t at = 0; at < stream.size(); at += size) {
      REQUIRE(splitter.feed(stream.substr(at, size),
                            [&](std::string_view line) { return !lines.emplace_back(line).empty(); }));
    }
    CHECK(lines == Texts{"one", "three and more", "4"});
    CHECK_FALSE(splitter.feed("12345", [](std::string_view) { return true; }));
  }
}

TEST_CASE("salvage tames deep nesting and huge integers, and leaves strings alone") {
  const auto nested = [](std::size_t depth, const std::string& core) {
    return std::string(depth, '[') + core + std::string(depth, ']');
  };
  CHECK(salvage_json(nested(5000, R"("]")")) == nested(salvaged_depth, "null"));
  CHECK(salvage_json("[100000000000000000000,-7,1.100000000000000000000]") ==
        "[100000000000000000000.0,-7,1.100000000000000000000]");
  const std::string quoted = R"({"a\"":")" + nested(500, "100000000000000000000") + R"(\\"})";
  CHECK(salvage_json(quoted) == quoted);
}

TEST_CASE_METHOD(Reflecting, "a reflector lists in pages and then watches from the list's version") {
  start("");
  const std::string selectors = "&labelSelector=app&fieldSelector=a%3Db%2Cc%3Dd";
  CHECK(api.last().path == "/api/v1/namespaces/ns/pods?limit=200" + selectors);
  api.last().end(page("9", pod("a", "3"), "x/y"));
  CHECK(api.last().path == "/api/v1/namespaces/ns/pods?limit=200&continue=x%2Fy" + selectors);
  api.last().end(page("9", pod("b", "4")));
  REQUIRE(is_watching_from("9"));
  CHECK_THAT(api.last().path, Contains("allowWatchBookmarks=true") && Contains(selectors));
  CHECK_FALSE(healthy());
  api.last().emit(event("ADDED", pod("c", "10")) + event("DELETED", pod("a", "11")) + event("BOOKMARK", pod("", "12")));
  loop.advance(4min);
  CHECK(seen == Texts{"began", "listed a", "listed b", "ended 9", "changed 10", "deleted 11", "bookmark 12"});
  CHECK(healthy());
  CHECK(lists == 1);
  reflector.reset();
  loop.advance(1h);
  CHECK(api.open_calls() == 0);
}

TEST_CASE_METHOD(Reflecting, "a resumed reflector does not list, and says once that it has caught up") {
  start("7");
  REQUIRE(is_watching_from("7"));
  loop.advance(5s);
  CHECK(seen.empty());
  api.last().emit("");
  const auto [gap, events] = GENERATE(std::pair(50ms, 3), std::pair(90ms, 22));
  for (int i = 0; i < events; ++i) {
    loop.advance(gap);
    api.last().emit(event("MODIFIED", pod("a", "8")));
  }
  CHECK(seen.back() == "changed 8");
  loop.advance(events == 3 ? 100ms : 20ms);
  CHECK(seen.back() == "caught up");
  api.last().end({200});
  loop.advance();
  api.last().emit("");
  loop.advance(3min);
  CHECK(std::count(seen.begin(), seen.end(), "caught up") == 1);
  CHECK(api.calls.size() == 2);
}

TEST_CASE_METHOD(Reflecting, "a watch that ends resumes at once from its last whole event") {
  start_watching();
  api.last().emit(event("ADDED", pod("a", "6")) + R"({"type":"ADD)");
  api.last().end({.code = 200, .error = GENERATE("", "connection reset")});
  CHECK(api.await_call(loop) == 0s);
  CHECK(healthy());
  REQUIRE(is_watching_from("6"));
  api.last().emit(event("ADDED", pod("b", "7")));
  CHECK(seen == Texts{"changed 6", "changed 7"});
}

TEST_CASE_METHOD(Reflecting, "each way in which a watch fails has its remedy") {
  struct Row {
    std::string line;  // In the stream; if empty, `response` ends the request.
    ApiResponse response;
    bool relists;
    Duration least, most;
  };
  const auto error = [](int code) { return event("ERROR", status_json(code, "Reason").dump()); };
  const std::string ahead =
      status_json(504, "Timeout", "", R"({"causes":[{"reason":"ResourceVersionTooLarge"}]})"_json).dump();
  const std::vector<Row> rows{
      {error(410), {}, true, 0s, 0s},
      {"", {410, "gone"}, true, 0s, 0s},
      {"", {504, ahead}, true, 0s, 0s},
      {event("ERROR", ahead), {}, true, 0s, 0s},
      {error(429), {}, false, 800ms, 1600ms},
      {error(500), {}, true, 800ms, 1600ms},
      {"<html>\n", {}, true, 800ms, 1600ms},
      {"", {200}, false, 800ms, 1600ms},
      {"", {0, "", "connection refused"}, false, 800ms, 1600ms},
      {"", {503, "busy"}, false, 800ms, 1600ms},
      {"", {429, "slow down", "", 7s}, false, 7s, 8s},
      {"", {404, "404 page not found"}, true, 10s, 11s},
  };
  const Row& row = rows.at(GENERATE(range<std::size_t>(0, 12)));
  CAPTURE(row.line, row.response.code);
  start_watching();
  row.line.empty() ? api.last().end(row.response) : api.last().emit(row.line + event("ADDED", pod("late", "6")));
  CHECK(healthy() == (row.most == 0s));
  const Duration waited = api.await_call(loop);
  CHECK((row.least <= waited && waited <= row.most));
  CHECK((row.relists ? is_listing() : is_watching_from("5")));
  CHECK(api.open_calls() == 1);
  CHECK(seen.empty());
}

TEST_CASE_METHOD(Reflecting, "an event over the size limit leads to a list") {
  start_watching();
  api.last().emit(std::string(LineSplitter::default_max_line_bytes + 1, ' '));
  api.await_call(loop);
  CHECK(is_listing());
}

TEST_CASE_METHOD(Reflecting, "a watch that never opens is given up") {
  start("5");
  CHECK(api.await_call(loop) < 40s);
  CHECK(api.open_calls() == 1);
  CHECK(is_watching_from("5"));
}

TEST_CASE_METHOD(Reflecting, "a version that expires again at once does not make a busy loop") {
  start("5");
  api.last().end({410});
  CHECK(api.await_call(loop) == 0s);
  api.last().end(page("9", ""));
  api.last().end({410});
  CHECK(api.await_call(loop) >= 800ms);
}

TEST_CASE_METHOD(Reflecting, "a list whose token expires begins again, unpaged") {
  start("");
  api.last().end(page("9", pod("a", "3"), "token"));
  api.last().end({410, status_json(410, "Expired").dump()});
  loop.advance();
  CHECK_THAT(api.last().path, Contains("limit=0") && !Contains("continue"));
  api.last().end(page("12", pod("b", "4")));
  CHECK(seen == Texts{"began", "listed a", "began", "listed b", "ended 12"});
}

TEST_CASE_METHOD(Reflecting, "a page that is cut short is asked for again") {
  start("");
  api.last().end(page("9", pod("a", "3"), "token"));
  api.last().end({200, "{", "connection reset"});
  api.await_call(loop);
  CHECK_THAT(api.last().path, Contains("continue=token"));
  CHECK(seen == Texts{"began", "listed a"});
}

TEST_CASE_METHOD(Reflecting, "a missing permission is named once, and retried ever more slowly until it is granted") {
  start("5");
  Duration waited{};
  for (int i = 0; i < 9; ++i) {
    api.last().answer(403, status_json(403, "Forbidden", "no"));
    waited = api.await_call(loop);
  }
  CHECK((waited >= 30s && waited <= 60s));
  CHECK(refusals == Texts{"permission to watch pods in namespace ns is missing (403): no"});
  api.last().emit("");
  loop.advance(3min);
  CHECK(healthy());
  api.calls.at(9).end({401});
  CHECK(api.await_call(loop) <= 1600ms);
  CHECK_THAT(refusals.back(), Contains("refused the credentials"));
}

TEST_CASE_METHOD(Reflecting, "a silent watch is relisted only if its cursor is ahead of the server") {
  start("500");
  api.last().emit("");
  CHECK(api.await_call(loop) == 90s);
  CHECK_THAT(api.last().path, Contains("limit=1&"));
  const bool restored = GENERATE(false, true);
  api.last().end(page(restored ? "90" : "500", ""));
  loop.advance(3min);
  CHECK(api.calls.front().open == !restored);
  CHECK(api.calls.size() == (restored ? 3U : 2U));
  CHECK(api.open_calls() == 1);
}

TEST_CASE_METHOD(Reflecting, "back-pressure closes the watch, which later resumes where it stopped") {
  start_watching();
  room = 1;
  api.last().emit(event("ADDED", pod("a", "6")) + event("ADDED", pod("b", "7")));
  loop.advance(1min);
  CHECK(api.open_calls() == 0);
  CHECK(healthy());
  room = 10;
  api.await_call(loop);
  CHECK(is_watching_from("6"));
}

TEST_CASE_METHOD(Reflecting, "an object that the parser refuses stops neither a list nor a watch") {
  const std::string spec = GENERATE(std::string(900, '[') + std::string(900, ']'), std::string(21, '9'));
  start("");
  api.last().end(page("9", pod("odd", "3", spec) + "," + pod("b", "4")));
  api.last().emit(event("MODIFIED", pod("odd", "10", spec)) + event("MODIFIED", pod("b", "11")));
  CHECK(seen == Texts{"began", "listed odd", "listed b", "ended 9", "changed 10", "changed 11"});
}

}  // namespace
}  // namespace reckon
