#pragma once

#include <deque>

#include "tests/support/catch.hpp"
#include "tests/support/fake_loop.hpp"

namespace reckon {

// An API server that keeps every request waiting until the test answers it.
class ScriptedApi : public Api {
 public:
  struct Call : ApiRequest {
    Chunk chunk;
    Done done;
    bool open = true;

    void end(ApiResponse response) {
      REQUIRE(std::exchange(open, false));
      std::exchange(done, {})(std::move(response));
    }
    void answer(int code, const Json& document) { end({.code = code, .body = document.dump()}); }
    void emit(std::string_view bytes) const {
      REQUIRE(open);
      chunk(bytes);
    }
  };

  RequestId send(ApiRequest request, Done done) override { return stream(std::move(request), {}, std::move(done)); }
  RequestId stream(ApiRequest request, Chunk chunk, Done done) override {
    calls.push_back({std::move(request), std::move(chunk), std::move(done)});
    return RequestId{calls.size()};
  }
  void cancel(RequestId request) override { calls.at(static_cast<std::size_t>(request) - 1).open = false; }

  Call& last() {
    REQUIRE(!calls.empty());
    return calls.back();
  }
  std::size_t open_calls() const {
    std::size_t count = 0;
    for (const Call& call : calls) count += call.open ? 1 : 0;
    return count;
  }
  // Lets time pass until one more request is made, and returns how much did.
  Duration await_call(FakeLoop& loop) const {
    const Duration start = loop.uptime();
    const std::size_t before = calls.size();
    for (loop.advance(); calls.size() == before && loop.uptime() - start < 10min;) loop.advance(10ms);
    REQUIRE(calls.size() > before);
    return loop.uptime() - start;
  }

  std::deque<Call> calls;
};

inline Json status_json(int code, std::string_view reason, std::string_view message = "", const Json& details = {}) {
  return Json::object(
      {{"kind", "Status"}, {"code", code}, {"reason", reason}, {"message", message}, {"details", details}});
}

}  // namespace reckon
