// The viewer's page and the read-only API behind it. docs/viewer.md lists the routes and their bounds.
#pragma once

#include <string>
#include <vector>

#include "adapters/http/route.hpp"
#include "store/reader.hpp"

namespace reckon::viewer {

struct Options {
  std::string source;  // Where the reader was opened. A refresh opens it again, unless it is a capture.
  bool include_sensitive = false;
};

// The routes own the reader, and take turns at it. They answer only requests that name loopback as their Host.
std::vector<Route> routes(JournalReader reader, Options options);

}  // namespace reckon::viewer
