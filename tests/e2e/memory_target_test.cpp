// The load tester's in-memory target, with the real binary as its child.
#include <csignal>
#include <filesystem>
#include <fstream>

#include "adapters/sim/load/target.hpp"
#include "events/object.hpp"
#include "tests/e2e/rig/files.hpp"
#include "tests/e2e/rig/process.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/run_until.hpp"

namespace reckon::load {
namespace {

struct Bench {
  explicit Bench(const MemoryOptions& options) : target(memory_target(loop, options)) {
    const auto changed = [this](const Sighting& sighting) { latest[sighting.key] = sighting; };
    target->start({"Tensorboard", "Deployment"}, {changed, [this](const std::string& why) { failure = why; }},
                  [this] { ready = true; });
    run_until(loop, [this] { return ready || !failure.empty(); });
  }

  Sample sample() {
    std::optional<Sample> taken;
    target->sample([&](const Sample& sample) { taken = sample; });
    run_until(loop, [&] { return taken.has_value(); });
    return taken.value_or(Sample());
  }

  void run_tensorboard(const std::string& name) {
    const Json object = parse_json(R"({"apiVersion": "tensorboard.kubeflow.org/v1alpha1", "kind": "Tensorboard",
        "metadata": {"namespace": "default"}, "spec": {"logspath": "s3://bucket/logs"}})");
    const Key key("Tensorboard", "default", name);
    target->send({Edit::Verb::create, key, object.with_path("metadata.name", name)},
                 [](const Receipt& receipt) { CHECK(receipt.generation == 1); });
    run_until(loop, [&] { return latest[key].object.get("status.readyReplicas").integer() == 1; });
    CHECK(latest[key].by_controller);
  }

  std::string stop() {
    std::string directory;
    target->stop([&](const std::string& path) { directory = path; });
    run_until(loop, [&] { return !directory.empty(); });
    return directory;
  }

  EventLoop loop;
  std::map<Key, Sighting> latest;
  std::string failure;
  bool ready = false;
  std::unique_ptr<Target> target;
};

MemoryOptions tensorboards() { return {.executable = rig::reckon_binary(), .system = "tensorboard"}; }

}  // namespace

TEST_CASE("the in-memory target's counts carry on across a restart, and its files go with it") {
  Bench bench(tensorboards());
  REQUIRE(bench.failure.empty());
  bench.run_tensorboard("one");
  CHECK_FALSE(bench.latest[{"Deployment", "default", "one"}].by_controller);  // Its status is Kubernetes' own.
  const Sample before = bench.sample();
  CHECK(before.cpu > 0s);
  CHECK(before.resident_bytes > 0U);
  CHECK(before.peak_bytes >= before.resident_bytes);
  CHECK(before.writes >= 3U);

  bool restarted = false;
  bench.target->restart([&] { restarted = true; });
  run_until(bench.loop, [&] { return restarted; });
  bench.run_tensorboard("two");
  const std::string journal = bench.stop();
  const Sample after = bench.sample();
  CHECK(after.cpu > before.cpu);
  CHECK(after.writes > before.writes);
  CHECK(after.events > before.events);
  CHECK(after.decisions > before.decisions);
  CHECK(after.journal_bytes > 0U);
  CHECK_FALSE(after.resident_bytes);
  CHECK(rig::run({rig::reckon_binary(), "replay", journal}).status == 0);
  CHECK(bench.failure.empty());

  bench.target.reset();
  CHECK_FALSE(std::filesystem::exists(std::filesystem::path(journal).parent_path()));
}

TEST_CASE("an operator that cannot run fails the in-memory target, with the cause") {
  MemoryOptions options = tensorboards();
  const rig::Folder folder;
  options.keep = folder / "kept";
  SECTION("it exits") {
    options.arguments = {"--retain-size=much"};
    CHECK_THAT(Bench(options).failure, Catch::Contains("exited with code") && Catch::Contains("--retain-size"));
    CHECK(std::filesystem::exists(folder / "kept/reckon.log"));
    CHECK_FALSE(std::filesystem::exists(folder / "kept/kubeconfig"));
    CHECK_THROWS_WITH(Bench(options), Catch::Contains("is not empty"));
  }
  SECTION("it is missing") {
    options.executable = folder / "absent";
    CHECK_THAT(Bench(options).failure, Catch::Contains("cannot start") && Catch::Contains("No such file"));
  }
}

TEST_CASE("the operator dies with the load tester") {
  const rig::Folder folder;
  rig::Process bench({rig::reckon_binary(), "bench", "--system=tensorboard", "--count=1", "--scenario=churn",
                      "--rate=1", "--duration=1h", "--keep", folder / "kept"},
                     {}, folder / "log");
  rig::eventually("the operator has a journal", [&] { return std::filesystem::exists(folder / "kept/journal"); });
  const std::string driver = std::to_string(bench.pid());
  std::string child;
  std::ifstream("/proc/" + driver + "/task/" + driver + "/children") >> child;
  const auto runs = [&] { return std::ifstream("/proc/" + child + "/cmdline").peek() != EOF; };  // Not as a zombie.
  REQUIRE_FALSE(child.empty());
  REQUIRE(runs());
  bench.signal(SIGKILL);
  rig::eventually("the operator has gone", [&] { return !runs(); });
}

}  // namespace reckon::load
