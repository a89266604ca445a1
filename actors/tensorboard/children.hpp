// The children that a Tensorboard should have.
#pragma once

#include <string>
#include <string_view>

#include "actors/common/child.hpp"
#include "actors/common/istio.hpp"
#include "actors/tensorboard/logs.hpp"

namespace reckon::tensorboard {

std::string name_flaw(std::string_view name);  // Why no child could carry this name, or nothing.

struct Server {
  Json image;
  Logs logs;
  std::string node;  // The one that it prefers, if any.
};

Child render_deployment(const Json& tensorboard, const Server& server);
Child render_service(const Json& tensorboard);
Child render_virtual_service(const Json& tensorboard, const Mesh& mesh);

// What a Deployment, ours or upstream's, was rendered from.
Server server_in(const Json& deployment);

}  // namespace reckon::tensorboard
