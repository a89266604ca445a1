#include "adapters/kube/discovery.hpp"

#include <algorithm>

#include "adapters/kube/failure.hpp"

namespace reckon {
namespace {

constexpr Duration request_timeout = 10s;
constexpr Duration longest_pause = 10s;

// The part of an answer at `dotted_path`, or else null and why.
std::pair<Json, Status> read_part(const ApiResponse& response, std::string_view dotted_path) {
  if (!is_whole_success(response)) return {{}, failure_of(response)};
  try {
    const Json part = parse_json(response.body).get(dotted_path);
    return {part, {.message = part ? "" : "it has no " + std::string(dotted_path)}};
  } catch (const JsonError& error) {
    return {{}, {.message = error.what()}};
  }
}

Availability availability_of(const Resource& resource, const Json& served, const Status& failure) {
  using State = Availability::State;
  if (served.find("name", resource.plural)) return {resource, State::served};
  if (served || failure.code == 404) return {resource, State::absent};
  return {resource, failure.code == 401 ? State::refused : State::unknown,
          describe_failure("get " + resource.discovery_path(), failure)};
}

ClusterIdentity identity_in(const ApiResponse& response) {
  using State = ClusterIdentity::State;
  const auto [uid, failure] = read_part(response, "metadata.uid");
  if (!uid.str().empty()) return {.state = State::ok, .uid = uid.string()};
  ClusterIdentity none{.message = describe_failure("get the namespace kube-system", failure)};
  if (is_refusal(failure.code)) none.state = failure.code == 401 ? State::refused : State::forbidden;
  return none;
}

}  // namespace

Discovery::Discovery(Loop& loop, Api& api, const std::vector<Resource>& resources, Report report)
    : api_(api), report_(std::move(report)), next_round_(loop) {
  for (const Resource& resource : resources) resources_.push_back({resource});
  next_round_.start(0s, [this] { begin_round(); });
}

Discovery::~Discovery() {
  for (const auto& [path, request] : asking_) api_.cancel(request);
}

void Discovery::begin_round() {
  for (const Availability& entry : resources_) {
    const std::string path = entry.resource.discovery_path();
    if (entry.state == Availability::State::served || asking_.contains(path)) continue;
    asking_[path] = api_.send({.path = path, .timeout = request_timeout},
                              [this, path](const ApiResponse& response) { on_answer(path, response); });
  }
  if (asking_.empty()) end_round();
}

void Discovery::on_answer(const std::string& path, const ApiResponse& response) {
  asking_.erase(path);
  const auto [served, failure] = read_part(response, "resources");
  for (Availability& entry : resources_) {
    if (entry.state == Availability::State::served || entry.resource.discovery_path() != path) continue;
    Availability latest = availability_of(entry.resource, served, failure);
    has_news_ = has_news_ || latest.state != entry.state;
    entry = std::move(latest);
  }
  if (asking_.empty()) end_round();
}

void Discovery::end_round() {
  const auto is_served = [](const Availability& entry) { return entry.state == Availability::State::served; };
  if (!std::all_of(resources_.begin(), resources_.end(), is_served)) {
    next_round_.start(pause_, [this] { begin_round(); });
    pause_ = std::min(pause_ + 1s, longest_pause);
  }
  if (std::exchange(has_news_, false)) report_(resources_);
}

RequestId cluster_identity(Api& api, std::function<void(ClusterIdentity)> done) {
  return api.send({.path = "/api/v1/namespaces/kube-system", .timeout = request_timeout},
                  [done = std::move(done)](const ApiResponse& response) { done(identity_in(response)); });
}

}  // namespace reckon
