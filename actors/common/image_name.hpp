#pragma once

#include <string>
#include <string_view>

namespace reckon {

// Why Docker would not take the text as a reference to an image; empty if it would.
std::string_view image_name_flaw(const std::string& image);

}  // namespace reckon
