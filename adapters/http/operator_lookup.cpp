#include "adapters/http/operator_lookup.hpp"

#include <fmt/core.h>

#include <future>
#include <thread>

#include "adapters/kube/operator.hpp"
#include "events/inquiry.hpp"

namespace reckon {
namespace {

// Within the API server's default of 10 s for a whole review.
constexpr Duration patience = 4s;
constexpr Duration check_interval = 50ms;

}  // namespace

// `question` runs on the loop, perhaps after we have given up, so it must own all that it uses.
template <class Answer, class Question>
Answer OperatorLookup::ask(const Question& question) {
  const auto promise = std::make_shared<std::promise<Answer>>();
  std::future<Answer> answer = promise->get_future();
  loop_.post([promise, question] { question([promise](Answer value) { promise->set_value(std::move(value)); }); });
  for (Duration waited{}; waited < patience && !closed_; waited += check_interval) {
    if (answer.wait_for(check_interval) == std::future_status::ready) return answer.get();
  }
  throw std::runtime_error(closed_ ? "this replica is shutting down" : "the cluster's state could not be read in time");
}

Json OperatorLookup::object(const Source& source, std::string_view ns, std::string_view name) {
  const Json known = ask<Json>([this, &source, key = Key(source.resource.kind, ns, name)](const auto& reply) {
    reply(operator_.known(source, key.ns(), key.name()));
  });
  return known ? known : live_object(source, ns, name);
}

Json OperatorLookup::live_object(const Source& source, std::string_view ns, std::string_view name) {
  using Read = std::pair<Outcome, std::optional<Sighting>>;
  const Key key(source.resource.kind, ns, name);
  const auto [outcome, sighting] = ask<Read>([this, &source, key](const auto& reply) {
    operator_.read_live(source, key, [reply](Outcome ended, std::optional<Sighting> seen) {
      reply({std::move(ended), std::move(seen)});
    });
  });
  if (sighting) return sighting->body;
  if (outcome.is_absence()) return {};
  throw std::runtime_error(fmt::format("cannot read {}: {}", key.text(), outcome.message));
}

Json OperatorLookup::tally(const Key& actor) {
  for (Duration waited{}; waited < patience; waited += check_interval) {
    if (auto whole = ask<std::optional<Json>>([this, actor](const auto& reply) { reply(operator_.tally(actor)); }))
      return *whole;
    std::this_thread::sleep_for(check_interval);
  }
  throw std::runtime_error(
      fmt::format("this replica is still counting the users of {}; try again shortly", actor.text()));
}

Json OperatorLookup::inquire(const Effect& inquiry) {
  const bool is_about_us = inquiry == identity_inquiry();
  if (const std::scoped_lock lock(mutex_); is_about_us && identity_) return identity_;
  const auto outcome = ask<Outcome>([this, inquiry](const auto& reply) { operator_.inquire(inquiry, reply); });
  if (!outcome.ok() && outcome.code != 404)
    throw std::runtime_error(fmt::format("cannot ask about {}: {}", inquiry.target.text(), outcome.message));
  if (const std::scoped_lock lock(mutex_); is_about_us) identity_ = outcome.result;
  return outcome.result;
}

}  // namespace reckon
