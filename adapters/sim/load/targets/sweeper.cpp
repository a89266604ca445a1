#include "adapters/sim/load/targets/sweeper.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/kube/failure.hpp"
#include "adapters/sim/cluster/resources.hpp"
#include "adapters/sim/load/recipe.hpp"
#include "events/digest.hpp"
#include "events/object.hpp"

namespace reckon::load {
namespace {

constexpr Duration round_interval = 1s;
constexpr Duration refusal_patience = 15s;  // A webhook may take a moment to learn that a kind has no users.
constexpr int most_blind_rounds = 5;
constexpr std::size_t most_deletions_open = 16;

Json items_in(const ApiResponse& response) {
  static const Json shape = parse_json(R"({"items": {"status": {"conditions": true}, "metadata": {"name": true,
      "uid": true, "resourceVersion": true, "labels": true, "finalizers": true, "deletionTimestamp": true}}})");
  return parse_json(response.body, shape)["items"];
}

ApiRequest deletion_of(const Key& key, const Json& object) {
  const Json preconditions =
      Json::object({{"uid", object_uid(object)}, {"resourceVersion", object.get("metadata.resourceVersion")}});
  return {.method = "DELETE",
          .path = sim::find_type(key.kind())->resource.path({}, key.name()),
          .body = Json::object({{"preconditions", preconditions}, {"propagationPolicy", "Background"}}).dump()};
}

bool is_name_of_run(std::string_view kind, std::string_view name, std::string run) {
  const std::string prefix = Ground{.run = std::move(run)}.prefix();
  if (kind != "Namespace") return name == prefix;
  const std::size_t dash = name.find_last_not_of("0123456789");
  return dash + 1 < name.size() && name.substr(0, dash + 1) == prefix + '-';
}

// A namespace's conditions name what is still in it.
std::string why_it_stays(const Json& object) {
  std::string why = "it is still being deleted";
  for (const Json& condition : object.get("status.conditions").items()) {
    if (condition["status"].str() == "True" && condition["message"]) why += "; " + condition["message"].string();
  }
  if (const Json finalizers = object.get("metadata.finalizers")) why += "; its finalizers are " + finalizers.dump();
  return why;
}

}  // namespace

Sweeper::Sweeper(Loop& loop, Api& api, std::string run, std::vector<std::string_view> kinds, Duration patience,
                 std::function<void(const ClusterTarget::Swept&)> done)
    : loop_(loop),
      api_(api),
      run_(std::move(run)),
      kinds_(std::move(kinds)),
      patience_(patience),
      done_(std::move(done)),
      progressed_at_(loop.uptime()),
      list_(api),
      next_round_(loop) {
  next_round_.start(0s, [this] { begin_round(); });
}

void Sweeper::begin_round() {
  unlisted_.clear();
  may_pass_ = false;
  list(0);
}

void Sweeper::list(std::size_t kind) {
  if (kind == kinds_.size()) return delete_more();
  const std::string selector = std::string(run_label) + (run_.empty() ? "" : "=" + run_);
  list_.send({.path = sim::find_type(kinds_.at(kind))->resource.path() + "?labelSelector=" + url_escape(selector)},
             [this, kind](const ApiResponse& response) {
               on_list(kind, response);
               list(kind + 1);
             });
}

void Sweeper::on_list(std::size_t kind, const ApiResponse& response) {
  const sim::ResourceType& type = *sim::find_type(kinds_.at(kind));
  const auto give_up = [&](const Status& status) {
    unlisted_.push_back(describe_failure(describe_action("list", type.resource, {}), status));
    may_pass_ = may_pass_ || !is_refusal(status.code);
  };
  const bool is_served = response.code != 404 || !type.has(sim::ResourceType::custom);
  if (is_served && !is_whole_success(response)) return give_up(failure_of(response));
  Json items;
  try {
    if (is_served) items = items_in(response);
  } catch (const JsonError& error) {
    return give_up({.message = error.what()});
  }
  std::size_t gone = std::erase_if(present_, [&](const auto& entry) { return entry.first.kind() == type.key_kind(); });
  for (const Json& object : items.items()) {
    // The server has selected them already; but nothing is deleted on its word alone.
    const Json run = label(object, run_label);
    if (!run || (!run_.empty() && run.str() != run_)) continue;
    // Somebody's copy of one of ours has the label too, but not such a name.
    if (!is_name_of_run(type.key_kind(), object_name(object), run.string())) continue;
    const Key key = type.key({}, object_name(object));
    present_[key] = object;
    if (!seen_.insert(key).second && gone > 0) --gone;
    if (!is_terminating(object)) to_delete_.insert(to_delete_.begin(), key);
  }
  if (gone > 0) progressed_at_ = loop_.uptime();
}

void Sweeper::delete_more() {
  if (to_delete_.empty() && deletions_.empty()) return end_round();
  for (; !to_delete_.empty() && deletions_.size() < most_deletions_open; to_delete_.pop_back()) {
    const Key& key = to_delete_.back();
    const auto request = deletions_.emplace(deletions_.end(), api_);
    request->send(deletion_of(key, present_.at(key)), [this, key, request](const ApiResponse& response) {
      refusals_[key] = is_whole_success(response) ? "" : describe_failure("delete it", failure_of(response));
      deletions_.erase(request);
      delete_more();
    });
  }
}

void Sweeper::end_round() {
  blind_rounds_ = may_pass_ ? blind_rounds_ + 1 : 0;
  const bool is_clear = present_.empty() && !may_pass_;
  const auto is_refused = [this](const auto& entry) {
    return !is_terminating(entry.second) && !refusals_[entry.first].empty();
  };
  const bool all_refused = std::all_of(present_.begin(), present_.end(), is_refused);
  const Duration patience = all_refused ? std::min(patience_, refusal_patience) : patience_;
  if (is_clear || blind_rounds_ == most_blind_rounds || loop_.uptime() - progressed_at_ >= patience) return finish();
  next_round_.start(round_interval, [this] { begin_round(); });
}

void Sweeper::finish() {
  ClusterTarget::Swept swept{.problems = unlisted_};
  for (const Key& key : seen_) {
    if (const auto left = present_.find(key); left == present_.end()) {
      swept.removed.push_back(key);
    } else {
      const std::string& refusal = refusals_[key];
      const bool was_refused = !refusal.empty() && !is_terminating(left->second);
      swept.problems.push_back(
          fmt::format("{} is left: {}", key.text(), was_refused ? refusal : why_it_stays(left->second)));
    }
  }
  std::exchange(done_, {})(swept);
}

}  // namespace reckon::load
