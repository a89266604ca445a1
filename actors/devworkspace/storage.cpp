#include "actors/devworkspace/storage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "actors/claim/claim.hpp"
#include "actors/common/absence.hpp"
#include "actors/common/converge.hpp"
#include "actors/common/validation.hpp"
#include "actors/devfile/overrides.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/phase.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace/trouble.hpp"
#include "actors/operator_config/namespace_overrides.hpp"
#include "events/label_syntax.hpp"
#include "events/object.hpp"
#include "events/quantity.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view type_label = "controller.devfile.io/devworkspace_pvc_type";
constexpr std::string_view claim_annotation = "reckon/claim";
constexpr std::string_view che_claim = "claim-che-workspace";
constexpr std::string_view projects = "projects";

// One that comes by import is noted in an annotation, since it is needed when the import may be gone.
Json type_of(const Json& workspace) {
  return annotation(workspace, storage_type_annotation)
      .or_else(workspace.get("spec.template.attributes")[storage_type_attribute]);
}

bool is_persistent(const Json& component) {
  return component["volume"] && !component.get("volume.ephemeral").boolean();
}

// The volume components. `projects` comes last, and is implied if it is mounted.
Items volumes_of(const Json& devfile, const PodParts& pod) {
  Items volumes;
  Json sources;
  for (const Json& component : devfile["components"].items()) {
    if (!component["volume"]) continue;
    component["name"].str() == projects ? void(sources = component) : volumes.push_back(component);
  }
  const auto mounts_it = [](const Json& container) {
    return !container["volumeMounts"].find("name", projects).is_null();
  };
  const bool mounted = std::any_of(pod.containers.begin(), pod.containers.end(), mounts_it) ||
                       std::any_of(pod.init_containers.begin(), pod.init_containers.end(), mounts_it);
  if (!sources && (mounted || mounts_sources(devfile)))
    sources = Json::object({{"name", projects}, {"volume", Json::object()}});
  if (sources) volumes.push_back(sources);
  return volumes;
}

void add_empty_dir(PodParts& pod, const Json& volume) {
  const Json empty_dir = Json::object({{"sizeLimit", volume.get("volume.size").unless_empty()}});
  pod.volumes.push_back(Json::object({{"name", volume["name"]}, {"emptyDir", empty_dir}}));
}

// Each of these volumes becomes a folder of the claim, below `prefix`.
void mount_claim(PodParts& pod, const Json& volumes, std::string_view claim, const std::string& prefix) {
  for (Items* containers : {&pod.containers, &pod.init_containers}) {
    for (Json& container : *containers) {
      Items mounts = container["volumeMounts"].to_items();
      for (Json& mount : mounts) {
        const std::string name = mount["name"].string();
        if (volumes.find("name", name)) mount = mount.with("name", claim).with("subPath", prefix + name);
      }
      container = container.with("volumeMounts", Json(mounts).unless_empty());
    }
  }
  pod.volumes.push_back(claim_volume(claim));
}

// Overrides and the config's init containers may name any volume.
std::string find_mount_flaw(const Start& start, const Json& on_claim) {
  const PodOverrides overrides = pod_overrides(start.devfile, start.config);
  if (!overrides.problem.empty()) return overrides.problem;
  const auto exists = [&](std::string_view name) {
    const auto has_name = [&](const Json& volume) { return volume["name"].str() == name; };
    return on_claim.find("name", name) || overrides.defines_volume(name) ||
           std::any_of(start.pod.volumes.begin(), start.pod.volumes.end(), has_name);
  };
  for (const Items* containers : {&start.pod.containers, &start.pod.init_containers}) {
    for (const Json& container : *containers) {
      for (const Json& mount : container["volumeMounts"].items()) {
        if (exists(mount["name"].str())) continue;
        return fmt::format("Container {} mounts {}, which is no volume of the devfile or of its pod-overrides",
                           cite(container["name"].str()), cite(mount["name"].str()));
      }
    }
  }
  return {};
}

double bytes_in(const Json& size) {
  const std::optional<Quantity> quantity = Quantity::from_json(size);
  return quantity ? std::ceil(quantity->value()) : 0;
}

std::string in_binary_units(double bytes) {
  std::string_view unit;
  for (const std::string_view larger : {"Ki", "Mi", "Gi", "Ti", "Pi"}) {
    if (std::fmod(bytes, 1024) != 0) break;
    bytes /= 1024;
    unit = larger;
  }
  return fmt::format("{:.0f}{}", bytes, unit);
}

Json wish_for(const Start& start, bool shared, const ClaimSizes& sizes) {
  const Json configured = start.setting(shared ? "defaultStorageSize.common" : "defaultStorageSize.perWorkspace");
  const Json size = shared ? sizes.common.or_else(configured)
                           : own_claim_size(start.devfile, configured, sizes.per_workspace.or_else(configured));
  const Json spec = Json::object(
      {{"accessModes", start.setting("storageAccessMode").unless_empty().or_else(Json::array({"ReadWriteOnce"}))},
       {"storageClassName", start.setting("storageClassName")},
       {"resources", Json().with_path("requests.storage", size)}});
  const Json metadata =
      shared
          ? Json::object({{"labels", Json::object({{type_label, "per-user"}})}})
          : Json::object({{"labels", Json::object({{type_label, "per-workspace"}, {workspace_id_label, start.id}})},
                          {"ownerReferences",
                           Json::array({owner_reference(workspace_sources().workspaces.resource, start.workspace)})}});
  return Json::object({{"metadata", metadata}, {"spec", spec}});
}

Progress ask_for_claim(const Start& start, const Key& claim, bool shared) {
  if (shared && !has_finalizer(start.workspace, storage_finalizer)) return Progress::waiting("Adding finalizers");
  const ClaimSizes sizes = namespace_claim_sizes(start.view);
  if (!sizes.problem.empty()) return Progress::failed(sizes.problem);
  const Json wish = wish_for(start, shared, sizes);
  share_claim(start.plan, claim, wish);
  const ClaimReport report = claim_report(start.view, claim, wish);
  if (report.refused) return Progress::failed(report.problem);
  return Progress::waiting(report.problem.empty() ? fmt::format("Waiting for claim {} to be made", claim.name())
                                                  : report.problem);
}

bool has_pod_on(const Start& start, const Key& claim) {
  const std::vector<Json> pods = pods_of_deployment(start.view, start.id);
  return std::any_of(pods.begin(), pods.end(),
                     [&](const Json& pod) { return pod.get("spec.claims").contains(claim.name()); });
}

Progress await_shared_claim(const Start& start, const Key& claim) {
  const ClaimReport report = claim_report(start.view, claim);
  if (report.state == ClaimState::missing) return ask_for_claim(start, claim, true);
  if (report.state != ClaimState::terminating) return Progress::ready();
  const bool holds_it = report.awaits_pods && has_pod_on(start, claim);
  return Progress::waiting(fmt::format(
      "The shared claim {} is being deleted{}; a new one is made when it has gone", claim.name(),
      holds_it ? ", but this workspace's pod keeps it from going: stop the workspace and any other that mounts it"
               : ""));
}

Progress await_own_claim(const Start& start, const Key& claim) {
  const ClaimReport report = claim_report(start.view, claim);
  if (!report.owner_uid.empty() && report.owner_uid != object_uid(start.workspace))
    return Progress::waiting(fmt::format("Claim {} exists and belongs to someone else", claim.name()));
  const bool vanished = report.state == ClaimState::missing && has_pod_on(start, claim);
  if (vanished && !is_surely_absent(start.view, start.plan, claim_source(), claim))
    return Progress::waiting(fmt::format("Looking for claim {}", claim.name()));
  if (vanished || report.state == ClaimState::terminating)
    return Progress::failed(fmt::format("Its claim {} was deleted; the next start makes a new one", claim.name()));
  return report.state == ClaimState::missing ? ask_for_claim(start, claim, false) : Progress::ready();
}

}  // namespace

StorageType storage_type(const Json& workspace) {
  const Json type = type_of(workspace);
  if (type.empty() || type == "per-user" || type == "common") return StorageType::per_user;
  if (type == "per-workspace") return StorageType::per_workspace;
  return type == "ephemeral" ? StorageType::ephemeral : StorageType::unsupported;
}

std::string storage_type_problem(const Json& workspace) {
  if (storage_type(workspace) != StorageType::unsupported) return {};
  const Json type = type_of(workspace);
  return fmt::format("The storage type {} is not supported: set {} to per-user, per-workspace or ephemeral",
                     cite(type.is_string() ? type.string() : type.dump()), storage_type_attribute);
}

bool needs_claim(const Json& devfile, const PodParts& pod) {
  const Items volumes = volumes_of(devfile, pod);
  return std::any_of(volumes.begin(), volumes.end(), is_persistent);
}

EffectiveConfig config_with_known_claim(const View& view) {
  EffectiveConfig effective = effective_config(view);
  const Json known = annotation(view.object(), claim_annotation);
  if (!effective.warning.empty() && known) effective.config = effective.config.with_path("workspace.pvcName", known);
  return effective;
}

Json claim_annotation_patch(const Json& workspace, const Json& config) {
  const bool names_config = !workspace.get("spec.template.attributes")[config_attribute].is_null();
  const Json name = names_config ? config.get("workspace.pvcName") : Json();
  if (name == annotation(workspace, claim_annotation) || (name && !is_dns_subdomain(name.str()))) return Json::object();
  return Json().with_path("metadata.annotations", Members{{std::string(claim_annotation), name}});
}

std::vector<Key> mounted_claims(const View& view, const std::string& id) {
  const Fact deployment = view.observed(workspace_sources().deployments, view.key.ns(), id);
  if (!deployment) return {};
  std::vector<Key> claims;
  const Json volumes = deployment->body.get("spec.template.spec.volumes");
  for (const Json& volume : volumes.items()) {
    const Json name = volume.get("persistentVolumeClaim.claimName");
    if (is_dns_subdomain(name.str())) claims.push_back(claim_key(view.key.ns(), name.str()));
  }
  return claims;
}

std::vector<Key> candidate_claims(const View& view, const std::string& id, const Json& config) {
  const StorageType type = storage_type(view.object());
  // Only a workspace that once had the shared claim has the finalizer.
  const bool was_shared = type == StorageType::unsupported && has_finalizer(view.object(), storage_finalizer);
  const bool shared = is_shared(type) || was_shared;
  const std::string name = shared ? config.get("workspace.pvcName").string() : "storage-" + id;
  if ((!shared && type != StorageType::per_workspace) || !is_dns_subdomain(name)) return {};
  std::vector claims{claim_key(view.key.ns(), name)};
  if (shared) claims.push_back(claim_key(view.key.ns(), che_claim));
  return claims;
}

Key claim_in_use(const View& view, const std::string& id, const Json& config) {
  const std::vector<Key> claims = candidate_claims(view, id, config);
  if (claims.empty()) return {};
  return claim_state(view, claims.back()) == ClaimState::missing ? claims.front() : claims.back();
}

bool is_che_claim(const Key& claim) { return claim.name() == che_claim; }

Json claim_volume(std::string_view claim) {
  return Json::object({{"name", claim}, {"persistentVolumeClaim", Json::object({{"claimName", claim}})}});
}

Json own_claim_size(const Json& devfile, const Json& configured, const Json& fallback) {
  double sum = 0;
  bool all_sized = true;
  bool binary = false;
  for (const Json& component : devfile["components"].items()) {
    if (!is_persistent(component)) continue;
    const Json size = component.get("volume.size");
    if (sum == 0) binary = size.str().ends_with('i');
    all_sized = all_sized && !size.empty();
    sum += bytes_in(size);
  }
  if (sum <= 0 || (!all_sized && sum <= bytes_in(configured))) return fallback;
  return binary ? in_binary_units(sum) : fmt::format("{:.0f}", sum);
}

Progress mount_volumes(Start& start) {
  const StorageType type = storage_type(start.workspace);
  Items kept;
  const Items declared = volumes_of(start.devfile, start.pod);
  // Where all become emptyDirs, upstream has those first that were meant to last.
  const auto is_lasting = [](const Json& volume) { return is_persistent(volume) && volume["name"].str() != projects; };
  Items volumes;
  std::copy_if(declared.begin(), declared.end(), std::back_inserter(volumes), is_lasting);
  std::remove_copy_if(declared.begin(), declared.end(), std::back_inserter(volumes), is_lasting);
  for (const Json& volume : volumes) {
    const Json size = volume.get("volume.size");
    if (!size.empty() && !Quantity::from_json(size)) {
      return Progress::failed(
          fmt::format("The size {} of volume {} is no quantity", cite(size.str()), volume["name"].str()), bad_request);
    }
    type != StorageType::ephemeral&& is_persistent(volume) ? kept.push_back(volume) : add_empty_dir(start.pod, volume);
  }
  if (kept.empty()) return Progress::ready("It needs no claim");

  const Key claim = claim_in_use(start.view, start.id, start.config);
  if (claim.empty())
    return Progress::failed(fmt::format("No claim can be named {}", cite(start.setting("pvcName").str())))
        .from_outside();
  const bool shared = is_shared(type);
  Progress progress = shared ? await_shared_claim(start, claim) : await_own_claim(start, claim);
  if (!progress.is_ready()) return progress;
  const Json on_claim(kept);
  if (std::string flaw = find_mount_flaw(start, on_claim); !flaw.empty()) return Progress::failed(std::move(flaw));
  if (shared) start.shared_claim = claim.name();
  mount_claim(start.pod, on_claim, claim.name(), shared ? start.id + "/" : "");
  return Progress::ready(fmt::format("Its files are on claim {}", claim.name()));
}

}  // namespace reckon::devworkspace
