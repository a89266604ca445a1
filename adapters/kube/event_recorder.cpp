#include "adapters/kube/event_recorder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/kube/failure.hpp"
#include "adapters/kube/log.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

constexpr Resource events{"events.k8s.io/v1", "Event", "events"};
constexpr std::size_t history_slots = 1024;
constexpr std::size_t max_word_bytes = 128;
constexpr std::size_t max_note_bytes = 1024;

// A token bucket, kept as the time until which its tokens are spent.
bool has_token(Duration paid_until, Duration now, int burst, Duration interval) {
  return paid_until - now <= (burst - 1) * interval;
}

// At most `limit` bytes as the server will count them, in whole characters.
std::string clip(std::string_view text, std::size_t limit) {
  std::string valid = parse_json(Json(text.substr(0, limit + 4)).dump()).string();
  if (valid.size() <= limit) return valid;
  while ((static_cast<unsigned char>(valid[limit]) & 0xC0U) == 0x80U) --limit;
  return valid.substr(0, limit);
}

// An Event's name must be a DNS subdomain, which not every object's name is.
std::string event_name(std::string_view object, std::uint64_t unique) {
  std::string stem(object.substr(0, 63));
  const auto is_odd = [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); };
  std::replace_if(stem.begin(), stem.end(), is_odd, '-');
  stem.erase(stem.find_last_not_of('-') + 1);
  stem.erase(0, stem.find_first_not_of('-'));
  return fmt::format("{}.{:016x}", stem.empty() ? "object" : stem, unique);
}

}  // namespace

EventRecorder::EventRecorder(Loop& loop, Api& api, std::string_view instance)
    : loop_(loop), instance_(clip(instance, max_word_bytes)), histories_(history_slots), request_(api) {}

void EventRecorder::record(const Resource& resource, const Json& object, const Notice& notice) {
  const Json metadata = object["metadata"];
  const Json regarding = Json::object({{"apiVersion", resource.api_version},
                                       {"kind", resource.kind},
                                       {"namespace", metadata["namespace"]},
                                       {"name", metadata["name"]},
                                       {"uid", metadata["uid"]}});
  if (!admit(regarding, notice)) return;
  const std::string_view ns = object_namespace(object).empty() ? "default" : object_namespace(object);
  const Json event = Json::object(
      {{"apiVersion", events.api_version},
       {"kind", events.kind},
       {"metadata", Json::object({{"namespace", ns}, {"name", event_name(object_name(object), loop_.random())}})},
       {"eventTime", format_time(loop_.now(), 6)},
       {"type", notice.warning ? "Warning" : "Normal"},
       {"action", "Reconcile"},
       {"reason", clip(notice.reason, max_word_bytes)},
       {"note", clip(notice.message, max_note_bytes)},
       {"regarding", regarding},
       {"reportingController", "reckon"},
       {"reportingInstance", instance_}});
  queued_.push_back({"POST", events.path(ns), "application/json", event.dump()});
  send_next();
}

bool EventRecorder::admit(const Json& regarding, const Notice& notice) {
  const Duration now = loop_.uptime();
  if (queued_.size() >= max_queued || !has_token(paid_until_, now, overall_burst, overall_interval)) return false;
  const std::uint64_t object = Json::array({regarding, notice.warning}).hash();
  const std::uint64_t said = Json::array({notice.reason, notice.message}).hash();
  History& history = histories_[object % histories_.size()];
  if (history.object != object) history = {.object = object};
  if (history.last_notice == said && now - history.last_at < object_interval) return false;
  if (!has_token(history.paid_until, now, object_burst, object_interval)) return false;
  history = {object, said, now, std::max(history.paid_until, now) + object_interval};
  paid_until_ = std::max(paid_until_, now) + overall_interval;
  return true;
}

void EventRecorder::send_next() {
  if (queued_.empty() || request_.pending()) return;
  request_.send(std::move(queued_.front()), [this](const ApiResponse& response) {
    const Status status = is_whole_success(response) ? Status{.code = response.code} : failure_of(response);
    // It is routine for a namespace to go while there is still something to say about what was in it.
    const bool too_late =
        status.code == 404 || std::count(status.causes.begin(), status.causes.end(), "NamespaceTerminating") > 0;
    const bool failed = !is_whole_success(response) && !too_late;
    if (failed && !failing_) log::warn(describe_failure("create events.events.k8s.io", status));
    failing_ = failed;
    send_next();
  });
  queued_.pop_front();
}

}  // namespace reckon
