#include "adapters/cli/bench_output.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "adapters/sim/load/estimate.hpp"
#include "adapters/sim/load/report/chart.hpp"
#include "adapters/sim/load/report/figures.hpp"
#include "adapters/sim/load/report/page.hpp"
#include "adapters/sim/load/report/series.hpp"
#include "store/files.hpp"
#include "tests/support/catch.hpp"

namespace reckon::load {
namespace {

struct Scratch {
  Scratch() { REQUIRE(::mkdtemp(path.data()) != nullptr); }
  ~Scratch() { remove_tree(path); }
  std::string put(const std::string& name, const std::string& text) const {
    const std::filesystem::path file = path + "/" + name;
    make_directories(file.parent_path());
    std::ofstream(file) << text;
    return file;
  }

  std::string path = std::filesystem::temp_directory_path() / "reckon-output-XXXXXX";
};

Result result_with(double p99, std::uint64_t count) {
  ScenarioResult burst{.name = "burst", .shape = {.system = "workspaces", .count = count}};
  burst.figures.set(Figure::latency_p99, p99);
  burst.figures.set(Figure::writes, 7000);
  return {.version = "1.2.3", .cores = 2, .scenarios = {burst}};
}

struct Delivery {
  Delivery(BenchOutput output, const Result& result) {
    std::ostringstream out_stream, error_stream;
    Console console(out_stream, error_stream);
    output.prepare();
    status = output.deliver(console, result);
    out = out_stream.str();
    errors = error_stream.str();
  }

  int status;
  std::string out, errors;
};

BenchOutput output_with(std::string BenchOutput::*flag, const std::string& path) {
  BenchOutput output;
  output.*flag = path;
  return output;
}

TEST_CASE("a quantity reads in its nearest unit") {
  CHECK(format_quantity(0.00125, Unit::seconds) == "1.25 ms");
  CHECK(format_quantity(0.9999, Unit::seconds) == "1 s");
  CHECK(format_quantity(1536, Unit::bytes) == "1.5 KiB");
  CHECK(format_quantity(1500000, Unit::number) == "1,500,000");
}

TEST_CASE("the JSON of one run is the baseline of another, and a different load is warned of") {
  const Scratch scratch;
  BenchOutput as_json;
  as_json.json = true;
  const Delivery first(as_json, result_with(0.02, 1000));
  CHECK(parse_json(first.out)["scenarios"].at(0)["figures"].dump() == R"({"latency_p99_seconds":0.02,"writes":7000})");

  const BenchOutput output = output_with(&BenchOutput::baseline_path, scratch.put("a", "\xEF\xBB\xBF" + first.out));
  const Delivery faster(output, result_with(0.01, 1000));
  CHECK(faster.status == 0);
  CHECK(faster.errors.empty());
  CHECK_THAT(faster.out, Contains("10 ms       20 ms  -50.0% better") && Contains("same") && !Contains("Memory"));
  const Delivery larger(output, result_with(0.03, 2000));
  CHECK_THAT(larger.out, Contains("+50.0% worse"));
  CHECK_THAT(larger.errors, Contains("count: 2,000 here, and 1,000 in the baseline"));
}

TEST_CASE("a bad baseline or an unwritable page is refused before the run, with the cause") {
  const Scratch scratch;
  const std::string head = R"({"format": "reckon-bench", "version": )";
  const std::pair<std::string, std::string> files[] = {
      {" \n", "it is empty"},
      {"\xFF\xFE{", "UTF-16"},
      {R"({"kind": "Pod"})", "not the output of"},
      {head, "cut short"},
      {head + "2}", "its format is 2"},
      {head + "1}", "no scenarios"},
      {head + R"(1, "scenarios": [{"name": "a", "load": {}, "verdict": {"valid": true}, "figures": {"writes": "7"}}]})",
       "figures.writes is not a number"}};
  for (const auto& [text, cause] : files)
    CHECK_THROWS_WITH(output_with(&BenchOutput::baseline_path, scratch.put("b", text)).prepare(), Contains(cause));

  const auto reporting_to = [&](const std::string& name) {
    return output_with(&BenchOutput::report_path, scratch.path + name);
  };
  CHECK_THROWS_WITH(reporting_to("/none/page.html").prepare(), Contains("No such file"));
  CHECK_THROWS_WITH(reporting_to("").prepare(), Contains("Is a directory"));
  CHECK_THROWS_WITH(reporting_to("/b").prepare(scratch.path + "/./b"), Contains("also the file of --from"));
  CHECK_THROWS_WITH(reporting_to("/b").prepare(scratch.path + "/"), Contains("inside the journal of --from"));
  reporting_to("/page.html").prepare();
  CHECK_FALSE(path_exists(scratch.path + "/page.html"));
}

TEST_CASE("a run with a wrong object does not count, and the cluster's text stays text") {
  const Scratch scratch;
  Result result = result_with(0.01, 10);
  result.scenarios[0].shape.capture = "<script>\xFF";
  result.scenarios[0].verdict = {.wrong_count = 3, .wrong = {{"Workspace/a/b", "<script>\x1b[2J"}}};
  const Delivery delivery(output_with(&BenchOutput::report_path, scratch.path + "/page.html"), result);
  CHECK(delivery.status == 1);
  CHECK_THAT(delivery.errors, Contains("3 objects did not") && Contains("Workspace/a/b") && !Contains("\x1b"));
  for (const std::string& markup : {read_small_file(scratch.path + "/page.html").value(), plot(result)})
    CHECK_THAT(markup, Contains("&lt;script&gt;") && !Contains("<script") && !Contains("\xFF") && !Contains("\x1b"));
}

TEST_CASE("a long run is thinned to its means and peaks, and its page stays small") {
  Result result = result_with(0.01, 10);
  std::vector<Point>& series = result.scenarios[0].series;
  for (int second = 1; second <= 10000; ++second)
    series.push_back({.seconds = 1.0 * second, .events_per_second = second % 2 * 10, .latency_p99_seconds = 0.01});
  series[1234].latency_p99_seconds = 3;
  const std::vector<Point> points = thinned(series, 100);
  REQUIRE(points.size() == 100);
  CHECK(points[12].latency_p99_seconds == 3);
  CHECK(points[12].events_per_second.value() == Approx(5));
  CHECK_FALSE(points[12].resident_bytes);
  CHECK(charts(series).size() == 2);
  CHECK_THAT(page(result), Contains("latency over time, up to 3 s") && Contains("minutes") && !Contains("http:"));
  CHECK(page(result).size() < 30000);
}

TEST_CASE("decisions that are read once a second show as a steady rate") {
  std::vector<Point> series;
  for (int quarter = 1; quarter <= 8; ++quarter)
    series.push_back({.seconds = quarter / 4.0, .decisions_per_second = quarter % 4 == 0 ? 400 : 0});
  for (const Point& point : thinned(series, 8)) CHECK(point.decisions_per_second.value() == Approx(100));
}

TEST_CASE("a load is refused by the tightest of the machine's memory, its cgroups' and the disk") {
  const Scratch root;
  root.put("proc/meminfo", "MemTotal: 9 kB\nMemAvailable:  8388608 kB\n");
  CHECK(room_here(root.path, root.path).memory == 8ULL << 30U);
  root.put("proc/self/cgroup", "0::/a/b\n");
  root.put("sys/fs/cgroup/a/b/memory.max", "max\n");
  root.put("sys/fs/cgroup/a/memory.max", "2147483648\n");
  root.put("sys/fs/cgroup/a/memory.current", "1610612736\n");
  root.put("sys/fs/cgroup/a/memory.stat", "anon 1\ninactive_file 536870912\n");
  const Room room = room_here(root.path + "/to/be/made", root.path);
  CHECK(room.memory == 1ULL << 30U);
  CHECK(room.disk);

  CHECK_THAT(refusal({"workspaces", 1000000}, room).value(), Contains("1 GiB is available; about"));
  const Room small_disk{.disk = 256 << 20, .folder = "/data"};
  CHECK_FALSE(refusal({"workspaces", 100}, small_disk));
  CHECK_THAT(refusal({"workspaces", 100, 1e7}, small_disk).value(), Contains("/data has 256 MiB free; fewer edits"));
  CHECK_FALSE(refusal({.system = "workspaces", .objects = 100, .edits = 1e7, .retention = 64 << 20}, small_disk));
}

}  // namespace
}  // namespace reckon::load
