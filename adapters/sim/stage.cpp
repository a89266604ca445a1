#include "adapters/sim/stage.hpp"

namespace reckon::sim {

Stage::Stage(const ClusterOptions& options)
    : random(options.seed), server([this] { return timeline.now(); }, options), controllers_(server) {
  controllers_.on_pending = [this] { schedule_controllers(); };
}

void Stage::schedule_controllers() {
  if (std::exchange(scheduled_, true)) return;
  timeline.after(latency(), [this] {
    if (controllers_.pending() > 0) controllers_.run(random.below(controllers_.pending()));
    scheduled_ = false;
    if (controllers_.pending() > 0) schedule_controllers();
  });
}

}  // namespace reckon::sim
