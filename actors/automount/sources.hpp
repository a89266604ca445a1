// The ConfigMaps, Secrets and claims that ask, by a label, to be part of their namespace's workspaces.
//
// Each is cut down to what shapes a pod, so that a new value is no event unless it goes into the git configuration:
//
//   form          "configMap", "secret" or "claim"
//   audience      {include, exclude}: see events/audience.hpp
//   onStart       It must not restart a running workspace.
//   mount         {as, path, mode, readOnly, keys}, from its annotations. It has `keys` where they matter.
//   git           {role, flaw}. The role is "credentials", "certificate", or "defaultCertificate" if it has no host.
//   gitconfig     It would be mounted as /etc/gitconfig.
//   pull          It is an image pull secret.
//   passphrase    It is the SSH key, and has one.
//   data          {credentials, gitconfig, host, folder}; a Secret's are digests. No workspace reads this.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/common/view.hpp"

namespace reckon::devworkspace {

inline constexpr std::string_view gitconfig_path = "/etc/gitconfig";

struct AutomountSources {
  Source config_maps, secrets, claims, certificates;
  Source merged_credentials, gitconfig;  // What we make of them. The view has their values only as digests.
};
const AutomountSources& automount_sources();
std::vector<const Source*> all_automount_sources();

// Each is for one namespace.
std::string automount_topic(
    std::string_view ns);  // Selective: all that is mounted or is part of the git configuration.
std::string pull_topic(std::string_view ns);
std::string passphrase_topic(std::string_view ns);
std::string git_topic(std::string_view ns);        // The git configuration's sources and what is made of them.
std::string generated_topic(std::string_view ns);  // Selective: only the latter.

// The view's labelled objects: ConfigMaps, Secrets, claims and certificates, each by name.
Items labelled_objects(const View& view);
std::string describe_labelled(const Json& object);  // "Secret NAME"

std::string joined_path(std::string_view folder, std::string_view name);  // With no ".", ".." or doubled slash.

}  // namespace reckon::devworkspace
