// How a kind of actor, and a system of such kinds, plugs into the engine. All of it is static data and pure functions.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "actors/common/view.hpp"
#include "events/source.hpp"

namespace reckon {

class Plan;
struct AdmissionHook;

// What an actor subscribes to.
struct Wants {
  std::vector<std::string> topics;
  // Actors whose answer it needs. Asking brings an actor to life, with or without an object.
  std::vector<Key> asks;
  bool tally = false;         // The sum of what its own users declare.
  bool all_declared = false;  // The fact that this sum is whole.
};

struct ActorKind {
  std::string_view name;  // The first part of its actors' keys.
  const Source* subject = nullptr;
  // Whether an actor lives only while it is asked or used, rather than for as long as its object exists.
  bool on_demand = false;
  Duration tally_delay{};  // How long changes to its tally are gathered. The first user and the last are not delayed.

  // Sees the key, the settings, the subject and the facts that were wanted so far, and is called until it wants no
  // more.
  Wants (*wants)(const View& view) = nullptr;
  // Equal views give equal plans.
  void (*decide)(const View& view, Plan& plan) = nullptr;
};

// A flag of `reckon run`, and a member of the journaled settings.
struct Setting {
  std::string_view name;         // "use-istio" is `--use-istio`.
  std::string_view environment;  // The variable that gives its default, if any.
  Json fallback;                 // A boolean, an integer or a string: this fixes the type.
  std::string_view help;
  std::vector<std::string_view> choices;  // If not empty, the only strings allowed.
};

// The replacement for one upstream controller. It runs when all but its optional sources are served, and none of its
// actors decides until all of them are listed. Systems may share sources and kinds.
struct System {
  std::string_view name;  // As in `--controllers`.
  std::vector<Setting> settings;
  std::vector<const ActorKind*> kinds;
  std::vector<const Source*> (*sources)(const Json& settings) = nullptr;
  std::vector<const AdmissionHook*> hooks;
};

}  // namespace reckon
