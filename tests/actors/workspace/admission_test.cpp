#include "actors/workspace/admission.hpp"

#include "actors/workspace/path_template.hpp"
#include "events/merge_patch.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_lookup.hpp"

namespace reckon {
namespace {

FakeLookup with_kind() {
  FakeLookup lookup;
  lookup.seen = lookup.live = R"({"metadata": {"name": "lab"}, "spec": {"podTemplate": {"options": {
      "imageConfig": {"values": [{"id": "old"}, {"id": "new"}]}, "podConfig": {"values": [{"id": "small"}]}}}}})"_json;
  return lookup;
}

Json workspace(const char* spec_patch = "{}") {
  const Json spec = R"({"kind": "lab", "podTemplate": {"options": {"imageConfig": "old", "podConfig": "small"}}})"_json;
  return Json::object({{"spec", apply_merge_patch(spec, parse_json(spec_patch))}});
}

constexpr const char* all_wrong = R"({"podTemplate": {"options": {"imageConfig": "small", "podConfig": "huge"},
    "podMetadata": {"labels": {"team": "a b"}, "annotations": {"/": ""}}}})";

TEST_CASE("a new Workspace needs its kind, that kind's options and valid pod metadata") {
  FakeLookup lookup = with_kind();
  const auto create = [&](const Json& object) { return workspace_hook.review({"CREATE", object}, lookup); };
  CHECK(create(workspace()).allowed());
  CHECK(lookup.live_reads == 0);
  CHECK(refused_fields(create(workspace(all_wrong)), "spec.podTemplate.") ==
        Paths{"options.imageConfig", "options.podConfig", "podMetadata.annotations", "podMetadata.labels"});
  CHECK(refused_fields(create(workspace(all_wrong).with_path("spec.kind", "other"))) == Paths{"spec.kind"});
  CHECK(refused_fields(create(Json::object())) == Paths{"spec.kind"});
}

TEST_CASE("an update of a Workspace is checked only in the parts that it changes") {
  struct Case {
    const char* stored;
    const char* patch;
    Paths refused;
  };
  const char* const orphan = R"({"kind": "gone"})";
  const Case cases[] = {
      {all_wrong, R"({"spec": {"paused": true}})", {}},
      {all_wrong, R"({"spec": {"podTemplate": {"options": {"imageConfig": "new"}}}})", {}},
      {all_wrong, R"({"spec": {"podTemplate": {"options": {"podConfig": "x"}}}})", {"podTemplate.options.podConfig"}},
      {all_wrong,
       R"({"spec": {"podTemplate": {"podMetadata": {"annotations": null}}}})",
       {"podTemplate.podMetadata.labels"}},
      {orphan, R"({"metadata": {"finalizers": []}, "spec": {"paused": true}})", {}},
      {orphan, R"({"spec": {"podTemplate": {"options": {"imageConfig": "new"}}}})", {"kind"}},
      {orphan, R"({"spec": {"podTemplate": {"podMetadata": {"labels": {"a": ""}}}}})", {"kind"}},
      {"{}", R"({"spec": {"kind": "gone"}})", {"kind"}},
  };
  FakeLookup lookup = with_kind();
  for (const Case& row : cases) {
    INFO(row.patch);
    const Json stored = workspace(row.stored);
    const AdmissionRequest request{"UPDATE", apply_merge_patch(stored, parse_json(row.patch)), stored};
    CHECK(refused_fields(workspace_hook.review(request, lookup), "spec.") == row.refused);
  }
  CHECK(workspace_hook.review({"DELETE", {}, workspace(orphan)}, lookup).allowed());
}

TEST_CASE("a Workspace is refused an option only after a live read of its kind") {
  FakeLookup lookup = with_kind();
  lookup.seen = lookup.seen.with_path("spec.podTemplate.options.imageConfig.values", Json::array());
  const AdmissionRequest request{"CREATE", workspace()};
  CHECK(workspace_hook.review(request, lookup).allowed());
  CHECK(lookup.live_reads == 1);

  lookup.live = {};
  CHECK(refused_fields(workspace_hook.review(request, lookup)) == Paths{"spec.kind"});

  lookup.reachable = false;
  const Verdict verdict = workspace_hook.review(request, lookup);
  REQUIRE(refused_fields(verdict) == Paths{"spec.kind"});
  CHECK(verdict.errors[0].reason == "InternalError");
  CHECK_THAT(verdict.errors[0].message, Contains("out of contact"));
}

TEST_CASE("a path template has no data, and httpPathPrefix takes a constant") {
  const auto render = [](std::string_view text) {
    return render_path_template(text, [](std::string_view id) { return id == "web" ? "/to/web/" : ""; });
  };
  CHECK(render("plain }}") == "plain }}");
  CHECK(render(R"({{ httpPathPrefix "web" | printf "%sapi" }} {{ .Name }})") == "/to/web/api <no value>");
  CHECK(render(R"({{ or (httpPathPrefix `shell`) "/" }})") == "/");
  CHECK_THROWS_WITH(render(R"({{ "web" | httpPathPrefix }})"), Contains("must be a constant"));
  CHECK_THROWS_WITH(render(R"({{ $id := "web" }}{{ httpPathPrefix $id }})"), Contains("must be a constant"));
  CHECK_THROWS_AS(render("{{ httpPathPrefix 80 }}"), TemplateError);
  CHECK_THROWS_WITH(render(R"({{ upper "web" }})"), Contains("upper"));
}

}  // namespace
}  // namespace reckon
