#pragma once

#include "adapters/sim/stage.hpp"

namespace reckon::sim {

inline constexpr std::string_view bmc_job_kind = "Job.bmc.tinkerbell.org";

// Plays the rest of Tinkerbell in answer to a change: Rufio completes each BMC Job, and the server and its agents run
// each Workflow's tasks of one action. The `fate` in its hardwareMap says whether they "succeed", "fail" or "hang".
void play_machine_room(Stage& stage, const Change& change);

}  // namespace reckon::sim
