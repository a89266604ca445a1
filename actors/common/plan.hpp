#pragma once

#include "actors/common/decision.hpp"
#include "actors/common/system.hpp"

namespace reckon {

class Plan {
 public:
  Plan(const ActorKind&, const View&) {}
  void because(std::string reason) { decision_.reason = std::move(reason); }
  void abandon(std::string_view error) { because(std::string(error)); }
  Decision finish() && { return std::move(decision_); }

 private:
  Decision decision_;
};

}  // namespace reckon
