// What the Tensorboard's actor watches, and which parts of its children are its own.
//
// The children have their owner's name and no label, so every object of their kinds is watched. Of those that are not
// a Tensorboard's, only the name and uid are kept: enough to know that a name is taken, and when it is free again.
#pragma once

#include "actors/common/child.hpp"
#include "events/source.hpp"

namespace reckon::tensorboard {

struct Sources {
  Source tensorboards;
  Source deployments;  // Of their conditions, only the one that reports a failure, as `status.failure`.
  Source services;
  Source virtual_services;  // Optional.
};
const Sources& sources();

struct ChildKinds {
  ChildKind deployment, service, virtual_service;
};
const ChildKinds& child_kinds();

}  // namespace reckon::tensorboard
