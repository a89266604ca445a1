// The actor of a devfile's URL. It lives while some workspace asks for it, so that starts which overlap share one
// download, and keeps what it has in a message: its memo and its askers' never hold a body.
#pragma once

#include <string_view>

#include "actors/common/plan.hpp"
#include "actors/devfile/flatten/flatten.hpp"

namespace reckon::devworkspace {

const ActorKind& download_actor();
Setting link_local_setting();

// Workspaces that trust other authorities share nothing, so the key holds the config's `tlsCertificateConfigmapRef`.
// Keys are logged, so a login in the URL is there only as a digest, and the actor learns it from its tally.
Key download_key(std::string_view url, const Json& config);

void want_download(const Key& download, Wants& wants);
Json last_download(const View& view, const Key& download);  // The devfile, however old; null if there is none.

// How a download ended that is no older than `needed_since`, give or take a few seconds. Until there is one, the
// result is empty and the actor is told to fetch again.
Import fresh_download(const View& view, Plan& plan, std::string_view url, const Json& config, Instant needed_since);

}  // namespace reckon::devworkspace
