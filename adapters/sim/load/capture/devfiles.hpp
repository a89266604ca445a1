// Recorded devfiles and configs, cut down to what starts in the load's cluster, which has no network, no webhooks and
// no Secrets. An import by URI or registry id becomes one of a DevWorkspaceTemplate that stands in for the download.
#pragma once

#include <optional>
#include <vector>

#include "adapters/sim/load/capture/roles.hpp"
#include "events/record.hpp"

namespace reckon::load {

inline constexpr std::string_view template_kind = "DevWorkspaceTemplate";

// Each takes and gives the part of an object that users write.
Json self_contained_workspace(const Json& workspace);
Json self_contained_template(const Json& devfile_template);
Json self_contained_config(const Json& config);

struct StandIn {
  Key key;
  Json object;
};
// The template for the devfile that a message tells of; nothing unless it tells of a successful download.
std::optional<StandIn> stand_in_for_download(const Record& message);

// The templates that a recorded workspace imports in the load, at any depth and by its default template too.
std::vector<Key> imported_templates(const Key& key, const Json& workspace, const Surroundings& surroundings);

}  // namespace reckon::load
