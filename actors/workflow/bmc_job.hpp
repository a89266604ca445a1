// The BMC Jobs of a Workflow. A Job cycles a machine's power, so each is made once and never made again.
//
// Its name is fixed, so a repeated create is refused. Its uid then goes into the Workflow's status, which outlasts the
// journal: a Job that is recorded there and missing fails the Workflow. The Workflow and the Job are read live before
// anything is created or deleted.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "actors/workflow/draft.hpp"

namespace reckon::workflow {

inline constexpr Condition setup_failed{"BootJobSetupFailed"};
inline constexpr Condition setup_complete{"BootJobSetupComplete", true, "Created"};

bool is_job_recorded(const View& view, const std::string& name);
std::vector<std::string> job_topics(const View& view, const std::string& name);

enum class JobProgress : std::uint8_t { unmade, unfinished, complete };  // One that failed stays unfinished.
JobProgress follow_job(Draft& draft, const std::string& name);

// For a Job that is unmade. First deletes what an earlier Workflow has left under that name.
void start_job(Draft& draft, const std::string& name, const Json& spec);

// For a Workflow whose status was cleared to run it again: deletes those of the Jobs in view that it owns, so that any
// that it owns later is of the new run. Returns whether none is left.
bool clear_earlier_jobs(Draft& draft);

void forget_job(Plan& plan);

}  // namespace reckon::workflow
