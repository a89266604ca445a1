#include "actors/common/filled.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/stamp.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

constexpr Duration first_wait = 500ms;
constexpr std::int64_t most_doublings = 6;
constexpr std::int64_t failures_worth_reporting = 3;

// The stamp is made from the child's object.
Child without_digests(Child child) {
  Members data = child.object["data"].to_members();
  for (auto& [key, recipe] : data) {
    Items parts = recipe.to_items();
    for (Json& part : parts) part = part.with("digest", {});
    recipe = parts;
  }
  child.object = child.object.with("data", data);
  return child;
}

// Its notes, which last while the recipes stay the same: the digests that are `right`, whether values were `sent`, and
// the `failures`, `problem` and `retryAt` of reading.
class Filling {
 public:
  Filling(const View& view, Plan& plan, const Child& child)
      : view_(view),
        plan_(plan),
        child_(child),
        source_(*child.kind->source),
        key_(source_.resource.kind, view.key.ns(), child.name),
        wish_(digest(child.object["data"])),
        slot_(fmt::format("digests/{}/{}", key_.text(), wish_.str())),
        notes_(plan.recall(key_.text())["wish"] == wish_ ? plan.recall(key_.text()) : Json().with("wish", wish_)) {}

  ChildState run() {
    note_digests();
    note_answer();
    const Fact live = find_ours();
    const bool is_wrong = live && notes_["right"] && live->body["data"] != notes_["right"];
    ChildState state = is_wrong ? repair(live) : plan_.ensure(without_digests(child_));
    if (state.current && !notes_["right"]) {
      state.current = false;
      state.problem = notes_["problem"].string();
      ask_for_digests();
    }
    plan_.remember(key_.text(), notes_);
    return state;
  }

 private:
  Fact find_ours() const {
    Fact live = view_.observed(source_, key_.ns(), key_.name());
    if (!live && view_.subject && view_.subject->topic == source_.id) live = view_.subject;
    if (!live) return nullptr;
    return (child_.ownerless ? !controller_of(live->body) : is_controlled_by(live->body, view_.object())) ? live
                                                                                                          : nullptr;
  }

  void note_digests() {
    const std::optional<Result> result = view_.result(slot_);
    if (!result) return;
    const Outcome& outcome = result->outcome;
    if (outcome.ok()) {
      notes_ = Json::object({{"wish", wish_}, {"right", outcome.result["data"]}});
      return;
    }
    const std::int64_t failures = notes_["failures"].integer() + 1;
    const Duration wait = first_wait * (std::int64_t{1} << std::min(failures - 1, most_doublings));
    notes_ = notes_.with("failures", failures).with("retryAt", unix_micros(view_.now + wait));
    if (failures >= failures_worth_reporting)
      notes_ = notes_.with("problem", fmt::format("Cannot check {} {}: {}", key_.kind(), key_.name(), outcome.message));
  }

  // The server's answer counts as right, so a webhook that rewrites the values cannot cause a loop.
  void note_answer() {
    if (!notes_["sent"]) return;
    notes_ = notes_.with("sent", {});
    for (const Fact& fact : view_.outcomes) {
      const std::optional<Result> result = fact->type == RecordType::outcome ? view_.result(fact->topic) : std::nullopt;
      if (result && result->answer && result->outcome.verb == Verb::patch && result->outcome.target == key_)
        notes_ = notes_.with("right", result->answer->body["data"].or_else(Json::object()));
    }
  }

  void ask_for_digests() {
    const Instant retry_at = from_unix_micros(notes_["retryAt"].integer());
    const bool clock_went_back = retry_at > view_.now + first_wait * (std::int64_t{1} << most_doublings);
    if (retry_at > view_.now && !clock_went_back) return plan_.wake_by(retry_at);
    plan_.probe({.slot = slot_,
                 .verb = Verb::read,
                 .source = std::string(source_.id),
                 .target = key_,
                 .body = Json::object({{"data", child_.object["data"]}})});
  }

  ChildState repair(const Fact& live) {
    ChildState state{.name = child_.name, .live = live->body};
    plan_.spare(key_);
    if (live->body["immutable"].boolean()) {
      state.problem = plan_.remove(source_, live);
      return state;
    }
    Members data = child_.object["data"].to_members();
    for (const auto& [key, value] : live->body["data"].members()) data.emplace(key, Json());
    notes_ = notes_.with("sent", true);
    state.problem = plan_.amend(source_, live, Json::object({{"data", data}}));
    return state;
  }

  const View& view_;
  Plan& plan_;
  const Child& child_;
  const Source& source_;
  Key key_;
  Json wish_;
  std::string slot_;
  Json notes_;
};

}  // namespace

ChildState ensure_filled(const View& view, Plan& plan, const Child& child) { return Filling(view, plan, child).run(); }

}  // namespace reckon
