// The syntax of settings that go into children as they are, so that a slip stops the start and not every object.
#pragma once

#include <string_view>

namespace reckon {

// What the setting's value should be, such as "an image reference", if `value` is not that. Otherwise nothing.
std::string_view unmet_syntax(std::string_view setting, std::string_view value);

}  // namespace reckon
