#include "adapters/sim/cluster/reporting.hpp"

#include <algorithm>

#include "adapters/sim/cluster/metadata.hpp"
#include "events/object.hpp"

namespace reckon::sim {

Json with_condition(const Json& conditions, const Condition& condition, Instant now) {
  const Json old = conditions.find("type", condition.type);
  const std::string_view status = condition.holds ? "True" : "False";
  const bool stays = old["status"].str() == status;
  if (stays && old["reason"].str() == condition.reason && old["message"].str() == condition.message) return conditions;
  const Json time = format_time(now);
  const Json fresh = Json::object({{"type", condition.type},
                                   {"status", status},
                                   {"reason", Json(condition.reason).unless_empty()},
                                   {"message", Json(condition.message).unless_empty()},
                                   {"lastUpdateTime", condition.dated ? time : Json()},
                                   {"lastTransitionTime", stays ? old["lastTransitionTime"] : time}});
  Items all = conditions.to_items();
  std::replace(all.begin(), all.end(), old, fresh);
  if (!old) all.push_back(fresh);
  return all;
}

bool holds(const Json& object, std::string_view condition) {
  return object.get("status.conditions").find("type", condition)["status"].str() == "True";
}

void write_status(ApiServer& server, const Json& object, const Json& status, std::string_view manager) {
  if (status != object["status"]) server.update(object.with("status", status), manager, "status");
}

void warn(ApiServer& server, const Json& object, std::string_view reason, std::string_view message,
          std::string_view manager) {
  const Json about = Json::object({{"apiVersion", object["apiVersion"]},
                                   {"kind", object["kind"]},
                                   {"namespace", object_namespace(object)},
                                   {"name", object_name(object)},
                                   {"uid", object_uid(object)}});
  const std::string name = std::string(object_name(object)) + "." + made_up_suffix(Json::array({about, message}), 12);
  const Json time = format_time(server.now());
  server.create(Json::object({{"apiVersion", "v1"},
                              {"kind", "Event"},
                              {"metadata", Json::object({{"namespace", object_namespace(object)}, {"name", name}})},
                              {"involvedObject", about},
                              {"type", "Warning"},
                              {"reason", reason},
                              {"message", message},
                              {"count", 1},
                              {"firstTimestamp", time},
                              {"lastTimestamp", time}}),
                manager);
}

}  // namespace reckon::sim
