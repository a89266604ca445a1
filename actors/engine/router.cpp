#include "actors/engine/router.hpp"

#include <algorithm>

namespace reckon {

const std::set<ActorId>& Router::publish(const std::string& topic, Place before, Place after) {
  static const std::set<ActorId> nobody;
  const auto position = topics_.try_emplace(topic).first;
  std::vector<Place>& facts = position->second.facts;
  if (before) std::erase(facts, before);
  if (after) facts.push_back(after);
  if (!facts.empty() || !position->second.subscribers.empty()) return position->second.subscribers;
  topics_.erase(position);
  return nobody;
}

Router::Subscription Router::subscribe(const std::string& topic, ActorId actor) {
  auto& entry = *topics_.try_emplace(topic).first;
  entry.second.subscribers.insert(actor);
  return &entry;
}

void Router::unsubscribe(Subscription subscription, ActorId actor) {
  Topic& topic = subscription->second;
  topic.subscribers.erase(actor);
  if (topic.subscribers.empty() && topic.facts.empty()) topics_.erase(topics_.find(subscription->first));
}

bool Router::has_subscribers(const std::string& topic) const {
  const auto found = topics_.find(topic);
  return found != topics_.end() && !found->second.subscribers.empty();
}

}  // namespace reckon
