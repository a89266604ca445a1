// What a system brings to the load tester: its objects, what users do to them, and how to tell that they are right.
//
// A subject is an object of the system's main kind. Each edit to one, and each edit to what all of them share, bears
// a number, its edition, which the controller must carry into the subject's pod template. So a write tells which edits
// it answers, however many others are under way.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/sim/load/target.hpp"

namespace reckon::load {

inline constexpr std::size_t subjects_per_namespace = 20;

// Where a load is put.
struct Ground {
  std::string run;  // A few letters and digits, which are part of every name that must be unique in the cluster.
  bool own_cluster = true;
  bool pods_run = true;  // Otherwise no pod can be scheduled, and no claim bound.
  bool needs_shared_claim = false;
  std::string image;

  std::string prefix() const { return "reckon-bench-" + run; }
  std::string namespace_name(std::size_t index) const { return prefix() + "-" + std::to_string(index); }
};

struct Editions {
  std::uint32_t own = 0;
  std::uint32_t shared = 0;
};

class Recipe {
 public:
  struct Traits {
    std::string_view subject;
    // Kinds of which each subject must have a child. The first has the pod template.
    std::vector<std::string_view> children;
    bool can_edit = true;
    bool can_pause = true;
    bool renders_while_paused = true;  // Otherwise a pause only scales the workload down.
    // Why a scenario cannot be had; empty if it can.
    std::string_view no_fan_out;
    std::string_view no_claim_deletion;
    std::string_view shared_claim;  // Its name in each namespace.
    std::string_view contents;      // What there is besides namespaces and subjects, in words.
  };

  Recipe(Ground ground, Traits traits) : ground(std::move(ground)), traits(std::move(traits)) {}
  virtual ~Recipe() = default;

  // Creations, each list in a workable order.
  virtual std::vector<Edit> for_namespace(const std::string& ns) const = 0;  // With the namespace itself.
  virtual std::vector<Edit> for_all() const { return {}; }                   // Once the namespaces are there.
  virtual std::vector<Edit> for_subject(const Key& subject) const = 0;       // The subject is the last.

  virtual Json change(const Key& /*subject*/, std::uint32_t /*edition*/, bool /*paused*/) const { return {}; }
  virtual Edit change_for_all(std::uint32_t /*edition*/) const { return {}; }
  virtual Editions editions_in(const Json& /*pod_template*/) const { return {}; }

  virtual std::string_view state_of(const Json& status) const = 0;  // Empty if it has none yet.
  virtual Json message_of(const Json& status) const = 0;
  // Running is right even where no pod can be scheduled: a test cluster's stand-in nodes run them all the same.
  virtual bool is_right(std::string_view state, bool paused) const = 0;

  const Ground ground;
  const Traits traits;
};

// `system` is the name of one of `all_systems`.
std::unique_ptr<Recipe> recipe_for(std::string_view system, const Ground& ground);

}  // namespace reckon::load
