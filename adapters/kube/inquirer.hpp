// Puts the inquiries of events/inquiry.hpp to the API server.
#pragma once

#include <list>

#include "adapters/kube/scoped.hpp"

namespace reckon {

// Sends each at once, so that an admission review never waits behind a backlog of writes, and on a standby too.
class Inquirer {
 public:
  using Done = std::function<void(Outcome)>;

  explicit Inquirer(Api& api) : api_(api) {}

  void ask(const Effect& inquiry, Done done);  // `done` runs later, and never once the inquirer is destroyed.

 private:
  Api& api_;
  std::list<ScopedRequest> in_flight_;
};

}  // namespace reckon
