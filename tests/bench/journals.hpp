#pragma once

#include <cstdint>
#include <string>

namespace reckon::bench {

// Its history is the same in every journal: it starts, and much later an edit of its kind restarts it.
inline constexpr const char* queried_object = "Workspace/team-000/user-00000";

// Fills a new data directory with that history, and between its parts with other Workspaces, up to about `records`.
void write_journal(const std::string& path, std::uint64_t records);

}  // namespace reckon::bench
