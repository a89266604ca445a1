#include "actors/common/absence.hpp"

namespace reckon {

bool is_surely_absent(const View& view, Plan& plan, const Source& source, const Key& object) {
  constexpr Duration wait_after_read = 1s;
  const std::string slot = "absence/" + object.text();
  const std::optional<Result> result = view.result(slot);
  if (result && result->outcome.is_absence()) return true;
  if (result) {
    plan.wake_by(view.now + wait_after_read);
  } else {
    plan.probe({.slot = slot, .verb = Verb::read, .source = std::string(source.id), .target = object});
  }
  return false;
}

}  // namespace reckon
