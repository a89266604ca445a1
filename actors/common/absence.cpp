#include "actors/common/absence.hpp"

#include "events/object.hpp"

namespace reckon {
namespace {

bool read_shows(const View& view, Plan& plan, const Source& source, const Key& object, bool (*is_so)(const Result&)) {
  constexpr Duration wait_after_read = 1s;
  const std::string slot = "absence/" + object.text();
  const std::optional<Result> result = view.result(slot);
  if (result && is_so(*result)) return true;
  if (result) {
    plan.wake_by(view.now + wait_after_read);
  } else {
    plan.probe({.slot = slot, .verb = Verb::read, .source = std::string(source.id), .target = object});
  }
  return false;
}

}  // namespace

bool is_surely_absent(const View& view, Plan& plan, const Source& source, const Key& object) {
  return read_shows(view, plan, source, object, [](const Result& result) { return result.outcome.is_absence(); });
}

bool is_surely_absent_or_terminating(const View& view, Plan& plan, const Source& source, const Key& object) {
  return read_shows(view, plan, source, object, [](const Result& result) {
    return result.outcome.is_absence() || (result.answer && is_terminating(result.answer->body));
  });
}

}  // namespace reckon
