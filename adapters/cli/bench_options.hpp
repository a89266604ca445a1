// The flags of `reckon bench`, and their checking.
#pragma once

#include "adapters/cli/command.hpp"
#include "adapters/sim/load/estimate.hpp"
#include "adapters/sim/load/scenarios.hpp"

namespace reckon {

// As typed. What is empty was not given.
struct BenchOptions {
  std::string system;
  std::vector<std::string> scenarios;
  std::string count;
  std::string rate;
  std::string duration;
  std::string p99;
  std::string seed;
  std::string capture;
  std::string speed;
  std::string timeout = "2m";

  std::string threads;
  std::string api_latency;
  std::string retain_size;
  std::string retain_for;
  std::string keep;

  bool cluster = false;
  bool cleanup = false;
  bool start_pods = false;
  std::string context;
  std::string kubeconfig;
  std::string run;
  std::string image = "registry.k8s.io/pause:3.10";
};

// What they come to.
struct BenchPlan {
  load::Shape shape;  // What all scenarios have in common.
  load::Ground ground;
  std::vector<load::Act> acts;  // None for a capture, or for --cleanup.
  load::Demand demand;
  std::vector<std::string> operator_flags;
  Duration patience{};
  std::vector<std::string> warnings;
};

// `run` names this run in a real cluster. Throws UsageError.
BenchPlan plan_bench(const BenchOptions& options, const std::string& run);

}  // namespace reckon
