#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "adapters/http/responder.hpp"
#include "adapters/http/viewer/marks.hpp"
#include "adapters/http/viewer/viewer.hpp"
#include "tests/adapters/http/viewer/story.hpp"
#include "tests/store/toy_journal.hpp"
#include "tests/support/catch.hpp"

namespace reckon::viewer {
namespace {

const std::vector<Fact>& records() {
  static const std::vector<Fact> all = story();
  return all;
}

// The viewer behind the real HTTP parser, with no socket.
class Site {
 public:
  explicit Site(const std::vector<Fact>& journal = records(), bool include_sensitive = false) {
    write_journal(directory.path(), journal);
    routes_ = routes(JournalReader::open(directory.path()), {directory.path(), include_sensitive});
  }

  std::string send(const std::string& line, const std::string& headers = "Host: 127.0.0.1:80\r\n") const {
    return Responder(routes_).respond(line + " HTTP/1.1\r\n" + headers + "\r\n").answer;
  }
  Json get(const std::string& target, const char* code = "200") const {
    const std::string answer = send("GET " + target);
    REQUIRE_THAT(answer, Catch::StartsWith(std::string("HTTP/1.1 ") + code));
    return parse_json(answer.substr(answer.find("\r\n\r\n")));
  }

  ToyDirectory directory;

 private:
  std::vector<Route> routes_;
};

Window whole_time(Duration step) { return {records().front()->time, records().back()->time, step}; }

TEST_CASE("the viewer answers only to the names of loopback") {
  const Site site;
  for (const char* target : {"GET /", "GET /main.js", "GET /api/source"}) {
    for (const char* host : {"127.0.0.1", "127.0.0.1:9", "localhost:8080", "LocalHost", "[::1]", "[::1]:80"})
      CHECK_THAT(site.send(target, fmt::format("Host: {}\r\n", host)), Contains("HTTP/1.1 200"));
    for (const char* headers : {"", "Host: other.test\r\n", "Host: 127.0.0.1.other.test\r\n", "Host: 80\r\n",
                                "Host: localhost:80.other.test\r\n", "Host: localhost\r\nHost: other.test\r\n"})
      CHECK_THAT(site.send(target, headers), Contains("HTTP/1.1 403") && !Contains(site.directory.path()));
  }
}

TEST_CASE("the viewer only reads, serves only its own files, and lets the page load nothing else") {
  const Site site;
  for (const char* line : {"POST /api/source", "PUT /", "DELETE /api/record?at=1", "PATCH /api/rows"})
    CHECK_THAT(site.send(line), Contains("HTTP/1.1 405"));
  for (const char* line : {"GET /tsconfig.json", "GET /../viewer.cpp", "GET /api"})
    CHECK_THAT(site.send(line), Contains("HTTP/1.1 404"));
  for (const char* line : {"GET /", "GET /api/source", "GET /api/record"})
    CHECK_THAT(site.send(line), Contains("Content-Security-Policy: default-src 'none';") && Contains("nosniff"));
  CHECK_THAT(site.send("GET /main.js"), Contains("Content-Type: text/javascript") && !Contains("innerHTML"));
}

TEST_CASE("a bad parameter of the viewer is refused with its name") {
  const Site site;
  std::string many = "/api/marks?from=1&to=2&step=1";
  for (int index = 0; index < 17; ++index) many += fmt::format("&object=Pod/a/{}", index);
  const std::vector<std::tuple<std::string, const char*, const char*>> cases{
      {"/api/record", "400", "at is missing"},
      {"/api/record?at=0", "400", "at must be a whole number"},
      {"/api/record?at=1x", "400", "at must be a whole number"},
      {"/api/record?at=99999999999999999999", "400", "at must be a whole number"},
      {"/api/record?at=1&at=2", "400", "at has too many values"},
      {"/api/record?at=999999", "404", "there is no record #999999"},
      {"/api/rows?reach=201", "400", "reach must be a whole number from 1 to 200"},
      {"/api/marks?object=Pod/a/b&from=2&to=1&step=1", "400", "to is before from"},
      {"/api/marks?object=Pod/a/b&from=1&to=2&step=0", "400", "step must be"},
      {"/api/marks?object=Pod/a/b&from=0&to=2049&step=1", "400", "at most 2048 steps"},
      {many, "400", "object has too many values"},
      {"/api/search?q=" + std::string(1025, 'a'), "400", "q must have 1 to 1024 bytes"},
      {"/api/family?object=Workspace/team/adda", "404", "did you mean Workspace/team/ada"},
  };
  for (const auto& [target, code, cause] : cases) CHECK_THAT(site.get(target, code)["error"].string(), Contains(cause));
}

TEST_CASE("an object's lanes are those it hears from, itself and its children, also when a child is asked for") {
  const Site site;
  const Json lanes = site.get("/api/family?object=ws/ada")["lanes"];
  CHECK(lanes.find("object", "WorkspaceKind/lab")["role"] == "source");
  CHECK(lanes.find("role", "self")["object"] == "Workspace/team/ada");
  CHECK_THAT(lanes.dump(), Contains("StatefulSet/team/ws-ada") && !Contains("grace"));
  const std::string pod = lanes.to_items().back()["object"].string();
  REQUIRE_THAT(pod, Contains("Pod/team/ws-ada"));
  CHECK(site.get("/api/family?object=" + pod)["lanes"] == lanes);
  CHECK(site.get("/api/family?object=WorkspaceKind/lab")["lanes"].find("object", "Workspace/team/grace")["role"] ==
        "user");
}

TEST_CASE("pages of rows are bounded, and together hold each record once") {
  const Site site;
  std::int64_t at = 1;
  for (bool newer = true; newer;) {
    const Json page = site.get(fmt::format("/api/rows?reach=7&at={}", at));
    CHECK(page["rows"].size() <= 14);
    CHECK(page["older"].boolean() == (at > 7));
    for (const Json& row : page["rows"].items()) {
      if (row["seq"].integer() > at) REQUIRE(row["seq"].integer() == ++at);
    }
    newer = page["newer"].boolean();
  }
  CHECK(at == static_cast<std::int64_t>(records().size()));
}

TEST_CASE("marks count every record, whether they are read at once or a few at a time, in any order of windows") {
  const Site site;
  const JournalReader reader = JournalReader::open(site.directory.path());
  const History history(reader);
  const std::vector<Key> lanes{Key("Workspace/team/grace"), Key("WorkspaceKind/lab")};
  const Json whole = MarkCache(history).marks(lanes, whole_time(24h));
  std::set<std::string> marks;
  for (const Key& lane : lanes) {
    std::int64_t count = 0;
    std::set<std::string> own;
    for (const Json& crowd : whole["lanes"][lane.text()].items()) {
      count += crowd.at(3).integer();
      CHECK(own.insert(crowd.at(2).string()).second);
    }
    CHECK(count ==
          std::count_if(records().begin(), records().end(), [&](const Fact& one) { return one->object == lane; }));
    marks.merge(own);
  }
  CHECK(marks == std::set<std::string>{"decision", "edit", "failure", "look", "message", "other", "write"});

  MarkCache cache(history);
  const Instant start = records().front()->time;
  int partial_answers = 0;
  for (const auto& [from, to] : {std::pair(9s, 12s), {1s, 10s}, {22s, 25s}, {24s, 40s}, {2s, 3s}, {0s, 60s}}) {
    const Window window{start + from, start + to, 1s};
    while (cache.marks(lanes, window, 4)["partial"].boolean()) REQUIRE(++partial_answers < 1000);
    CHECK(cache.marks(lanes, window, 4) == MarkCache(history).marks(lanes, window));
  }
  CHECK(partial_answers > 0);
}

TEST_CASE("search finds objects by any part of their name, records by their text, and moments") {
  const Site site;
  CHECK(site.get("/api/search?q=ADA")["objects"].at(0) == "Workspace/team/ada");
  CHECK_THAT(site.get("/api/search?q=sts%20gra")["objects"].at(0).string(), Contains("StatefulSet/team/ws-grace"));
  CHECK(site.get("/api/search?q=forbidden")["records"].find("type", "outcome")["mark"] == "failure");
  CHECK(site.get("/api/search?q=%2312").get("moment.seq") == 12);
  const Json wide = site.get("/api/search?q=e");
  CHECK(wide["objects"].size() == 10);
  CHECK(wide["moreObjects"].integer() > 0);
  CHECK(site.get("/api/search?q=%20/")["objects"].empty());
}

TEST_CASE("the viewer leaves out sensitive records unless it is told otherwise") {
  const bool included = GENERATE(false, true);
  const Site site(records(), included);
  for (const std::string& target :
       {fmt::format("/api/record?at={}", records().size()), std::string("/api/state?object=Workflow/team/secret")})
    CHECK((site.get(target).dump().find(secret_value) != std::string::npos) == included);
  if (included) return;
  for (const char* target : {"/api/overview", "/api/rows?reach=5", "/api/why?object=Workflow/team/secret",
                             "/api/search?q=secret", "/api/search?q=horse"})
    CHECK_THAT(site.get(target).dump(), !Contains(secret_value));
}

TEST_CASE("every record can be inspected") {
  const Site site;
  for (const Fact& record : records())
    CHECK(site.get(fmt::format("/api/record?at={}", number(record->seq))).get("row.object") == record->object.text());
}

TEST_CASE("an empty journal is shown, and a refresh shows what it has gained") {
  const Site site(std::vector<Fact>{});
  CHECK(site.get("/api/overview")["lanes"].empty());
  CHECK(site.get("/api/rows?reach=1")["rows"].empty());
  write_journal(site.directory.path(), records());
  CHECK(site.get("/api/source")["records"] == 0);
  CHECK(site.get("/api/source?refresh=1")["records"] == records().size());
  CHECK(site.get("/api/overview")["failures"].at(0)["object"] == "Workspace/team/grace");

  remove_tree(site.directory.path());
  CHECK_THAT(site.get("/api/source?refresh=1", "500")["error"].string(), Contains(site.directory.path()));
  CHECK(site.get("/api/source")["records"] == records().size());
}

}  // namespace
}  // namespace reckon::viewer
