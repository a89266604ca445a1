// What users do to the objects of any system.
#pragma once

#include "adapters/sim/workload.hpp"

namespace reckon::sim {

// These act as a user, and say what they did; nothing if the server refused.
std::string create(ApiServer& server, std::string_view kind, std::string_view name, const Json& content,
                   std::string_view ns = team);
std::string patch(ApiServer& server, const Json& object, const Json& merge_patch);
std::string patch(ApiServer& server, const Json& object, std::string_view path, const Json& value);
std::string remove(ApiServer& server, const Json& object, Propagation propagation = Propagation::background);
std::string create_claim(ApiServer& server, std::string_view name);

Json any_of_kind(const ApiServer& server, Random& random, std::string_view kind);  // Null if there is none.
std::string_view any_name(Random& random);                                         // Of a few, so that they recur.

// Creating, deleting and making again its subjects; tampering with their children; deleting pods and claims.
std::vector<Action> common_actions(Stage& stage, Workload& workload);

// Somebody else's object, which has taken the name of a child.
bool is_squatter(const Json& object);
// Deletes what users have left in the way, and returns whether there was any: squatters, and pods that keep a deleted
// claim. Once the operator has rested, also children without labels, if it may have lost the memo of making them:
// nothing else leads to one that it no longer wants.
bool clear_obstacles(Stage& stage, const Workloads& workloads, bool has_rested);

// A mutating webhook that changes the pods of workloads, as a registry mirror or a policy engine does.
void install_webhook(Stage& stage);

}  // namespace reckon::sim
