#include "actors/devworkspace_upkeep/backup_job.hpp"

#include <fmt/core.h>

#include "actors/common/child_source.hpp"
#include "actors/common/names.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace/storage.hpp"
#include "actors/devworkspace_access/shared_role.hpp"
#include "actors/operator_config/openshift.hpp"
#include "actors/operator_config/settings.hpp"
#include "actors/registry_auth/registry_auth.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

std::string runner_name(const std::string& id) { return "devworkspace-job-runner-" + id; }

Json labelled_with(const std::string& id) {
  return Json().with_path("metadata.labels", Json::object({{workspace_id_label, id}}));
}

// It has no owner, since a backup is there to outlive its workspace.
Child image_stream(const View& view, const std::string& id) {
  static const ChildKind kind{.source = &image_stream_source()};
  return {.kind = &kind,
          .name = std::string(view.key.name()),
          .object = labelled_with(id).with_path("spec.lookupPolicy.local", true),
          .ownerless = true};
}

Json variable(std::string_view name, const Json& value) {
  return Json::object({{"name", name}, {"value", value.unless_empty()}});
}

Json pod_spec(const View& view, const Json& settings, std::string_view claim, bool has_credentials) {
  const std::string id = wanted_id(view.object());
  const std::string folder = is_shared(storage_type(view.object())) ? id + "/projects" : "projects";
  Items env{variable("DEVWORKSPACE_NAME", view.key.name()),
            variable("DEVWORKSPACE_NAMESPACE", view.key.ns()),
            variable("WORKSPACE_ID", id),
            variable("BACKUP_SOURCE_PATH", "/workspace/" + folder),
            variable("DEVWORKSPACE_BACKUP_REGISTRY", settings.get("registry.path")),
            variable("ORAS_EXTRA_ARGS", settings.get("oras.extraArgs"))};
  Items volumes;
  Items mounts;
  const auto mount = [&](std::string_view name, std::string_view path, const Json& volume, const Json& read_only) {
    volumes.push_back(volume.with("name", name));
    mounts.push_back(Json::object({{"name", name}, {"mountPath", path}, {"readOnly", read_only}}));
  };
  mount("workspace-data", "/workspace", claim_volume(claim), {});
  mount("build-storage", "/var/lib/containers", Json::object({{"emptyDir", Json::object()}}), {});
  if (has_credentials) {
    mount("registry-auth-secret", "/tmp/.docker", Json().with_path("secret.secretName", registry_auth_name), true);
    env.push_back(variable("REGISTRY_AUTH_FILE", "/tmp/.docker/.dockerconfigjson"));
  }
  const Json container = Json::object({{"name", "backup-workspace"},
                                       {"image", view.setting(backup_image_setting)},
                                       {"imagePullPolicy", "Always"},
                                       {"args", Json::array({"/workspace-recovery.sh", "--backup"})},
                                       {"env", env},
                                       {"volumeMounts", mounts},
                                       {"securityContext", Json::object({{"allowPrivilegeEscalation", false}})}});
  return Json::object({{"serviceAccountName", runner_name(id)},
                       {"restartPolicy", "Never"},
                       {"containers", Json::array({container})},
                       {"volumes", volumes}});
}

}  // namespace

const Source& image_stream_source() {
  static const Source source = [] {
    Source streams =
        child_source("devworkspaces/imagestreams", {"image.openshift.io/v1", "ImageStream", "imagestreams"},
                     {.label = workspace_id_label}, "{}");
    streams.optional = true;
    return streams;
  }();
  return source;
}

void want_backup_prerequisites(const View& view, Wants& wants) {
  const Source& streams = image_stream_source();
  wants.topics.push_back(streams.served_topic());
  wants.topics.push_back(streams.topic({streams.resource.kind, view.key.ns(), view.key.name()}));
  wants.topics.push_back(access::pusher_topic(view.key.ns(), wanted_id(view.object())));
}

std::vector<Child> backup_prerequisites(const View& view) {
  static const ChildKind account{.source = &workspace_sources().service_accounts};
  const std::string id = wanted_id(view.object());
  std::vector<Child> children{{.kind = &account, .name = runner_name(id), .object = labelled_with(id)}};
  if (!is_for_openshift(global_config(view))) return children;
  children.push_back(access::pusher_binding(view.key.ns(), id, runner_name(id)));
  if (view.is_served(image_stream_source()) && view.observed(image_stream_source()).empty())
    children.push_back(image_stream(view, id));
  return children;
}

Child backup_job(const View& view, const Run& run, std::string_view claim, bool has_credentials) {
  const Json workspace = view.object();
  const Json metadata =
      Json::object({{"labels", identity_labels(workspace, wanted_id(workspace)).with(backup_job_label, "true")},
                    {"annotations", Json::object({{backup_run_annotation, format_time(run.time)}})}});
  const Json pod = Json::object({{"spec", pod_spec(view, run.settings, claim, has_credentials)}})
                       .with_path("metadata.annotations", Json::object({{"io.kubernetes.cri-o.Devices", "/dev/fuse"}}));
  const Json spec = Json::object({{"backoffLimit", run.settings["backoffLimit"]}, {"template", pod}});
  return {.kind = &workspace_children().job,
          .name = "devworkspace-backup-" + derived_suffix(object_uid(workspace), unix_millis(run.time)),
          .object = Json::object({{"metadata", metadata}, {"spec", spec}})};
}

}  // namespace reckon::devworkspace
