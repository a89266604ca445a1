// The simulated cluster's side of tests/contract.
#include <random>

#include "adapters/sim/cluster/controllers.hpp"
#include "adapters/sim/cluster/rest.hpp"
#include "tests/contract/cluster.hpp"

namespace reckon::contract {
namespace {

class SimulatedSide : public Side {
 public:
  explicit SimulatedSide(std::uint64_t seed)
      : server_([] { return from_unix_micros(1'800'000'000'000'000); }, {.seed = seed}),
        controllers_(server_),
        random_(seed) {
    server_.create("{apiVersion: v1, kind: Namespace, metadata: {name: test}}"_yaml, "test");
  }

  std::string ns() const override { return "test"; }
  ApiResponse send(const ApiRequest& request) override { return sim::serve(server_, request, "test"); }

  ApiResponse watch(const std::string& path) override {
    sim::OpenedWatch opened = sim::open_watch(server_, {.path = path});
    if (!opened.watch) return opened.response;
    while (const std::optional<std::string> line = opened.watch->next()) opened.response.body += *line;
    return opened.response;
  }

  std::string forgotten_version() override {
    server_.compact();
    return std::to_string(server_.version() - 1);
  }

  void eventually(const std::string& what, const std::function<bool()>& holds) override {
    run_until_rest([] { return true; });
    INFO(what);
    REQUIRE(holds());
  }

  void consistently(const std::string& what, const std::function<bool()>& holds) override {
    INFO(what);
    run_until_rest(holds);
    REQUIRE(holds());
  }

 private:
  void run_until_rest(const std::function<bool()>& holds) {
    for (int steps = 0; controllers_.pending() > 0; ++steps) {
      REQUIRE((steps < 1000 && holds()));
      controllers_.run(random_() % controllers_.pending());
    }
  }

  sim::ApiServer server_;
  sim::Controllers controllers_;
  std::mt19937_64 random_;
};

}  // namespace

// Each test runs many times, with the controllers' steps in another order.
std::unique_ptr<Side> open_side() { return std::make_unique<SimulatedSide>(GENERATE(range(0, 20))); }

}  // namespace reckon::contract
