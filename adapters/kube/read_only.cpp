#include "adapters/kube/read_only.hpp"

#include "adapters/kube/log.hpp"

namespace reckon {
namespace {

constexpr int forbidden = 403;
constexpr const char* refusal = "not sent, because this is a dry run";

}  // namespace

RequestId ReadOnly::send(ApiRequest request, Done done) {
  if (request.method != "GET") return refuse(request, std::move(done));
  return api_.send(std::move(request), std::move(done));
}

RequestId ReadOnly::stream(ApiRequest request, Chunk chunk, Done done) {
  if (request.method != "GET") return refuse(request, std::move(done));
  return api_.stream(std::move(request), std::move(chunk), std::move(done));
}

void ReadOnly::cancel(RequestId request) {
  if (refused_.erase(request) == 0) api_.cancel(request);
}

void ReadOnly::probe(const Effect& effect, std::function<void(Outcome)> done) {
  log::error(refusal, {{"probe", effect.target.text()}});
  const Outcome outcome{.verb = effect.verb, .target = effect.target, .code = forbidden, .message = refusal};
  loop_.post([outcome, done = std::move(done)] { done(outcome); });
}

RequestId ReadOnly::refuse(const ApiRequest& request, Done done) {
  log::error(refusal, {{"method", request.method}, {"path", request.path}});
  const RequestId id{next_id_--};
  refused_.insert(id);
  loop_.post([this, id, done = std::move(done)] {
    if (refused_.erase(id) == 0) return;
    const Json status =
        Json::object({{"kind", "Status"}, {"code", forbidden}, {"reason", "Forbidden"}, {"message", refusal}});
    done({.code = forbidden, .body = status.dump()});
  });
  return id;
}

}  // namespace reckon
