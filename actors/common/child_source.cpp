#include "actors/common/child_source.hpp"

namespace reckon {

Source child_source(std::string_view id, const Resource& resource, const Family& family, std::string_view content,
                    Json (*refine)(const Json&)) {
  // Kubernetes numbers each rollout in an annotation, which would wake the owner for nothing.
  static const Json metadata = parse_json(R"({"labels": true, "ownerReferences": {"uid": true, "controller": true},
                                              "annotations": {"*": true, "deployment.kubernetes.io/revision": false}})");
  return {.id = id,
          .resource = resource,
          .label = family.label,
          .shape = parse_json(content).with("metadata", metadata),
          .children = true,
          .refine = refine,
          .topics = family.topics};
}

Json identity_of(const Json& object) {
  const Json metadata = object["metadata"];
  return Json::object({{"name", metadata["name"]}, {"namespace", metadata["namespace"]}, {"uid", metadata["uid"]}});
}

}  // namespace reckon
