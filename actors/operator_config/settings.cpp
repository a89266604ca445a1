#include "actors/operator_config/settings.hpp"

namespace reckon::devworkspace {

std::vector<Setting> operator_settings() {
  return {
      {config_namespace_setting, "WATCH_NAMESPACE", "devworkspace-controller",
       "The namespace of the global DevWorkspaceOperatorConfig"},
      {project_clone_image_setting, "RELATED_IMAGE_project_clone", "quay.io/devfile/project-clone:v0.42.0",
       "The image that clones a DevWorkspace's projects"},
      {cleanup_image_setting, "RELATED_IMAGE_pvc_cleanup_job",
       "registry.access.redhat.com/ubi9/ubi-micro:9.5-1733126338",
       "The image of the Job that removes a deleted DevWorkspace's files"},
      {backup_image_setting, "RELATED_IMAGE_project_backup", "quay.io/devfile/project-backup:v0.42.0",
       "The image that backs up and restores a DevWorkspace's projects"},
      {oauth_proxy_image_setting, "RELATED_IMAGE_openshift_oauth_proxy", "quay.io/openshift/origin-oauth-proxy:4.14",
       "The image of the sidecars of the routing class openshift-oauth"},
      {api_server_host_setting, "KUBERNETES_SERVICE_HOST", "",
       "The API server's address in the cluster, which DevWorkspaces reach without their proxy"}};
}

}  // namespace reckon::devworkspace
