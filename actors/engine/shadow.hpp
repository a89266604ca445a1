// A shadow decides as a take-over from a fresh journal would at each moment, and performs only reads.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "actors/engine/workers.hpp"

namespace reckon {

// It is among the settings, so the start record of a shadow says what it is.
inline constexpr std::string_view dry_run_setting = "dry-run";
inline bool is_shadow(const Json& settings) { return settings[dry_run_setting].boolean(); }

// What a shadow performs of a decision: its reads, and a read in place of each create, which finds what would have made
// that conflict. No outcome will end a write, so a decision that both follows reads and writes is the last: it gets
// none. Nor does one that asks for a review, since that is a POST.
std::vector<Effect> shadow_reads(const Turn& turn);

// Wraps the workers of a shadow. An actor keeps its memo only while it waits for a read or a timer, with its facts
// unchanged, because a take-over would not remember what the other controller's children used to be.
std::unique_ptr<Workers> make_shadow_workers(Workers& workers);

}  // namespace reckon
