#include "events/json_tree.hpp"

#include <nlohmann/json.hpp>

namespace reckon {

nlohmann::json to_tree(const Json& value) { return nlohmann::json::parse(value.dump()); }

Json from_tree(const nlohmann::json& tree) {
  return parse_json(tree.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::string pretty(const Json& value) { return to_tree(value).dump(2); }

}  // namespace reckon
