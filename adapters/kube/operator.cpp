#include "adapters/kube/operator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/engine/shadow.hpp"
#include "adapters/kube/log.hpp"
#include "adapters/kube/unwatched.hpp"
#include "events/inquiry.hpp"
#include "events/lookup.hpp"

namespace reckon {
namespace {

constexpr Duration patience_with_journal = 5s;
constexpr Duration drain_limit = 1s;
constexpr Duration drain_check_interval = 10ms;

std::string describe(const std::vector<Effect>& effects) {
  std::string text;
  for (const Effect& effect : effects) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name_of(effect.verb), effect.target.text());
  }
  return text;
}

// Whether its events tell of Kubernetes at work, rather than of what somebody has asked for.
bool is_routine(const System& system, const Source& source) {
  const auto is_subject = [&](const ActorKind* kind) { return kind->subject == &source; };
  return (source.children || source.resource.kind == "Pod") &&
         std::none_of(system.kinds.begin(), system.kinds.end(), is_subject);
}

void log_failures(const Record& decision, const View& view) {
  for (const Fact& fact : view.outcomes) {
    if (fact->type != RecordType::outcome) continue;
    const Outcome outcome = decode_outcome(fact->body);
    if (outcome.ok() || outcome.is_absence() || outcome.code == Outcome::stale || is_probe(outcome.verb)) continue;
    log::write(outcome.code == 409 ? log::Level::debug : log::Level::warning, "a request failed",
               {{"seq", number(decision.seq)},
                {"object", decision.object.text()},
                {"request", fmt::format("{} {}", name_of(outcome.verb), outcome.target.text())},
                {"code", outcome.code},
                {"error", outcome.message}});
  }
}

}  // namespace

Operator::Operator(OperatorOptions options, const OperatorPorts& ports)
    : options_(std::move(options)),
      ports_(ports),
      engine_(options_.engine, {ports.loop, ports.journal, ports.workers, *this, ports.telemetry}),
      writer_(ports.loop, ports.api, [this] { return leading(); }),
      admission_reader_(ports.loop, ports.api, [] { return false; }),
      inquirer_(ports.api),
      recorder_(ports.loop, ports.api, options_.instance),
      shutdown_timer_(ports.loop),
      resignation_(ports.loop),
      began_(ports.loop.uptime()) {
  stand_for_election();
  for (const System* system : options_.engine.systems) discover(systems_.emplace_back(Watched{.system = system}));
}

void Operator::stand_for_election() {
  if (!options_.lease || lease_ || journal_failure_ || stopping_) return;
  const auto on_change = [this] { engine_.on_role_changed(); };
  const auto on_refused = [this](const std::string& message) {
    const bool starting = ports_.loop.uptime() - began_ < options_.lease->lease;
    starting ? options_.on_fatal(message) : log::error(message);
  };
  lease_.emplace(ports_.loop, ports_.api, *options_.lease, LeaseCallbacks{on_change, on_change, on_refused});
}

// A replica that cannot journal cannot write, and must not keep another from it.
void Operator::resign() {
  if (!lease_ || std::exchange(resigning_, true)) return;
  log::warn("leaving the election until the journal can be written");
  lease_->release([this] {
    ports_.loop.post([this] {
      lease_.reset();
      resigning_ = false;
      engine_.on_role_changed();
      stand_for_election();
    });
  });
}

const Operator::Door& Operator::door(const Source& source) {
  const auto found = doors_.find(source.id);
  if (found != doors_.end()) return found->second;
  return doors_.emplace(source.id, Door{&source, Intake(source, options_.digest_key)}).first->second;
}

void Operator::discover(Watched& watched) {
  std::vector<Resource> resources;
  for (const Feed* feed : engine_.feeds_of(*watched.system)) resources.push_back(door(feed->source()).source->resource);
  watched.discovery = std::make_unique<Discovery>(
      ports_.loop, ports_.api, resources, [this, &watched](const auto& found) { on_discovery(watched, found); });
}

void Operator::on_discovery(Watched& watched, const std::vector<Availability>& resources) {
  using State = Availability::State;
  const std::vector<Feed*>& feeds = engine_.feeds_of(*watched.system);
  const auto first_in = [&](State state) {
    return std::find_if(resources.begin(), resources.end(), [&](const Availability& one) {
      return one.state == state && !(state == State::absent && feeds[&one - resources.data()]->source().optional);
    });
  };
  // A system with some of its CRDs may have objects that use what others share, though it cannot run.
  const auto may_have_objects = [&](const Availability& one) {
    return one.state != State::absent && has_actors_for(*watched.system, feeds[&one - resources.data()]->source());
  };
  const bool installed = std::any_of(resources.begin(), resources.end(), may_have_objects);
  engine_.set_absent(*watched.system, !installed);
  watched.doubt.clear();
  watched.lacking.clear();
  if (const auto refused = first_in(State::refused); refused != resources.end()) {
    watched.doubt = refused->message;
    on_refused(watched, refused->message);
  } else if (const auto absent = first_in(State::absent); absent != resources.end()) {
    watched.started_late = true;
    const std::string resource = fmt::format("{}.{}", absent->resource.plural, absent->resource.api_version);
    if (installed) watched.lacking = resource;
    log::write(installed ? log::Level::warning : log::Level::info, "waiting for a CRD to be installed",
               {{"controller", watched.system->name}, {"resource", resource}});
  } else if (const auto unknown = first_in(State::unknown); unknown != resources.end()) {
    watched.doubt = unknown->message;
    log::warn(unknown->message, {{"controller", watched.system->name}});
  } else {
    start(watched, resources);
  }
}

// Is called again when an optional resource arrives. There is one entry in `resources` for each feed.
void Operator::start(Watched& watched, const std::vector<Availability>& resources) {
  if (!std::exchange(watched.started, true)) log::info("starting", {{"controller", watched.system->name}});
  auto resource = resources.begin();
  for (Feed* feed : engine_.feeds_of(*watched.system)) {
    if ((resource++)->state == Availability::State::absent) {
      feed->unserved();
      continue;
    }
    reflectors_.try_emplace(
        feed, ports_.loop, ports_.api, ports_.telemetry, door(feed->source()).intake,
        Selection{&feed->source(), feed->ns(), feed->field_selector(), is_routine(*watched.system, feed->source())},
        *feed, [this, &watched](const std::string& message) { on_refused(watched, message); });
  }
}

// A system whose CRDs came later must not take down those that are running.
void Operator::on_refused(const Watched& watched, const std::string& message) {
  if (watched.started_late || engine_.was_ever_ready(*watched.system)) return log::error(message);
  options_.on_fatal(message);
}

bool Operator::leading() const {
  return !is_shadow(options_.engine.settings) && (!options_.lease || (lease_ && lease_->leading()));
}

void Operator::perform(const Effect& effect, Done done) {
  const auto with_no_sighting = [&done] {
    return [done = std::move(done)](Outcome outcome) { done(std::move(outcome), std::nullopt); };
  };
  if (is_probe(effect.verb)) return ports_.prober.probe(effect, with_no_sighting());
  if (is_inquiry(effect)) return inquirer_.ask(effect, with_no_sighting());
  if (is_unwatched(effect)) return perform_unwatched(writer_, effect, options_.digest_key, with_no_sighting());
  static const Source anything{.id = "lookups", .shape = Json::object()};  // Only failures pass its intake.
  const Door& target = is_lookup(effect) ? door(anything) : doors_.at(effect.source);
  writer_.perform(effect, *target.source, target.intake, std::move(done));
}

void Operator::report(const Record& record, const Turn& turn, const ActorKind& kind) {
  const Decision& decision = turn.decision;
  const bool acts = !record.note["withheld"];
  const auto writes = [](const Effect& effect) { return is_write(effect.verb); };
  const bool notable = acts && std::any_of(decision.effects.begin(), decision.effects.end(), writes);
  log_failures(record, turn.view);
  if (const auto level = notable ? log::Level::info : log::Level::debug; log::enabled(level)) {
    log::write(level, decision.reason,
               {{"seq", number(record.seq)},
                {"object", record.object.text()},
                {acts ? "effects" : "withheld", Json(describe(decision.effects)).unless_empty()}});
  }
  if (acts && ports_.on_decision) ports_.on_decision(turn);
  if (!acts || !turn.view.subject) return;
  for (const Notice& notice : decision.notices) recorder_.record(kind.subject->resource, turn.view.object(), notice);
}

void Operator::on_journal_health(const std::optional<std::string>& failure) {
  journal_failure_ = failure;
  if (!failure) {
    resignation_.cancel();
    stand_for_election();
    return log::info("the journal can be written again; resuming");
  }
  resignation_.start(patience_with_journal, [this] { resign(); });
  log::error("the journal cannot be written, so nothing is changed in the cluster until it can", {{"error", *failure}});
}

void Operator::shut_down(const std::function<void()>& done) {
  stopping_ = true;
  engine_.drain();
  finish_shutdown(ports_.loop.uptime() + drain_limit, done);
}

// A request that is still open at the deadline is harmless: it has a precondition, and the next start looks first.
void Operator::finish_shutdown(Duration deadline, const std::function<void()>& done) {
  if (!engine_.is_quiet() && ports_.loop.uptime() < deadline) {
    return shutdown_timer_.start(drain_check_interval, [this, deadline, done] { finish_shutdown(deadline, done); });
  }
  engine_.flush();
  resignation_.cancel();
  lease_ && !resigning_ ? lease_->release(done) : done();
}

std::string Operator::trouble_with_cluster() const {
  for (const Watched& watched : systems_) {
    if (!watched.doubt.empty()) return watched.doubt;
    if (!watched.started) continue;
    for (const Feed* feed : engine_.feeds_of(*watched.system)) {
      const auto reflector = reflectors_.find(feed);
      if (reflector != reflectors_.end() && !reflector->second.healthy() && !reflector->second.unserved())
        return fmt::format("the watch of {} is not open", feed->source().id);
    }
  }
  return {};
}

std::string Operator::unreadiness() const {
  if (stopping_) return "shutting down";
  if (journal_failure_) return "the journal cannot be written: " + *journal_failure_;
  if (const std::string trouble = trouble_with_cluster(); !trouble.empty())
    return "out of contact with the API server: " + trouble;
  for (const Watched& watched : systems_) {
    if (!watched.lacking.empty())
      return fmt::format("{} needs {}, which is not installed", watched.system->name, watched.lacking);
    if (watched.started && !engine_.was_ever_ready(*watched.system))
      return fmt::format("{} is still listing", watched.system->name);
  }
  return {};
}

Vitals Operator::vitals() const {
  Vitals vitals = engine_.vitals();
  vitals.in_contact = trouble_with_cluster().empty();
  return vitals;
}

Json Operator::known(const Source& source, std::string_view ns, std::string_view name) {
  const Fact fact = engine_.find(source, ns, name);
  return fact ? fact->body : Json();
}

std::optional<Json> Operator::tally(const Key& actor) const {
  const auto is_whole = [&](const Watched& watched) {
    const auto& kinds = watched.system->kinds;
    const bool has_kind =
        std::any_of(kinds.begin(), kinds.end(), [&](const ActorKind* kind) { return kind->name == actor.kind(); });
    return !has_kind || engine_.has_declared(*watched.system);
  };
  return std::all_of(systems_.begin(), systems_.end(), is_whole) ? std::optional(engine_.tally(actor)) : std::nullopt;
}

void Operator::read_live(const Source& source, const Key& key, Writer::Done done) {
  admission_reader_.perform({.verb = Verb::read, .target = key}, source, door(source).intake, std::move(done));
}

}  // namespace reckon
