#include "actors/operator_config/settings.hpp"

namespace reckon::devworkspace {

std::vector<Setting> operator_settings() {
  return {{config_namespace_setting, "WATCH_NAMESPACE", "devworkspace-controller",
           "The namespace of the global DevWorkspaceOperatorConfig"},
          {project_clone_image_setting, "RELATED_IMAGE_project_clone", "quay.io/devfile/project-clone:v0.42.0",
           "The image that clones a DevWorkspace's projects"},
          {cleanup_image_setting, "RELATED_IMAGE_pvc_cleanup_job",
           "registry.access.redhat.com/ubi9/ubi-micro:9.5-1733126338",
           "The image of the Job that removes a deleted DevWorkspace's files"}};
}

}  // namespace reckon::devworkspace
