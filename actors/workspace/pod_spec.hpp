#pragma once

#include <string_view>

#include "actors/workspace/options.hpp"

namespace reckon::workspace {

inline constexpr std::string_view main_container = "main";

std::string port_name(const Json& port);
Json render_pod_spec(const Blueprint& blueprint, std::string_view service_account);  // Throws Flaw.

}  // namespace reckon::workspace
