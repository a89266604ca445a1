#include "adapters/sim/cluster/schema.hpp"

#include <vector>

#include "events/packing.hpp"

namespace reckon::sim {
namespace {

bool is_absent(const Schema& schema, const Json& value) {
  if (schema.absent == Schema::Absent::never) return value.is_null();
  if (schema.absent == Schema::Absent::if_blank) return value.empty() && !value.is_object();
  return value.empty() || !value.boolean(true) || value.integer(1) == 0;
}

void pack(Packer& packer, const Schema& schema, const Json& value);

// The members and their schemas are both in order, so one pass merges them.
void pack_members(Packer& packer, const Schema& schema, const Json& object) {
  const auto put = [&](std::string_view name, const Schema& inner, const Json& value) {
    if (!value) return;
    packer.key(name);
    pack(packer, inner, value);
  };
  auto named = schema.members.begin();
  for (const auto& [name, value] : object.members()) {
    for (; named != schema.members.end() && is_key_before(named->first, name); ++named) {
      put(named->first, *named->second, named->second->fallback);
    }
    const Schema* inner = named != schema.members.end() && named->first == name ? named++->second : schema.others;
    if (inner != nullptr) put(name, *inner, is_absent(*inner, value) ? inner->fallback : value);
  }
  for (; named != schema.members.end(); ++named) put(named->first, *named->second, named->second->fallback);
}

void pack_content(Packer& packer, const Schema& schema, const Json& value) {
  if (value.is_object() && !schema.verbatim) {
    const std::size_t opened = packer.open(Tag::object);
    pack_members(packer, schema, value);
    packer.close(opened);
  } else if (value.is_array() && schema.items != nullptr) {
    const std::size_t opened = packer.open(Tag::array);
    for (const Json& item : value.items()) pack(packer, *schema.items, item);
    packer.close(opened);
  } else {
    packer.raw(value.bytes());
  }
}

void pack(Packer& packer, const Schema& schema, const Json& value) {
  if (schema.finish == nullptr || value.is_array()) return pack_content(packer, schema, value);
  Packer own;
  pack_content(own, schema, value);
  packer.raw(schema.finish(own.finish()).bytes());
}

bool has_type(const Json& value, std::string_view type) {
  switch (value.type()) {
    case Json::Type::boolean:
      return type == "boolean";
    case Json::Type::integer:
      return type == "integer" || type == "number";
    case Json::Type::real:
      return type == "number";
    case Json::Type::string:
      return type == "string";
    case Json::Type::array:
      return type == "array";
    default:
      return type == "object";
  }
}

Flaw below(const std::string& step, const Flaw& flaw) {
  return {step + (flaw.field.empty() || flaw.field.starts_with('[') ? "" : ".") + flaw.field, flaw.problem};
}

}  // namespace

const Schema* Schema::member(std::string_view name) const {
  const auto found = members.find(name);
  return found == members.end() ? others : found->second;
}

Json conform(const Schema& schema, const Json& value) {
  Packer packer;
  pack(packer, schema, value);
  return packer.finish();
}

std::optional<Flaw> find_violation(const Schema& schema, const Json& value, const Json& old) {
  if (value == old) return std::nullopt;
  if (schema.frozen && old) return Flaw{"", "it cannot change"};
  if (!schema.type.empty() && !has_type(value, schema.type)) return Flaw{"", "it must be of type " + schema.type};
  if (schema.choices && !schema.choices.contains(value)) return Flaw{"", "it must be one of " + schema.choices.dump()};
  for (const Json& name : schema.required.items()) {
    if (!value[name.str()]) return Flaw{name.string(), "it is required"};
  }
  for (const auto& [name, member] : value.members()) {
    const Schema* inner = schema.member(name);
    if (inner == nullptr) continue;
    if (const auto flaw = find_violation(*inner, member, old[name])) return below(std::string(name), *flaw);
  }
  if (schema.items == nullptr) return std::nullopt;
  std::size_t index = 0;
  for (const Json& item : value.items()) {
    if (const auto flaw = find_violation(*schema.items, item, {}))
      return below("[" + std::to_string(index) + "]", *flaw);
    ++index;
  }
  return std::nullopt;
}

const Schema& verbatim_schema() {
  static const Schema schema{.verbatim = true};
  return schema;
}

const Schema& schema_of(const ResourceType& type) {
  static const std::vector<const Schema*> schemas = [] {
    std::vector<const Schema*> all;
    for (const ResourceType& each : resource_types()) {
      all.push_back(each.has(ResourceType::custom) ? &custom_schema(each) : &builtin_schema(each.resource.kind));
    }
    return all;
  }();
  return *schemas[type.index()];
}

}  // namespace reckon::sim
