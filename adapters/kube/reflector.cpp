#include "adapters/kube/reflector.hpp"

#include <fmt/core.h>

#include "adapters/kube/gatherer.hpp"
#include "adapters/kube/log.hpp"
#include "adapters/kube/salvage.hpp"
#include "events/digest.hpp"

namespace reckon {
namespace {

constexpr Duration list_timeout = 65s;     // The server gives up at 60 s.
constexpr Duration opening_timeout = 35s;  // Until a watch's headers, which may wait in the server's queue.
constexpr Duration shortest_watch = 1s;    // One that ends sooner, with no event, has failed.
constexpr Duration catch_up_silence = 100ms;
constexpr Duration catch_up_limit = 2s;
constexpr Duration suspicious_silence = 90s;  // Bookmarks usually come once a minute.
constexpr Duration back_pressure_poll = 50ms;
constexpr Duration unserved_retry = 10s;

bool is_expired(const Status& status) {
  const auto& causes = status.causes;
  return status.code == 410 || std::find(causes.begin(), causes.end(), "ResourceVersionTooLarge") != causes.end();
}

// Trying a server that is down costs it nothing, and its return should be noticed soon.
Duration retry_ceiling(const Status& status) { return status.code == 0 ? 4s : 30s; }

}  // namespace

Reflector::Reflector(Loop& loop, Api& api, Telemetry& telemetry, const Intake& intake, Selection selection,
                     Inlet& inlet, OnRefused on_refused)
    : loop_(loop),
      telemetry_(telemetry),
      intake_(intake),
      selection_(std::move(selection)),
      inlet_(inlet),
      on_refused_(std::move(on_refused)),
      retry_delay_(loop, 800ms, 2min),
      request_(api),
      cursor_check_(api),
      next_step_(loop),
      silence_(loop),
      catch_up_deadline_(loop),
      suspicion_(loop) {
  proceed_after(0s);
}

void Reflector::proceed() {
  if (!inlet_.accepting()) return proceed_after(back_pressure_poll);
  if (inlet_.cursor().empty()) must_list_ = true;
  must_list_ ? list() : watch();
}

// Ends whatever is under way.
void Reflector::proceed_after(Duration delay) {
  open_ = false;
  request_.cancel();
  cursor_check_.cancel();
  lines_.reset();
  for (ScopedTimer* timer : {&silence_, &catch_up_deadline_, &suspicion_}) timer->cancel();
  next_step_.start(delay, [this] { proceed(); });
}

std::string Reflector::path(std::string_view query) const {
  const Source& source = *selection_.source;
  std::string fields(source.field_selector);
  if (!fields.empty() && !selection_.field_selector.empty()) fields += ',';
  fields += selection_.field_selector;
  std::string path = fmt::format("{}?{}", source.resource.path(selection_.ns), query);
  if (!source.label.empty()) path += "&labelSelector=" + url_escape(source.label);
  if (!fields.empty()) path += "&fieldSelector=" + url_escape(fields);
  return path;
}

// No resourceVersion is sent: the list must be the latest, since what it lacks counts as deleted.
void Reflector::list() {
  std::string query = fmt::format("limit={}", paged_ ? page_size : 0);
  if (!continue_token_.empty()) query += "&continue=" + url_escape(continue_token_);
  request_.send({.path = path(query), .timeout = list_timeout},
                [this](const ApiResponse& response) { on_page(response); });
}

void Reflector::on_page(const ApiResponse& response) {
  if (!is_whole_success(response)) {
    if (response.code == 410 && !continue_token_.empty()) paged_ = false;
    return on_failure("list", failure_of(response, intake_), response.retry_after);
  }
  ListPage page;
  try {
    page = read_or_salvage(response.body, [&](std::string_view text) { return intake_.page(text); });
  } catch (const JsonError& error) {
    return on_failure("list", {.message = error.what()});
  }
  if (continue_token_.empty()) {
    catching_up_ = false;
    telemetry_.listed(selection_.source->id);
    inlet_.list_began();
  }
  for (Sighting& item : page.items) inlet_.listed(std::move(item));
  continue_token_ = std::move(page.continue_token);
  if (continue_token_.empty()) {
    must_list_ = false;
    paged_ = cursor_proven_ = true;
    inlet_.list_ended(page.version);
  }
  proceed();
}

void Reflector::require_list() {
  must_list_ = true;
  continue_token_.clear();
}

void Reflector::watch() {
  const std::chrono::seconds timeout(300 + loop_.random() % 300);
  const std::string query = fmt::format("watch=true&allowWatchBookmarks=true&resourceVersion={}&timeoutSeconds={}",
                                        url_escape(inlet_.cursor()), timeout.count());
  worked_ = false;
  next_step_.start(opening_timeout, [this] { on_failure("watch", {.message = "the watch did not open in time"}); });
  request_.stream(
      {.path = path(query), .timeout = timeout + 15s, .patient = selection_.patient},
      [this](std::string_view chunk) { on_chunk(chunk); }, [this](const ApiResponse& response) { on_end(response); });
}

void Reflector::on_open() {
  open_ = has_opened_ = true;
  next_step_.start(shortest_watch, [this] { recover(); });
  if (catching_up_) catch_up_deadline_.start(catch_up_limit, [this] { announce_caught_up(); });
  if (!cursor_proven_) suspicion_.start(suspicious_silence, [this] { check_cursor(); });
}

void Reflector::on_chunk(std::string_view chunk) {
  if (!open_) on_open();
  // A patient watch may be silent only because it is being left unread.
  const Duration silence = catch_up_silence + (selection_.patient ? Gatherer::longest_rest : 0s);
  if (catching_up_) silence_.start(silence, [this] { announce_caught_up(); });
  const bool within_limit = lines_.feed(chunk, [this](std::string_view line) {
    on_line(line);
    if (open_ && !inlet_.accepting()) proceed_after(back_pressure_poll);
    return open_;
  });
  if (within_limit) return;
  require_list();
  on_failure("watch", {.message = fmt::format("an event is over {} MiB", LineSplitter::default_max_line_bytes >> 20)});
}

void Reflector::on_line(std::string_view line) {
  WatchEvent event;
  try {
    event = read_or_salvage(line, [&](std::string_view text) { return intake_.event(text); });
  } catch (const JsonError& error) {
    // Resuming would meet the same line again, and skipping it would lose a change.
    event = {.type = "ERROR", .status = {.message = error.what()}};
  }
  if (event.type == "ERROR") {
    if (event.status.code != 429) require_list();
    return on_failure("watch", event.status);
  }
  cursor_proven_ = true;
  recover();
  if (event.type == "DELETED") {
    inlet_.deleted(std::move(event.sighting));
  } else if (event.type != "BOOKMARK") {
    inlet_.changed(std::move(event.sighting));
  } else if (!event.sighting.version.empty()) {
    inlet_.bookmark(event.sighting.version);
  }
}

void Reflector::on_end(const ApiResponse& response) {
  if (response.code != 200) return on_failure("watch", failure_of(response, intake_), response.retry_after);
  if (!worked_) return on_failure("watch", {.message = "the watch ended as soon as it had opened"});
  if (!response.error.empty()) cursor_proven_ = false;  // The next connection may reach a restored server.
  proceed_after(0s);
}

void Reflector::announce_caught_up() {
  if (std::exchange(catching_up_, false)) inlet_.caught_up();
}

// A watch from a version that the server has not reached, as after etcd was restored, is accepted and stays silent.
// Asking for one item tells where the server is.
void Reflector::check_cursor() {
  if (cursor_proven_) return;
  suspicion_.start(suspicious_silence, [this] { check_cursor(); });
  cursor_check_.send({.path = path("limit=1"), .timeout = list_timeout}, [this](const ApiResponse& response) {
    if (cursor_proven_ || !is_whole_success(response)) return;
    try {
      const ListPage page = read_or_salvage(response.body, [&](std::string_view text) { return intake_.page(text); });
      cursor_proven_ = !is_older(page.version, inlet_.cursor());
    } catch (const JsonError&) {
      return;  // The timer asks again.
    }
    if (cursor_proven_) return;
    log::warn("the API server is behind the saved version; listing again", {{"source", selection_.source->id}});
    require_list();
    proceed_after(0s);
  });
}

void Reflector::on_failure(std::string_view verb, const Status& status, Duration retry_after) {
  if (is_expired(status)) {
    require_list();
    // This is routine, unless it happens twice running.
    if (!std::exchange(just_expired_, true)) {
      log::debug("the saved version has expired; listing again", {{"source", selection_.source->id}});
      return proceed_after(0s);
    }
  }
  Trouble trouble = is_refusal(status.code) ? Trouble::refused : Trouble::failing;
  if (status.code == 404) {
    trouble = Trouble::unserved;
    retry_after = unserved_retry;
    require_list();
    inlet_.unserved();
  }
  cursor_proven_ = false;
  proceed_after(retry_delay_.next(retry_ceiling(status), retry_after));
  report(trouble, describe_failure(describe_action(verb, selection_.source->resource, selection_.ns), status));
}

void Reflector::report(Trouble trouble, const std::string& message) {
  if (std::exchange(trouble_, trouble) == trouble) return;
  if (trouble == Trouble::refused) return on_refused_(message);
  log::warn(message, {{"source", selection_.source->id}});
}

void Reflector::recover() {
  worked_ = true;
  just_expired_ = false;
  if (std::exchange(trouble_, Trouble::none) != Trouble::none) {
    log::info("the watch works again", {{"source", selection_.source->id}});
  }
}

}  // namespace reckon
