// The journal that the viewer's tests read, as the real engine writes it.
#pragma once

#include <string>
#include <vector>

#include "events/record.hpp"

namespace reckon::viewer {

inline constexpr const char* hostile_text = "<img src=x onerror=alert(1)>\"'&amp;\x1b[31m";
inline constexpr const char* secret_value = "correct-horse-battery";

// The Workspaces ada and grace of the namespace "team" start. An edit to their kind, lab, then restarts ada's pod,
// while the same write is refused for grace with `hostile_text`. One more Workspace has that text as its name, and
// Workflow/team/secret has a sensitive record that holds `secret_value`.
std::vector<Fact> story();

// Adds to the journal in a data directory those of the records that it lacks.
void write_journal(const std::string& directory, const std::vector<Fact>& records);

}  // namespace reckon::viewer
