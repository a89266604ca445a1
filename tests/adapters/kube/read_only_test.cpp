#include "adapters/kube/read_only.hpp"

#include "tests/adapters/kube/scripted_api.hpp"

namespace reckon {

TEST_CASE("a read-only port sends nothing but GET") {
  FakeLoop loop;
  ScriptedApi server;
  ReadOnly port(loop, server);
  std::vector<int> codes;
  const auto done = [&](const ApiResponse& response) { codes.push_back(response.code); };

  for (const char* method : {"POST", "PUT", "PATCH", "DELETE"}) port.send({method, "/api"}, done);
  port.stream({"POST", "/api"}, {}, done);
  port.probe({.verb = Verb::exec}, [&](const Outcome& outcome) { codes.push_back(outcome.code); });
  port.cancel(port.send({"POST", "/cancelled"}, done));
  CHECK(codes.empty());
  loop.advance();
  CHECK(codes == std::vector<int>(6, 403));
  CHECK(server.calls.empty());

  port.cancel(port.stream({"GET", "/watch"}, {}, done));
  CHECK(server.open_calls() == 0);
  port.send({"GET", "/api"}, done);
  server.last().answer(200, {});
  CHECK(codes.back() == 200);
}

}  // namespace reckon
