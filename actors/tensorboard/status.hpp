// What a Tensorboard's status says.
#pragma once

#include <string>

#include "actors/common/view.hpp"
#include "actors/tensorboard/logs.hpp"

namespace reckon::tensorboard {

// The text of a condition: "Available", "Progressing", or a cause.
struct State {
  std::string text;
  bool is_fault = false;
};

// `problem` is that of a child, or nothing. The Deployment may be null.
State state_of(const View& view, const Logs& logs, const std::string& problem, const Json& deployment);

bool is_news(const Json& published_status, const State& state);

// The published conditions, with `state` at their end unless it is there already, cut to the newest ten.
Json next_status(const Json& published_status, const State& state, bool serving, Instant now);

}  // namespace reckon::tensorboard
