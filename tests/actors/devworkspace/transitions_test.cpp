#include "actors/devworkspace_metrics/transitions.hpp"

#include "actors/engine/step.hpp"
#include "tests/actors/devworkspace/site.hpp"
#include "tests/support/catch.hpp"

namespace reckon::devworkspace {
namespace {

using Kind = Transition::Kind;
using Counted = std::vector<Transition>;

Counted counted_in(Site& site) {
  Transitions transitions;
  Counted all;
  for (const Fact& record : site.rig.records(RecordType::decision)) {
    if (record->note["withheld"]) continue;
    const View view = restore_view(*record, [&](Seq seq) { return site.rig.journal.at(seq); });
    for (Transition& one : transitions.follow(view, decode_made(record->body["made"]))) all.push_back(std::move(one));
  }
  return all;
}

TEST_CASE("a start counts once, whatever becomes of its writes, its pod and the operator") {
  Site site;
  int writes = 0;
  site.cluster.refuse = [&](const Effect& effect) -> std::optional<Outcome> {
    if (effect.verb != Verb::patch_status || effect.target != Site::workspace("a") || ++writes % 3 == 0) return {};
    return writes % 3 == 1 ? Outcome{.code = 409, .reason = "Conflict"} : Outcome{};
  };
  site.add("a", R"({"metadata": {"labels": {"controller.devfile.io/devworkspace-source": "che"}}})"_json);
  site.rig.start();
  for (const bool ready : {false, true, false, true}) {
    site.pods_start = ready;
    site.run(30s);
    site.rig.stop();
    site.rig.start();
  }
  REQUIRE(site.phase("a") == "Running");
  const Counted counted = counted_in(site);
  REQUIRE(counted.size() == 2);
  CHECK(counted[0] == Transition{Kind::started, "che", "basic"});
  CHECK(counted[1].kind == Kind::running);
  CHECK((counted[1].startup >= 30s && counted[1].startup <= 32s));
}

TEST_CASE("each failed start counts as a start, and as a failure with its reason") {
  Site site;
  site.add("a", with_attribute("storage-type", "tape").with_path("spec.routingClass", "cluster"));
  site.rig.start();
  site.run(10s);
  site.cluster.patch(Site::workspace("a"), Json().with_path("spec.started", true));
  site.run(10s);
  const Transition start{Kind::started, "unknown", "cluster"};
  const Transition failure{Kind::failed, "unknown", "BadRequest"};
  CHECK(counted_in(site) == Counted{start, failure, start, failure});
}

}  // namespace
}  // namespace reckon::devworkspace
