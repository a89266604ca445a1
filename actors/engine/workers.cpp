#include "actors/engine/workers.hpp"

#include "actors/engine/step.hpp"

namespace reckon {

Turn Mind::decide(View view) {
  if (!view.memo) view.memo = memo_;  // A shadow brings its own.
  Turn turn{.actor = id_, .view = std::move(view)};
  turn.decision = step(*kind_, turn.view);
  turn.record_body = Json::object({{"saw", encode_saw(turn.view)}, {"made", encode_made(turn.decision)}});
  memo_ = turn.decision.memo;
  return turn;
}

}  // namespace reckon
