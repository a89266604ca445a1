// The schemas of our own CRDs, read from their manifests so that the two cannot differ.
#include <deque>

#include "adapters/sim/cluster/schema.hpp"
#include "embedded/crds.hpp"
#include "events/yaml.hpp"

namespace reckon::sim {
namespace {

class CustomSchemas {
 public:
  CustomSchemas() : anything_(&root(Json().with("x-kubernetes-preserve-unknown-fields", true))) {
    for (const auto& [file, manifest] : embedded::crds()) {
      for (const Json& document : parse_yaml_documents(manifest, file)) {
        for (const Json& definition : document["items"].or_else(Json::array({document})).items()) add(definition);
      }
    }
  }

  const Schema& of(const ResourceType& type) const {
    const auto found = by_type_.find(type.index());
    return found == by_type_.end() ? *anything_ : *found->second;
  }

 private:
  void add(const Json& definition) {
    for (const Json& version : definition.get("spec.versions").items()) {
      const std::string api_version = definition.get("spec.group").string() + "/" + version["name"].string();
      const ResourceType* type = find_type(api_version, definition.get("spec.names.kind").str());
      if (type != nullptr) by_type_[type->index()] = &root(version.get("schema.openAPIV3Schema"));
    }
  }

  const Schema& root(const Json& open_api) {
    Schema& schema = compile(open_api);
    schema.verbatim = false;
    schema.members["apiVersion"] = schema.members["kind"] = &verbatim_schema();
    schema.members["metadata"] = &builtin_schema("Metadata");
    return schema;
  }

  Schema& compile(const Json& open_api) {
    Schema& schema = schemas_.emplace_back();
    schema.fallback = open_api["default"];
    schema.type = open_api["type"].str();
    schema.required = open_api["required"];
    schema.choices = open_api["enum"];
    schema.frozen = !open_api["x-kubernetes-validations"].find("rule", "self == oldSelf").is_null();
    for (const auto& [name, member] : open_api["properties"].members()) schema.members.emplace(name, &compile(member));
    if (const Json items = open_api["items"]) schema.items = &compile(items);
    if (const Json others = open_api["additionalProperties"]; others.is_object()) {
      schema.others = &compile(others);
    } else if (others.boolean() || open_api["x-kubernetes-preserve-unknown-fields"].boolean()) {
      schema.others = &verbatim_schema();
      schema.verbatim = schema.members.empty();
    }
    return schema;
  }

  std::deque<Schema> schemas_;
  const Schema* anything_;
  std::map<std::size_t, const Schema*> by_type_;
};

}  // namespace

const Schema& custom_schema(const ResourceType& type) {
  static const CustomSchemas schemas;
  return schemas.of(type);
}

}  // namespace reckon::sim
