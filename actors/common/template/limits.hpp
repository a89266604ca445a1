// Templates are users' input, so everything that they can make grow has a cap. Passing one is a TemplateError.
#pragma once

#include <cstddef>

namespace reckon::tmpl {

inline constexpr std::size_t max_source_bytes = std::size_t{1} << 20;
// The output, and each string that a function returns.
inline constexpr std::size_t max_output_bytes = std::size_t{4} << 20;
// A step is a piece of text, an action, an operand or a turn of a loop. Each string, list and dict that is made costs
// steps by its size, so that this caps memory as well as time.
inline constexpr std::size_t max_steps = 1'000'000;
inline constexpr std::size_t bytes_per_step = 16;
inline constexpr std::size_t steps_per_entry = 2;  // Of a dict. An item of a list costs one.
// The items of each list that a function returns.
inline constexpr std::size_t max_items = 250'000;
// Blocks, parentheses and template calls within each other; also lists and maps within each other.
inline constexpr int max_depth = 500;

}  // namespace reckon::tmpl
