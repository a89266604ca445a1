// Single records, in plain words. The text is the cluster's own: escape it for the terminal or the page.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "events/record.hpp"

namespace reckon {

// One line, which leaves out the record's own position, time, type and object.
std::string summarize(const Record& record);
// One line of JSON text: {seq, time, type, object, causes, topic, body, note}, in that order.
std::string json_line(const Record& record);

bool is_withheld(const Record& decision);  // Made by a standby or in a dry run, so its effects were not performed.
bool is_write(const Json& effect_or_outcome);
bool changes_things(const Json& effect_or_outcome);  // A write that does more than report a status.
bool has_writes(const Record& record);               // A decision with a write, or the outcome of one.
// An outcome that is a refusal, an error or no answer, or a decision that warns. To find nothing is no failure.
bool is_failure(const Record& record);

bool is_download(const Key& actor);

std::string describe_result(const Json& outcome);                 // "200 OK", or "422 Invalid: spec.replicas ...".
std::string describe(const Key& object);                          // "Workspace team/ada".
std::string describe(Duration duration);                          // "1.5s", "12m4s" or "3d2h".
std::string counted(std::uint64_t count, std::string_view noun);  // "1 write" or "2 writes".
std::string listed(const std::vector<std::string>& items, std::size_t most = 8);  // "a, b and 3 more".

}  // namespace reckon
