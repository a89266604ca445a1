#include "actors/workspace_kind/sources.hpp"

#include "events/digest.hpp"

namespace reckon {
namespace {

Json digests_only(const Json& config_map) {
  Members digests;
  for (const auto& [key, text] : config_map["data"].members()) digests.emplace(key, sha256_hex(text.str()));
  for (const auto& [key, encoded] : config_map["binaryData"].members()) {
    digests.emplace(key, sha256_hex(base64_decode(encoded.str()).value_or("")));
  }
  return Json::object({{"metadata", config_map["metadata"]}, {"sha256", digests}});
}

}  // namespace

const Source& workspace_kind_source() {
  static const Source source{
      .id = "workspaces/kinds",
      .resource = {"kubeflow.org/v1beta1", "WorkspaceKind", "workspacekinds", false},
      .shape = parse_json(R"({"metadata": {"finalizers": true}, "spec": true, "status": true})")};
  return source;
}

const Source& kind_image_source() {
  static const Source source{.id = "workspaces/images",
                             .resource = {"v1", "ConfigMap", "configmaps"},
                             .label = "notebooks.kubeflow.org/image-source=true",
                             .scope = Source::Scope::everywhere,
                             .shape = parse_json(R"({"data": true, "binaryData": true})"),
                             .refine = digests_only};
  return source;
}

}  // namespace reckon
