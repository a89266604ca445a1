// What the engine owes to deciders that do what the Workspaces system never does.
#include "actors/common/plan.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/engine_rig.hpp"

namespace reckon {
namespace {

const Source toys{.id = "toys", .resource = {"toy/v1", "Toy", "toys"}, .shape = true};
const Source parts{.id = "parts", .resource = {"toy/v1", "Part", "parts"}, .shape = true, .children = true};
const ChildKind part_kind{.source = &parts};
const Key first("Toy/ns/first");
const Key second("Toy/ns/second");
const Key helper("Helper/ns/helper");
const Key part("Part/ns/part");

// A Toy's spec says what it does. It watches the Parts that its users name, and counts them in its status.
Wants toy_wants(const View& view) {
  Wants wants{.topics = {parts.topic(part)}, .tally = true};
  if (view.object().get("spec.asks")) wants.asks.push_back(helper);
  for (const auto& [name, count] : view.tally().members()) wants.topics.push_back(parts.topic({"Part", "ns", name}));
  return wants;
}

void decide_toy(const View& view, Plan& plan) {
  if (!view.subject) return;
  const Json spec = view.object()["spec"];
  if (spec["uses"]) plan.use(first, spec["uses"]);
  for (int count = 0; count < spec["ensures"].integer(); ++count)
    plan.ensure({.kind = &part_kind, .name = "part", .object = Json::object()});
  if (spec["ticks"]) plan.wake_by(view.now + 1min);
  if (spec["throws"]) throw std::runtime_error("out of its depth");
  plan.publish(Json::object({{"parts", view.observed(parts).size()}}));
}

// The Helper uses the Toy that asks it.
void decide_helper(const View& /*view*/, Plan& plan) {
  plan.answer(true);
  plan.use(first, Json::object({{"helper", 1}}));
}

const ActorKind toy_kind{.name = "Toy", .subject = &toys, .wants = toy_wants, .decide = decide_toy};
const ActorKind helper_kind{
    .name = "Helper", .on_demand = true, .wants = [](const View&) { return Wants{}; }, .decide = decide_helper};
const System toy_system{.name = "toys", .kinds = {&toy_kind, &helper_kind}, .sources = [](const Json&) {
                          return std::vector{&toys, &parts};
                        }};

struct Toys : EngineRig {
  Toys() : EngineRig({&toy_system}) { start(); }

  void put(const Key& key, const char* spec) {
    cluster.put(key, cluster.get(key).with("spec", parse_json(spec)));
    run(1s);
  }
};

TEST_CASE_METHOD(Toys, "a decider that throws harms only itself, keeps its messages, and is tried again") {
  put(second, R"({"throws": true, "ensures": 1, "uses": {"x": 1}})");
  put(first, "{}");
  CHECK(take_requests() == std::vector<std::string>{"patch-status Toy/ns/first"});
  CHECK(engine().tally(first) == R"({"x": 1})"_json);
  REQUIRE(notices.size() == 1);
  CHECK(notices[0].message == "out of its depth");
  run(5min);
  CHECK(decisions(second) == 2);
  CHECK(decisions_that_replay_differently().empty());
}

TEST_CASE_METHOD(Toys, "a clock that is set back during a decision does not prolong its timer") {
  put(first, "{}");
  hold_turns = true;
  put(first, R"({"ticks": true})");
  loop.epoch -= 1h;
  hold_turns = false;
  run(59s);
  CHECK(records(RecordType::timer, first).empty());
  run(2s);
  CHECK(records(RecordType::timer, first).size() == 1);
}

TEST_CASE_METHOD(Toys, "a child that is declared twice is asked for once") {
  put(first, R"({"ensures": 2})");
  CHECK(take_requests().at(1) != "create Part/ns/part");
}

TEST_CASE_METHOD(Toys, "what an actor wants may depend on its tally") {
  cluster.put(Key("Part/ns/named"), Json::object());
  put(first, "{}");
  put(second, R"({"uses": {"named": 1}})");
  CHECK(cluster.get(first).get("status.parts") == 1);
}

TEST_CASE_METHOD(Toys, "an actor may be used by one that it asks") {
  put(first, R"({"asks": true})");
  REQUIRE(engine().vitals().actors == 2);
  const std::size_t before = decisions(first);
  SECTION("and stop asking") { put(first, "{}"); }
  SECTION("and go") {
    cluster.remove(first);
    run(1s);
  }
  CHECK(decisions(first) == before + 1);
  CHECK(engine().vitals().actors == cluster.keys("Toy").size());
  CHECK(engine().vitals().waiting_actors == 0);
}

}  // namespace
}  // namespace reckon
