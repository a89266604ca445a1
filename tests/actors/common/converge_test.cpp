#include "actors/common/plan.hpp"
#include "events/intake.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/story.hpp"

namespace reckon {
namespace {

const Source owners{.id = "owners", .resource = {"toy/v1", "Owner", "owners"}, .shape = true};
const Source parts{.id = "parts",
                   .resource = {"toy/v1", "Part", "parts"},
                   .label = "ours",
                   .shape = true,
                   .children = true,
                   .topics = [](const Json&) { return std::vector<std::string>{"parts"}; }};
const ChildKind part_kind{.source = &parts, .owned = {"spec"}, .immutable = {"role"}};

// An Owner's spec says what its decider asks of the plan, and its message shows what the plan returned.
void decide(const View& view, Plan& plan) {
  const Json spec = view.object()["spec"];
  if (const Json part = spec["part"]) {
    const ChildState state = plan.ensure({.kind = &part_kind,
                                          .name = "part",
                                          .generated = spec["generated"].boolean(),
                                          .object = part,
                                          .patient = spec["patient"].boolean(),
                                          .basis = spec["basis"]});
    plan.answer(Json::object({{"problem", state.problem}, {"current", state.current}, {"deferred", state.deferred}}));
  }
  plan.prune(part_kind);
  for (const Json& edit : spec["edits"].items()) plan.edit(edit);
  if (spec["finalizer"]) plan.set_finalizer("toy", spec["finalizer"].boolean());
  if (spec["clock"])
    plan.publish(Json::object({{"time", view.object().get("status.time").or_else(unix_micros(view.now))}}));
  if (spec["status"]) plan.publish(spec["status"], std::chrono::seconds(spec["hold"].integer()));
}

const ActorKind owner_kind{.name = "Owner",
                           .subject = &owners,
                           .wants = [](const View&) { return Wants{.topics = {"parts"}}; },
                           .decide = decide};
const System toys{.name = "toys", .kinds = {&owner_kind}, .sources = [](const Json&) {
                    return std::vector{&owners, &parts};
                  }};

const Key part("Part/ns/part");
const Requests nothing;
const Requests one_patch{"patch Part/ns/part"};
const Outcome forbidden{.code = 403, .reason = "Forbidden", .message = "over quota"};

struct Toy : Story {
  Toy() : Story(toys, Key("Owner/ns/owner")) {
    cluster.put(key, R"({"spec": {"part": {"metadata": {"labels": {"ours": "yes", "tier": "gold"}},
                                            "role": "reader", "spec": {"size": 1, "colour": "red"}}}})"_json);
  }

  void want(const char* changes) { cluster.patch(key, Json::object({{"spec", parse_json(changes)}})); }
  Json says(std::string_view what) const { return last().messages.at(answer_topic(key))[what]; }
  Json live(std::string_view path) const { return cluster.get(part).get(path); }
  void refuse(std::string_view request, const Outcome& outcome) {
    cluster.refuse = [request, outcome](const Effect& effect) {
      return describe(effect).starts_with(request) ? std::optional(outcome) : std::nullopt;
    };
  }
  // The part as another controller left it: with no stamp, and with that controller's entry in managedFields.
  void take_over(const char* changes, const char* managed_fields) {
    settle();
    cluster.patch(part, R"({"metadata": {"annotations": null}})"_json.with_path("metadata.managedFields",
                                                                                parse_json(managed_fields)));
    cluster.patch(part, parse_json(changes));
    restart();
  }
  // Counts requests as a live run would make them, in which the clock moves between decisions.
  std::size_t requests_within(Duration time) {
    std::size_t count = 0;
    for (const Instant end = now + time; now < end; now += 10ms) {
      count += decide().effects.size();
      if (open().empty()) now = last().wake.value_or(end);
      succeed();
    }
    return count;
  }
};

TEST_CASE_METHOD(Toy, "a child is made once, owned and stamped, and then nothing is written") {
  CHECK(settle() == Requests{"create Part/ns/part"});
  CHECK(is_controlled_by(cluster.get(part), object()));
  CHECK(annotation(cluster.get(part), stamp_annotation));
  CHECK(says("current") == true);
  CHECK(wait(1h) == nothing);
  restart();
  CHECK(settle() == nothing);
}

TEST_CASE_METHOD(Toy, "what others change in a child is repaired, and the labels that they add stay") {
  settle();
  cluster.patch(part, R"({"metadata": {"labels": {"theirs": "x"}, "annotations": {"theirs": "y"}}})"_json);
  CHECK(settle() == nothing);
  cluster.patch(part,
                parse_json(GENERATE(R"({"spec": {"size": 2}})", R"({"spec": {"colour": null}})",
                                    R"({"spec": {"extra": true}})", R"({"metadata": {"labels": {"tier": "tin"}}})")));
  CHECK(settle() == one_patch);
  CHECK(live("spec") == R"({"size": 1, "colour": "red"})"_json);
  CHECK(live("metadata.labels") == R"({"ours": "yes", "tier": "gold", "theirs": "x"})"_json);
  CHECK(live("metadata.annotations.theirs") == "y");
}

TEST_CASE_METHOD(Toy, "a field or label that is no longer wanted goes, with or without the memo") {
  settle();
  cluster.patch(part, R"({"metadata": {"labels": {"theirs": "x"}}})"_json);
  if (GENERATE(false, true)) restart();
  want(R"({"part": {"metadata": {"labels": {"tier": null}}, "spec": {"colour": null}}})");
  CHECK(settle() == one_patch);
  CHECK(live("spec") == R"({"size": 1})"_json);
  CHECK(live("metadata.labels") == R"({"ours": "yes", "theirs": "x"})"_json);
}

TEST_CASE_METHOD(Toy, "a webhook's additions are not drift, even after the memo is lost") {
  cluster.mutate = [](const Key&, const Json& object) { return object.with_path("spec.sidecar", "mesh"); };
  settle();
  CHECK(settle() == nothing);
  restart();
  CHECK(settle() == nothing);
}

TEST_CASE_METHOD(Toy, "a webhook that rewrites our value causes no loop, and one write after the memo is lost") {
  cluster.mutate = [](const Key&, const Json& object) { return object.with_path("spec.colour", "blue"); };
  CHECK(settle() == Requests{"create Part/ns/part"});
  CHECK(wait(1h) == nothing);
  restart();
  CHECK(wait(1h) == one_patch);
  CHECK(says("current") == true);
}

TEST_CASE_METHOD(Toy, "a child that a webhook rewrote stays current while a new leader finds that out") {
  cluster.mutate = [](const Key&, const Json& object) { return object.with_path("spec.colour", "blue"); };
  settle();
  want(R"({"unrelated": true})");
  settle();
  const Json before = cluster.get(part);
  restart();
  CHECK(decide().effects.size() == 1);
  CHECK(says("current") == true);
  succeed();
  CHECK(annotation(cluster.get(part), stamp_annotation) == annotation(before, stamp_annotation));
}

TEST_CASE_METHOD(Toy, "a child that has lost its label does not outlive the wish for it") {
  const bool is_ours = GENERATE(true, false);
  settle();
  cluster.patch(part, R"({"metadata": {"labels": null}})"_json);
  if (!is_ours) cluster.patch(part, R"({"metadata": {"ownerReferences": null}})"_json);
  want(R"({"part": null})");
  settle();
  CHECK(cluster.get(part).is_null() == is_ours);
  CHECK(wait(1h) == nothing);
  CHECK(memo.is_null());
}

TEST_CASE_METHOD(Toy, "a take-over goes by what managedFields say was the controller's") {
  const char* managed = R"([{"manager": "before", "fieldsV1": {
      "f:metadata": {"f:ownerReferences": {}, "f:labels": {"f:ours": {}, "f:tier": {}, "f:old": {}}},
      "f:spec": {"f:size": {}, "f:colour": {}, "f:former": {}}}},
    {"manager": "kubectl", "fieldsV1": {"f:metadata": {"f:labels": {"f:theirs": {}}}}}])";
  SECTION("additions that nobody claims, and others' labels, cause no write") {
    take_over(R"({"metadata": {"labels": {"theirs": "x"}}, "spec": {"sidecar": "mesh"}})", managed);
    CHECK(settle() == nothing);
  }
  SECTION("what the controller set and we do not want goes") {
    take_over(R"({"metadata": {"labels": {"theirs": "x", "old": "x"}}, "spec": {"former": 1}})", managed);
    CHECK(settle() == one_patch);
    CHECK_FALSE(live("spec.former"));
    CHECK(live("metadata.labels") == R"({"ours": "yes", "tier": "gold", "theirs": "x"})"_json);
  }
}

TEST_CASE_METHOD(Toy, "a stamp that is not JSON harms nothing, and the next write replaces it") {
  settle();
  cluster.patch(part, R"({"metadata": {"annotations": {"reckon/stamp": "{oops"}}})"_json);
  restart();
  CHECK(settle() == nothing);
  want(R"({"part": {"spec": {"size": 2}}})");
  CHECK(settle() == one_patch);
  CHECK(parse_json(annotation(cluster.get(part), stamp_annotation).str())["wanted"]);
}

TEST_CASE_METHOD(Toy, "a child that differs where it is immutable is made again") {
  settle();
  want(R"({"part": {"role": "writer"}})");
  CHECK(settle() == Requests{"delete Part/ns/part", "read Owner/ns/owner", "read Part/ns/part", "create Part/ns/part"});
  CHECK(live("role") == "writer");
}

TEST_CASE_METHOD(Toy, "a child that left the watch is read before it is replaced") {
  settle();
  const Json uid = live("metadata.uid");
  SECTION("it only lost its label") {
    cluster.patch(part, R"({"metadata": {"labels": {"ours": null}}})"_json);
    CHECK(settle() == Requests{"read Owner/ns/owner", "read Part/ns/part", "patch Part/ns/part"});
    CHECK(live("metadata.uid") == uid);
    CHECK(live("metadata.labels.ours") == "yes");
    CHECK(memo["slots"].size() == 1);
  }
  SECTION("it went with its owner, of which the watch has not told yet") {
    cluster.remove(part);
    decide();
    watching = false;
    cluster.remove(key);
    CHECK(settle() == nothing);
    CHECK_FALSE(cluster.get(part));
  }
}

TEST_CASE_METHOD(Toy, "a missing child is not read over and over while its owner cannot be") {
  settle();
  cluster.remove(part);
  refuse("read Owner", GENERATE(Outcome(forbidden), Outcome{.code = 500}));
  CHECK(requests_within(1min) < 30);
  cluster.refuse = nullptr;
  CHECK(wait(5min).back() == "create Part/ns/part");
}

TEST_CASE_METHOD(Toy, "a create whose answer is lost is looked for, and makes no second child") {
  want(R"({"generated": true})");
  decide();
  watching = false;
  lose_answers();
  const std::string made = cluster.only("Part").text();
  CHECK(settle() == Requests{"read Owner/ns/owner", "read " + made});
  CHECK(says("current") == true);
}

TEST_CASE_METHOD(Toy, "a generated name that is taken leads to the next, and the other object is left alone") {
  want(R"({"generated": true})");
  const Key first = decide().effects.at(0).target;
  const Json theirs = cluster.put(first, parse_json(GENERATE("{}", R"({"metadata": {"labels": {"ours": "too"}}})")));
  settle();
  CHECK(cluster.keys("Part").size() == 2);
  CHECK(cluster.get(first) == theirs);
  CHECK(says("current") == true);
  restart();
  CHECK(settle() == nothing);
}

TEST_CASE_METHOD(Toy, "a fixed name that is taken is reported, never overwritten, and used once it is free") {
  const Json theirs = cluster.put(part, parse_json(GENERATE("{}", R"({"metadata": {"labels": {"ours": "too"}}})")));
  CHECK(wait(2min).size() < 30);
  CHECK_THAT(says("problem").string(), Contains("Part part") && Contains("someone else"));
  CHECK(cluster.get(part) == theirs);
  cluster.remove(part);
  wait(20s);
  CHECK(is_controlled_by(cluster.get(part), object()));
  CHECK(says("problem") == "");
}

TEST_CASE_METHOD(Toy, "a name that was taken is no longer reported once another replica has made the child") {
  cluster.put(part, R"({"metadata": {"labels": {"ours": "yes"}}})"_json);
  settle();
  REQUIRE_THAT(says("problem").string(), Contains("someone else"));
  const Json standby = memo;
  cluster.remove(part);
  wait(1min);
  cluster.patch(part, R"({"spec": {"size": 2}})"_json);
  memo = standby;
  decide();
  CHECK(says("problem") == "");
}

TEST_CASE_METHOD(Toy, "two children where one belongs are reported, and neither is touched") {
  want(R"({"generated": true})");
  settle();
  cluster.put(Key("Part/ns/twin"), cluster.get(cluster.only("Part")).with_path("metadata.uid", {}));
  CHECK(settle() == nothing);
  CHECK_THAT(says("problem").string(), Contains("more than one Part"));
}

TEST_CASE_METHOD(Toy, "a child written from a newer owner than we have seen is left alone, but not for ever") {
  settle();
  const Json uid = object_uid(object()).substr(0, 8);
  const Json stamp = Json::object({{"wanted", "other"}, {"sources", Json::object({{uid.str(), 9}})}});
  cluster.patch(part, parse_json(GENERATE(R"({"spec": {"size": 9}})", R"({"role": "writer"})"))
                          .with_path("metadata.annotations", Json::object({{stamp_annotation, stamp.dump()}})));
  CHECK(wait(119s) == nothing);
  wait(1s);
  CHECK(live("spec.size") == 1);
  CHECK(live("role") == "reader");
}

TEST_CASE_METHOD(Toy, "after a conflict or a lost answer it reads before it writes again") {
  settle();
  want(R"({"part": {"spec": {"size": 2}}})");
  decide();
  watching = false;
  SECTION("a conflict") {
    cluster.patch(part, R"({"metadata": {"labels": {"theirs": "x"}}})"_json);
    CHECK(settle() == Requests{"read Part/ns/part", "patch Part/ns/part"});
  }
  SECTION("a write that was applied is not repeated") {
    lose_answers();
    CHECK(settle() == Requests{"read Part/ns/part"});
  }
  CHECK(live("spec.size") == 2);
}

TEST_CASE_METHOD(Toy, "a refusal is reported at once and backs off; an edit asks for another try") {
  settle();
  want(R"({"part": {"spec": {"size": 2}}})");
  refuse("patch", forbidden);
  CHECK(settle() == one_patch);
  CHECK(says("problem") == "Cannot update Part part: over quota");
  CHECK(wait(1h).size() < 25);
  cluster.refuse = nullptr;
  want(R"({"part": {"spec": {"size": 3}}})");
  CHECK(settle() == one_patch);
  CHECK(says("problem") == "");
}

TEST_CASE_METHOD(Toy, "a passing failure is tried again at once, and reported only when it lasts") {
  refuse("create", {.code = 503, .message = "no leader"});
  settle();
  CHECK(says("problem") == "");
  wait(1min);
  CHECK_THAT(says("problem").string(), Contains("no leader"));
  cluster.refuse = nullptr;
  CHECK(wait(30s).back() == "create Part/ns/part");
}

TEST_CASE_METHOD(Toy, "Retry-After is obeyed") {
  decide();
  fail({.code = 429, .retry_after = 7s});
  CHECK(wait(6s) == nothing);
  CHECK(wait(1s).back() == "create Part/ns/part");
}

TEST_CASE_METHOD(Toy, "a failing write backs off even if it is another one each time") {
  settle();
  // A status that holds the time of its transition, and two edits that share a slot.
  want(GENERATE(R"({"clock": true})", R"({"edits": [{"spec": {"a": 1}}, {"spec": {"b": 1}}]})"));
  refuse("patch", GENERATE(Outcome(forbidden), Outcome{.code = 500}));
  CHECK(requests_within(1min) < 60);
}

TEST_CASE_METHOD(Toy, "a patient child's change waits, unless its basis has changed or it is a repair") {
  want(R"({"patient": true, "basis": 1})");
  settle();
  if (GENERATE(false, true)) restart();
  SECTION("a repair") {
    cluster.patch(part, R"({"spec": {"size": 7}})"_json);
    CHECK(settle() == one_patch);
  }
  SECTION("a change") {
    want(R"({"part": {"spec": {"size": 2}}})");
    CHECK(settle() == nothing);
    CHECK(says("deferred") == true);
    want(GENERATE(R"({"basis": 2})", R"({"patient": false})"));
    CHECK(settle() == one_patch);
    CHECK(says("deferred") == false);
  }
}

TEST_CASE_METHOD(Toy, "a change still waits after the memo is lost, if the owner's last edit altered nothing") {
  want(R"({"patient": true, "basis": 1})");
  settle();
  want(R"({"basis": 2})");
  CHECK(settle() == one_patch);
  want(R"({"part": {"spec": {"size": 2}}})");
  restart();
  CHECK(settle() == nothing);
  CHECK(says("deferred") == true);
}

TEST_CASE_METHOD(Toy, "no change waits that another replica has made, though a webhook rewrote it") {
  cluster.mutate = [](const Key&, const Json& object) { return object.with_path("spec.colour", "blue"); };
  want(R"({"basis": 1})");
  settle();
  const Json of_the_standby = memo;
  want(R"({"part": {"spec": {"size": 2}}})");
  settle();
  want(R"({"patient": true})");
  memo = of_the_standby;
  settle();
  CHECK(says("deferred") == false);
}

TEST_CASE_METHOD(Toy, "a label whose write went unanswered is taken off again once it is not wanted") {
  settle();
  want(R"({"part": {"metadata": {"labels": {"tier": "gold"}}}})");
  decide();
  lose_answers();
  REQUIRE(cluster.get(part).get("metadata.labels.tier") == "gold");
  want(R"({"part": {"metadata": {"labels": {"tier": null}}}})");
  wait(1min);
  CHECK_FALSE(cluster.get(part).get("metadata.labels.tier"));
}

TEST_CASE_METHOD(Toy, "repairing a label does not pass for making the change that waits") {
  settle();
  want(R"({"part": {"spec": {"size": 2}}})");
  refuse("patch", forbidden);
  settle();
  cluster.refuse = nullptr;
  want(R"({"patient": true})");
  cluster.patch(part, R"({"metadata": {"labels": {"tier": "tin"}}})"_json);
  CHECK(settle() == one_patch);
  CHECK(says("deferred") == true);
  want(R"({"patient": false})");
  settle();
  CHECK(live("spec.size") == 2);
}

TEST_CASE_METHOD(Toy, "pruning deletes only our own children, and leaves nothing in the memo") {
  settle();
  cluster.put(Key("Part/ns/theirs"), R"({"metadata": {"labels": {"ours": "too"}}})"_json);
  want(R"({"part": null})");
  CHECK(describe(decide().effects.at(0)) == "delete Part/ns/part");
  if (GENERATE(false, true)) cluster.remove(part);
  CHECK(settle() == nothing);
  CHECK(cluster.only("Part").name() == "theirs");
  CHECK_FALSE(memo);
}

TEST_CASE_METHOD(Toy, "the subject takes one write a decision, keeps others' finalizers, and leaves no notes") {
  cluster.patch(key, R"({"metadata": {"finalizers": ["theirs"]}})"_json);
  want(R"({"part": null, "finalizer": true, "status": {"fine": true}})");
  CHECK(settle() == Requests{"patch Owner/ns/owner", "patch-status Owner/ns/owner"});
  CHECK(object().get("metadata.finalizers") == R"(["theirs", "toy"])"_json);
  CHECK_FALSE(memo);
  want(R"({"finalizer": false})");
  settle();
  CHECK(object().get("metadata.finalizers") == R"(["theirs"])"_json);
}

TEST_CASE_METHOD(Toy, "a write to the subject that the server undoes is not repeated") {
  cluster.mutate = [](const Key&, const Json& object) {
    return object.with_path("status.pruned", {}).with_path("metadata.finalizers", {});
  };
  want(GENERATE(R"({"part": null, "finalizer": true})", R"({"part": null, "status": {"kept": 1, "pruned": 1}})"));
  CHECK(wait(1h).size() == 1);
  CHECK(settle() == nothing);
}

TEST_CASE_METHOD(Toy, "a status that is held back is written once, as it then is") {
  want(R"({"part": null, "status": {"step": 1}, "hold": 3})");
  CHECK(wait(2s) == nothing);
  want(R"({"status": {"step": 2}})");
  CHECK(wait(1s) == Requests{"patch-status Owner/ns/owner"});
  CHECK(status() == R"({"step": 2})"_json);
}

TEST_CASE_METHOD(Toy, "a hold begins again with each write that gets on, but ends after twenty seconds") {
  want(R"({"status": {"step": 1}, "hold": 3})");
  settle();
  for (int size = 2; size <= 10; ++size) {
    CHECK(wait(2s) == nothing);
    cluster.patch(key, Json().with_path("spec.part.spec.size", size));
    CHECK(settle() == one_patch);
  }
  CHECK(wait(2s) == Requests{"patch-status Owner/ns/owner"});
}

TEST_CASE_METHOD(Toy, "an owner made again under the same name inherits neither notes nor children") {
  want(R"({"generated": true})");
  settle();
  const Key earlier = cluster.only("Part");
  const Json untouched = cluster.get(earlier);
  const Json spec = object()["spec"];
  cluster.remove(key);
  cluster.put(key, Json::object({{"spec", spec}}));
  CHECK(settle().size() == 1);
  CHECK(cluster.keys("Part").size() == 2);
  CHECK(cluster.get(earlier) == untouched);
}

}  // namespace
}  // namespace reckon
