// What the cluster serves, and which cluster it is.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "adapters/kube/scoped.hpp"
#include "events/source.hpp"

namespace reckon {

struct Availability {
  enum class State : std::uint8_t {
    unknown,  // The server did not say: 403, 5xx or no answer.
    refused,  // It refused the credentials.
    absent,
    served,
  };

  Resource resource;
  State state = State::unknown;
  std::string message;  // Why it is unknown or refused.
};

// Asks which resources are served, with one request for each group version, and goes on asking about those that are
// not, every 2 s at first and every 10 s in the end.
class Discovery {
 public:
  // Gets every resource, in the order given: after the first round, and after each round that changes a state.
  using Report = std::function<void(const std::vector<Availability>&)>;

  Discovery(Loop& loop, Api& api, const std::vector<Resource>& resources, Report report);
  Discovery(const Discovery&) = delete;
  Discovery& operator=(const Discovery&) = delete;
  ~Discovery();

 private:
  void begin_round();
  void on_answer(const std::string& path, const ApiResponse& response);
  void end_round();

  Api& api_;
  Report report_;
  std::vector<Availability> resources_;
  std::map<std::string, RequestId> asking_;  // By path.
  bool has_news_ = true;
  Duration pause_ = 2s;
  ScopedTimer next_round_;
};

struct ClusterIdentity {
  enum class State : std::uint8_t { ok, forbidden, refused, unreachable };

  State state = State::unreachable;  // Also for any answer that is of no use.
  std::string uid;
  std::string message;  // Why there is no uid.
};

// Reads the UID of the kube-system Namespace, once. Cancel the request to withdraw `done`.
RequestId cluster_identity(Api& api, std::function<void(ClusterIdentity)> done);

}  // namespace reckon
