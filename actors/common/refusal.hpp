#pragma once

#include "events/effect.hpp"

namespace reckon {

// The server understood the request and will answer the same until something changes.
inline bool is_refusal(const Outcome& outcome) {
  const int code = outcome.code;
  return outcome.reason == "Denied" ||
         (code >= 400 && code < 500 && code != 401 && code != 404 && code != 408 && code != 409 && code != 429);
}

}  // namespace reckon
