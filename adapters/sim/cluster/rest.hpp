// The simulated API server as a client meets it: paths, queries, JSON text and Status bodies.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "actors/engine/ports.hpp"
#include "adapters/sim/cluster/api_server.hpp"
#include "adapters/sim/cluster/watch.hpp"

namespace reckon::sim {

// Turns an object into text that lasts until the next call. Without one, each stored object keeps its text once made.
using Spelling = std::function<std::string_view(const Json& object)>;

// Answers anything but a watch. A `fieldManager` in the query overrides `manager`.
ApiResponse serve(ApiServer& server, const ApiRequest& request, std::string_view manager,
                  const Spelling& spelling = {});

struct OpenedWatch {
  ApiResponse response;          // 200 with no body, or the refusal.
  std::shared_ptr<Watch> watch;  // Null if refused. Events may be waiting already.
  Duration timeout{};            // After which its holder is to end it cleanly, as the server would.
};

OpenedWatch open_watch(ApiServer& server, const ApiRequest& request);

// A refusal with a Status body, for one who plays a failing server: `refusal(429, "TooManyRequests", "...")`.
ApiResponse refusal(int code, std::string_view reason, std::string_view message);

}  // namespace reckon::sim
