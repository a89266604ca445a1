// The last guard of a dry run: ports through which nothing can be changed, whatever is asked of them.
#pragma once

#include <set>

#include "actors/engine/ports.hpp"

namespace reckon {

// Lets only GET through. Any other request, and any probe, is logged as a fault and answered with 403.
// The loop must not run again once this is destroyed.
class ReadOnly final : public Api, public Prober {
 public:
  ReadOnly(Loop& loop, Api& api) : loop_(loop), api_(api) {}

  RequestId send(ApiRequest request, Done done) override;
  RequestId stream(ApiRequest request, Chunk chunk, Done done) override;
  void cancel(RequestId request) override;
  void probe(const Effect& effect, std::function<void(Outcome)> done) override;

 private:
  RequestId refuse(const ApiRequest& request, Done done);

  Loop& loop_;
  Api& api_;
  std::set<RequestId> refused_;         // Those whose answer has yet to come.
  std::uint64_t next_id_ = UINT64_MAX;  // Counts down, since the ids of real requests count up.
};

}  // namespace reckon
