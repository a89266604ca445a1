// Which claim a workspace uses. Its phase, in storage.cpp, asks the claim's actor for it and mounts it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "actors/common/view.hpp"
#include "actors/devfile/pod_parts.hpp"
#include "actors/operator_config/operator_config.hpp"

namespace reckon::devworkspace {

enum class StorageType : std::uint8_t { per_user, per_workspace, ephemeral, unsupported };

StorageType storage_type(const Json& workspace);
std::string storage_type_problem(const Json& workspace);
inline bool is_shared(StorageType type) { return type == StorageType::per_user; }

bool needs_claim(const Json& devfile, const PodParts& pod);  // Unless the type is ephemeral.

// A workspace that names an external config keeps its `pvcName` in an annotation, so that it does not change claims
// while that config is missing. The first gives the effective config with that name; the second the annotation's patch.
EffectiveConfig config_with_known_claim(const View& view);
Json claim_annotation_patch(const Json& workspace, const Json& config);

// The claims whose actors it must ask, and the one of them that it uses; an empty key if none. A workspace counts as
// a user whether or not it runs, since its files may be there.
std::vector<Key> candidate_claims(const View& view, const std::string& id, const Json& config);
Key claim_in_use(const View& view, const std::string& id, const Json& config);
// Those that its Deployment mounts, which may date from an earlier config.
std::vector<Key> mounted_claims(const View& view, const std::string& id);

// Eclipse Che's own claim is used wherever it exists, and is never made or deleted by us.
bool is_che_claim(const Key& claim);

Json claim_volume(std::string_view claim);  // For a pod.

// The size for a per-workspace claim: that of its declared volumes together. It is `fallback` if there are none, or
// if one has no size and the others come to no more than `configured`.
Json own_claim_size(const Json& devfile, const Json& configured, const Json& fallback);

}  // namespace reckon::devworkspace
