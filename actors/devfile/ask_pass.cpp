#include "actors/devfile/ask_pass.hpp"

#include "actors/devfile/scripts.hpp"
#include "actors/devfile/vocabulary.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view volume_name = "ssh-askpass";
constexpr std::string_view file_name = ask_pass_path.substr(ask_pass_path.rfind('/') + 1);

}  // namespace

const Json& ask_pass_config_map() {
  static const Json config_map =
      Json::object({{"data", Json::object({{file_name, ask_pass_script("/etc/ssh/passphrase")}})}})
          .with_path("metadata.labels", Json::object({{"app.kubernetes.io/defaultName", "ssh-askpass-secret"},
                                                      {"app.kubernetes.io/part-of", "devworkspace-operator"},
                                                      {watch_config_map_label, "true"}}));
  return config_map;
}

const Json& ask_pass_volume() {
  static const Json volume =
      Json::object({{"name", volume_name},
                    {"configMap", Json::object({{"name", ask_pass_config_map_name}, {"defaultMode", 0755}})}});
  return volume;
}

const Json& ask_pass_mount() {
  static const Json mount =
      Json::object({{"name", volume_name}, {"readOnly", true}, {"mountPath", ask_pass_path}, {"subPath", file_name}});
  return mount;
}

}  // namespace reckon::devworkspace
