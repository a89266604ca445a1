// What pods and Warning Events say about why something does not run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "events/json.hpp"
#include "events/record.hpp"
#include "events/source.hpp"

namespace reckon {

Json pod_shape();  // What the functions below read, with the pod's owners, node, address and containers' names.

bool is_ready(const Json& pod);
bool is_scheduled(const Json& pod);
// Each gives a sentence that names the cause, or nothing.
std::string scheduling_failure(const Json& pod);
std::string container_failure(const Json& pod);  // Of any container: init, main or side.

// A source of the Warning Events that `about_us` accepts, each under the topic of the object that it is about.
Source warning_source(std::string_view id, Json (*about_us)(const Json& event));
std::string warning_topic(std::string_view uid);
// The text of the newest of these Events about that object, or nothing.
std::string newest_warning(const std::vector<Fact>& events, std::string_view uid);

}  // namespace reckon
