#include "adapters/kube/lease.hpp"

#include "tests/adapters/kube/scripted_api.hpp"

namespace reckon {
namespace {

// Keeps one Lease as the API server does, and answers when it is told to.
struct LeaseServer : ScriptedApi {
  void store(const Json& next) {
    record = next.with_path("metadata.resourceVersion", std::to_string(++version));
    for (std::size_t i = 0; i < next_; ++i) {  // The watches that have opened; a listener may add calls.
      const Call& call = calls[i];
      if (call.open && call.chunk) call.emit(Json::object({{"type", "MODIFIED"}, {"object", record}}).dump() + "\n");
    }
  }

  void answer_all() {
    while (next_ < calls.size()) {
      Call& call = calls[next_++];
      if (call.open) answer(call);
    }
  }

  Json record;
  int version = 0;
  int failure = 0;  // The code of every answer, if not zero.
  bool may_watch = true;

 private:
  void answer(Call& call) {
    if (call.chunk) return may_watch ? call.emit("") : call.end({403});
    CHECK(call.urgent);
    if (failure != 0) return call.end({failure});
    if (call.method != "POST" && !record) return call.end({404});
    if (call.method == "GET") return call.answer(200, record);
    const Json sent = parse_json(call.body);
    if (sent.get("metadata.resourceVersion") != record.get("metadata.resourceVersion")) return call.end({409});
    store(sent);
    call.answer(200, record);
  }

  std::size_t next_ = 0;
};

struct Election {
  std::unique_ptr<Lease> candidate(const std::string& name) {
    return std::make_unique<Lease>(
        loop, server, LeaseOptions{"ns", "lock", name},
        LeaseCallbacks{[this, name] { story += "+" + name; }, [this, name] { story += "-" + name; },
                       [this](const std::string& message) { story += message; }});
  }
  void run(Duration time) {
    for (const Duration end = loop.uptime() + time; loop.uptime() < end;) {
      loop.advance(50ms);
      server.answer_all();
    }
  }
  Json spec(std::string_view field) const { return server.record["spec"][field]; }

  FakeLoop loop;
  LeaseServer server;
  std::string story;
};

Json foreign_lease() {
  return R"({"metadata":{"name":"lock","labels":{"a":"b"}},"spec":{"holderIdentity":"go","leaseDurationSeconds":20,
      "renewTime":"1999-01-01T00:00:00.000000Z","leaseTransitions":4,"strategy":"New"}})"_json;
}

TEST_CASE_METHOD(Election, "of two candidates one leads, and renews with one request each period") {
  const auto a = candidate("a");
  const auto b = candidate("b");
  run(1s);
  const Json acquired = spec("acquireTime");
  CHECK(acquired == "2027-01-15T08:00:00.050000Z");
  const std::size_t before = server.calls.size();
  run(1min);
  CHECK(story == "+a");
  CHECK((a->leading() && !b->leading()));
  CHECK(server.calls.size() - before == 30);
  CHECK(spec("acquireTime") == acquired);
  CHECK(spec("renewTime") != acquired);
  CHECK(spec("leaseTransitions") == 0);
  CHECK(spec("leaseDurationSeconds") == 15);
}

TEST_CASE_METHOD(Election, "another's Lease is taken after its own term on our clock, and keeps what we do not know") {
  server.may_watch = GENERATE(true, false);
  server.store(foreign_lease());
  const auto a = candidate("a");
  run(19s);
  server.store(foreign_lease().with_path("spec.renewTime", "1999-01-01T00:00:01.000000Z"));
  run(19900ms);
  CHECK(story.empty());
  run(1300ms);
  CHECK(story == "+a");
  CHECK(spec("leaseTransitions") == 5);
  CHECK(spec("strategy") == "New");
  CHECK(server.record.get("metadata.labels.a") == "b");
}

TEST_CASE_METHOD(Election, "a released Lease changes hands within two seconds") {
  server.may_watch = GENERATE(true, false);
  auto a = candidate("a");
  const auto b = candidate("b");
  run(5s);
  a->release([&] { a.reset(); });
  CHECK_FALSE(a->leading());
  run(server.may_watch ? 100ms : 1200ms);
  CHECK(story == "+a+b");
  CHECK(a == nullptr);
}

TEST_CASE_METHOD(Election, "release leaves another's Lease alone, and ends even if the server fails") {
  const auto a = candidate("a");
  run(1s);
  server.store(foreign_lease());
  server.failure = GENERATE(0, 500);
  bool done = false;
  a->release([&] { done = true; });
  run(1min);
  CHECK(done);
  CHECK(spec("holderIdentity") == "go");
  CHECK(story == "+a");
}

TEST_CASE_METHOD(Election, "a leader that cannot renew stops before its Lease ends, and stands again") {
  const auto a = candidate("a");
  run(1s);
  server.failure = 500;
  run(9s);
  CHECK(a->leading());
  run(100ms);
  CHECK(story == "+a-a");
  server.failure = 0;
  run(3s);
  CHECK(story == "+a-a+a");
}

TEST_CASE_METHOD(Election, "a frozen leader knows on thawing, and a late answer does not restore it") {
  const auto a = candidate("a");
  run(1s);
  server.await_call(loop);
  loop.freeze(9s);
  CHECK_FALSE(a->leading());
  CHECK(story == "+a");
  server.answer_all();
  CHECK_FALSE(a->leading());
  CHECK(story == "+a-a");
}

TEST_CASE_METHOD(Election, "a renewal counts from when it was sent") {
  const auto a = candidate("a");
  run(1s);
  server.await_call(loop);
  loop.freeze(4s);
  server.answer_all();
  loop.freeze(5900ms);
  CHECK(a->leading());
  loop.freeze(100ms);
  CHECK_FALSE(a->leading());
}

TEST_CASE_METHOD(Election, "a leader outlasts an edit or a deletion of its Lease, but not another holder") {
  const auto a = candidate("a");
  run(1s);
  server.store(server.record.with_path("metadata.labels.a", "b"));
  run(20s);
  CHECK(server.record.get("metadata.labels.a") == "b");
  server.record = {};
  run(20s);
  CHECK(spec("holderIdentity") == "a");
  CHECK(story == "+a");
  server.store(foreign_lease());
  run(2200ms);
  CHECK(story == "+a-a");
}

TEST_CASE_METHOD(Election, "a missing permission on the Lease is named once") {
  server.failure = 403;
  const auto a = candidate("a");
  run(1min);
  CHECK(story == "permission to get leases.coordination.k8s.io in namespace ns is missing (403)");
}

TEST_CASE_METHOD(Election, "timings that could give two leaders are refused") {
  CHECK_THROWS_WITH(Lease(loop, server, {"ns", "lock", "a", 10s, 10s, 2s}, {}), Contains("renew deadline"));
  CHECK_THROWS_WITH(Lease(loop, server, {"ns", "lock", "a", 15s, 6s, 5s}, {}), Contains("retry period"));
}

}  // namespace
}  // namespace reckon
