// What a decision asks of the outside, and what became of it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "events/json.hpp"
#include "events/key.hpp"
#include "events/time.hpp"

namespace reckon {

enum class Verb : std::uint8_t {
  create,        // body: the object.
  patch,         // body: a merge patch, to which the adapter adds the precondition.
  patch_status,  // The same, on the status subresource.
  remove,        // In the background.
  read,          // Live, not from a cache.
  fetch,         // An HTTP GET outside the API server. body: {url, timeoutMs, external}. An `external` address is
                 // reached through the environment's proxy, whatever its certificate; any other, never by a proxy.
  exec,          // A command in the pod `target`. body: {container, command, stdin, timeoutMs}.
  list,          // Live: the source's objects in the target's namespace.
};
std::string_view name_of(Verb verb);

// A probe may take long, so its actor goes on deciding meanwhile. It waits for all other effects.
constexpr bool is_probe(Verb verb) { return verb == Verb::fetch || verb == Verb::exec; }
constexpr bool is_write(Verb verb) { return !is_probe(verb) && verb != Verb::read && verb != Verb::list; }

struct Effect {
  std::string slot;  // Unique among the actor's open effects. The outcome comes back under it.
  Verb verb{};
  std::string source;  // The id of the source that the target belongs to; empty for a probe.
  Key target;
  std::string uid;  // Preconditions: the object and the resourceVersion that the decision saw.
  std::string version;
  Json body;

  bool operator==(const Effect&) const = default;
};

struct Outcome {
  // Codes other than HTTP statuses.
  static constexpr int unknown = 0;  // No answer came: a write may have been applied, or may still land.
  static constexpr int stale = 1;    // Never sent, because the target had changed or this replica no longer led.

  Verb verb{};
  Key target;
  int code = unknown;  // For an exec: 200 if the command ran, whatever its exit code.
  std::string reason;  // The Status's reason. For a probe with no answer: "Timeout" or "Failed".
  std::string message;
  Duration retry_after{};
  // Of a probe: {startedMs, endedMs, output, exitCode}. The output is a body, or standard output.
  // Of a list: {items}, with their metadata alone, which the engine reduces to {unheard}: how many of those that are
  // not terminating have an actor that has yet to decide on them as they are.
  Json result;

  bool ok() const { return code >= 200 && code < 300; }
  bool is_absence() const { return code == 404 && reason == "NotFound"; }
  bool operator==(const Outcome&) const = default;
};

Json encode(const Effect& effect);
Json encode(const Outcome& outcome);
Effect decode_effect(const Json& encoded);
Outcome decode_outcome(const Json& encoded);

}  // namespace reckon
