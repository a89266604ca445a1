// Pieces of output that the debugger's commands share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "adapters/cli/console.hpp"
#include "replay/changes.hpp"

namespace reckon {

std::string date_and_time(Instant time);  // "2026-03-01 14:02:11 UTC"
std::string time_of_day(Instant time);    // "14:02:11.512", in UTC.

// A line for each change, up to `most`. Values are cut short unless `whole`.
void print_changes(Console& console, const Changes& changes, std::size_t indent, std::size_t most, bool whole);

// As YAML's block style, with the quotes that YAML needs.
void print_yaml(Console& console, const Json& value, std::size_t indent);

}  // namespace reckon
