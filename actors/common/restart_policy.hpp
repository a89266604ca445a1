// The setting that all systems share: whether a change that is not the user's own may restart a running pod.
#pragma once

#include "actors/common/system.hpp"

namespace reckon {

inline Setting restart_policy_setting() {
  return {.name = "restart-policy",
          .fallback = "immediate",
          .help = "When an edit to a kind, or an upgrade of reckon, reaches a running pod",
          .choices = {"immediate", "on-next-start"}};
}

inline bool restarts_wait(const View& view) { return view.setting("restart-policy").str() == "on-next-start"; }

}  // namespace reckon
