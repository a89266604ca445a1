#include "actors/tensorboard/system.hpp"

#include "actors/claim/claim.hpp"
#include "actors/claim/mounts.hpp"
#include "actors/common/istio.hpp"
#include "actors/common/restart_policy.hpp"
#include "actors/tensorboard/sources.hpp"
#include "actors/tensorboard/tensorboard.hpp"

namespace reckon {
namespace {

std::vector<const Source*> sources_for(const Json& settings) {
  const tensorboard::Sources& own = tensorboard::sources();
  std::vector<const Source*> all{&own.tensorboards, &claim_source(), &own.deployments, &own.services};
  if (!settings["istio-gateway"].empty()) all.push_back(&own.virtual_services);
  if (follows_mounts(settings)) all.push_back(&mounting_pod_source());
  return all;
}

}  // namespace

const System& tensorboard_system() {
  static const System system{
      .name = "tensorboard",
      .settings = with_istio_settings(
          {{"tensorboard-image", "TENSORBOARD_IMAGE", "tensorflow/tensorflow:2.5.1",
            "The image of Tensorboard servers"},
           {"istio-host", "ISTIO_HOST", "", "The host of Tensorboards' VirtualServices, if it is not --istio-hosts"},
           rwo_scheduling_setting(),
           restart_policy_setting()}),
      .kinds = {&tensorboard_actor(), &claim_actor()},
      .sources = sources_for};
  return system;
}

}  // namespace reckon
