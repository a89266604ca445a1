#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "actors/engine/shelf.hpp"

namespace reckon {

// The number of a living actor. It is used again after the actor has retired.
enum class ActorId : std::uint32_t {};

// Joins the topics that facts answer to with the topics that actors want. Nothing here scans: the cost of a call
// depends only on the topic that it names.
class Router {
 public:
  struct Topic {
    std::vector<Place> facts;
    std::set<ActorId> subscribers;
  };
  // A topic with its name. It stays valid while subscribed.
  using Subscription = std::pair<const std::string, Topic>*;

  // Replaces one fact of a topic by another; either may be nowhere. Returns whom to tell, until the next call.
  const std::set<ActorId>& publish(const std::string& topic, Place before, Place after);

  Subscription subscribe(const std::string& topic, ActorId actor);
  void unsubscribe(Subscription subscription, ActorId actor);
  bool has_subscribers(const std::string& topic) const;

 private:
  std::unordered_map<std::string, Topic> topics_;
};

}  // namespace reckon
