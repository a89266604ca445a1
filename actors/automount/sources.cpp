#include "actors/automount/sources.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "actors/common/child_source.hpp"
#include "events/audience.hpp"
#include "events/object.hpp"
#include "events/text.hpp"

namespace reckon::devworkspace {
namespace {

constexpr Resource config_map_resource{"v1", "ConfigMap", "configmaps"};
constexpr Resource secret_resource{"v1", "Secret", "secrets"};

std::string in_domain(std::string_view name) { return "controller.devfile.io/" + std::string(name); }
bool has_label(const Json& object, std::string_view name) { return label(object, in_domain(name)) == "true"; }
Json option(const Json& object, std::string_view name) { return annotation(object, in_domain(name)).unless_empty(); }
Json only_if(bool condition) { return condition ? Json(true) : Json(); }

Json identified(const Json& object, std::string_view form) {
  const Json audience = Json::object({{"include", option(object, "mount-to-devworkspace-include")},
                                      {"exclude", option(object, "mount-to-devworkspace-exclude")}});
  return Json::object({{"metadata", identity_of(object)},
                       {"form", form},
                       {"audience", audience.unless_empty()},
                       {"onStart", only_if(option(object, "mount-on-start") == "true")}});
}

Json with_files(const Json& reduced, const Json& object) {
  const Json mode = option(object, "mount-access-mode");
  const Json path = option(object, "mount-path");
  const Json as = option(object, "mount-as");
  Items keys;
  for (const char* field : {"data", "binaryData"}) {
    for (const auto& [key, value] : object[field].members()) {
      if (as == "subpath" || (mode && as != "env")) keys.emplace_back(key);
    }
  }
  std::sort(keys.begin(), keys.end(), [](const Json& a, const Json& b) { return a.str() < b.str(); });
  Json mounted = reduced.with(
      "mount", Json::object({{"as", as}, {"path", path}, {"mode", mode}, {"keys", Json(keys).unless_empty()}}));
  const Json gitconfig = object.get("data.gitconfig");
  if (!gitconfig || as != "subpath" || joined_path(path.str(), "gitconfig") != gitconfig_path) return mounted;
  return mounted.with("gitconfig", true).with_path("data.gitconfig", gitconfig);
}

// Upstream sees only the ConfigMaps and Secrets that have its watch label, so others are in no pod.
Json reduce_config_map(const Json& object) {
  return has_label(object, "watch-configmap") ? with_files(identified(object, "configMap"), object) : Json();
}

Json reduce_certificate(const Json& object) {
  if (!has_label(object, "watch-configmap")) return {};
  const Json host = object.get("data.host");
  const std::string_view host_text = text::trimmed(host.str());
  Json git = Json::object({{"role", host ? "certificate" : "defaultCertificate"}});
  if (host_text.find_first_of(std::string_view("\n\0", 2)) != std::string_view::npos)
    git = git.with("flaw", "has a host of several lines");
  if (!object.get("data.certificate")) git = git.with("flaw", "has no key certificate");
  const Json folder = option(object, "mount-path").or_else(fmt::format("/etc/config/{}", object_name(object)));
  return identified(object, "configMap")
      .with("git", git)
      .with("data", Json::object({{"host", host ? Json(host_text) : Json()}, {"folder", folder}}));
}

Json reduce_secret(const Json& object) {
  const Json bare = identified(object, "secret");
  Json reduced = has_label(object, "mount-to-devworkspace") ? with_files(bare, object) : bare;
  if (has_label(object, "git-credential")) {
    const Json digest = object.get("data.credentials");
    reduced = reduced.with(
        "git", Json::object({{"role", "credentials"}, {"flaw", digest ? Json() : Json("has no key credentials")}}));
    if (digest) reduced = reduced.with_path("data.credentials", digest);
  }
  const bool is_for_registry =
      object["type"] == "kubernetes.io/dockerconfigjson" || object["type"] == "kubernetes.io/dockercfg";
  reduced = reduced.with("pull", only_if(is_for_registry && has_label(object, "devworkspace_pullsecret")))
                .with("passphrase", only_if(object_name(object) == "git-ssh-key" && object.get("data.passphrase")));
  return reduced != bare ? reduced : Json();
}

Json reduce_claim(const Json& object) {
  const Json mount = Json::object(
      {{"path", option(object, "mount-path")}, {"readOnly", only_if(option(object, "read-only") == "true")}});
  return identified(object, "claim")
      .with("mount", mount)
      .with_path("metadata.deletionTimestamp", object.get("metadata.deletionTimestamp"));
}

std::vector<std::string> topics_of_labelled(const Json& object) {
  const std::string_view ns = object_namespace(object);
  std::vector<std::string> topics;
  if (object["mount"] || object["git"]) topics.push_back(automount_topic(ns));
  if (object["git"] || object["gitconfig"]) topics.push_back(git_topic(ns));
  if (object["pull"]) topics.push_back(pull_topic(ns));
  if (object["passphrase"]) topics.push_back(passphrase_topic(ns));
  return topics;
}

Source labelled(std::string_view id, const Resource& resource, std::string_view label, Json (*refine)(const Json&)) {
  static const Json shape = parse_json(
      R"({"metadata": {"labels": true, "annotations": true}, "data": true, "binaryData": true, "type": true})");
  return {
      .id = id, .resource = resource, .label = label, .shape = shape, .refine = refine, .topics = topics_of_labelled};
}

Source generated(std::string_view id, const Resource& resource) {
  const auto topics = [](const Json& object) {
    return std::vector{git_topic(object_namespace(object)), generated_topic(object_namespace(object))};
  };
  return child_source(id, resource, {"app.kubernetes.io/defaultName=git-config-secret", topics},
                      R"({"data": true, "immutable": true, "type": true})");
}

AutomountSources make_sources() {
  constexpr std::string_view mount = "controller.devfile.io/mount-to-devworkspace=true";
  return {.config_maps = labelled("devworkspaces/mounted-configmaps", config_map_resource, mount, reduce_config_map),
          .secrets = labelled("devworkspaces/secrets", secret_resource, "controller.devfile.io/watch-secret=true",
                              reduce_secret),
          .claims = labelled("devworkspaces/mounted-claims", {"v1", "PersistentVolumeClaim", "persistentvolumeclaims"},
                             mount, reduce_claim),
          .certificates = labelled("devworkspaces/git-certificates", config_map_resource,
                                   "controller.devfile.io/git-tls-credential=true", reduce_certificate),
          .merged_credentials = generated("filled/git-credentials", secret_resource),
          .gitconfig = generated("filled/gitconfig", config_map_resource)};
}

}  // namespace

const AutomountSources& automount_sources() {
  static const AutomountSources all = make_sources();
  return all;
}

std::vector<const Source*> all_automount_sources() {
  const AutomountSources& all = automount_sources();
  return {&all.config_maps, &all.secrets, &all.claims, &all.certificates, &all.merged_credentials, &all.gitconfig};
}

std::string automount_topic(std::string_view ns) { return std::string(selective_prefix).append("mounts:").append(ns); }
std::string pull_topic(std::string_view ns) { return std::string("pull-secrets:").append(ns); }
std::string passphrase_topic(std::string_view ns) { return std::string("ssh-passphrase:").append(ns); }
std::string git_topic(std::string_view ns) { return std::string("git:").append(ns); }
std::string generated_topic(std::string_view ns) { return std::string(selective_prefix).append("git:").append(ns); }

Items labelled_objects(const View& view) {
  const AutomountSources& all = automount_sources();
  Items objects;
  for (const Source* source : {&all.config_maps, &all.secrets, &all.claims, &all.certificates}) {
    for (const Fact& fact : view.observed(*source)) objects.push_back(fact->body);
  }
  return objects;
}

std::string describe_labelled(const Json& object) {
  const std::string_view form = object["form"].str();
  const std::string_view kind = form == "secret" ? "Secret" : form == "claim" ? "PersistentVolumeClaim" : "ConfigMap";
  return fmt::format("{} {}", kind, object_name(object));
}

std::string joined_path(std::string_view folder, std::string_view name) {
  return (std::filesystem::path(folder) / name).lexically_normal();
}

}  // namespace reckon::devworkspace
