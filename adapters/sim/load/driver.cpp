#include "adapters/sim/load/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace reckon::load {
namespace {

constexpr std::uint64_t most_open = 512;
constexpr unsigned most_paced_in_turn = 64;  // A driver that is behind must still read its sockets.
constexpr int most_tries = 6;
constexpr Duration retry_delay = 500ms;
constexpr Duration least_time_to_get_ready = 5min;
constexpr std::int64_t most_points = 2000;

bool may_pass(int code) { return code == 0 || code == 429 || code >= 500; }

// What a repeated request is told if an earlier try has landed after all.
int code_of_repeat(Edit::Verb verb) {
  if (verb == Edit::Verb::patch) return 200;
  return verb == Edit::Verb::create ? 409 : 404;
}

std::string describe_refusal(const Edit& edit, const Receipt& receipt) {
  constexpr std::array<std::string_view, 3> verbs{"create", "patch", "delete"};
  return fmt::format("The cluster did not {} {}: {}{}", verbs.at(static_cast<std::size_t>(edit.verb)), edit.key.text(),
                     receipt.message, receipt.code == 0 ? "" : fmt::format(" ({})", receipt.code));
}

// A count that is missing from either, as while the operator is down, says nothing.
bool shows_work(const Sample& before, const Sample& after) {
  const auto rose = [&](std::optional<std::uint64_t> Sample::*count) {
    return before.*count && after.*count > before.*count;
  };
  return after.backlog.value_or(0) > 0 || rose(&Sample::events) || rose(&Sample::decisions) || rose(&Sample::writes);
}

}  // namespace

struct Driver::Chain {
  std::vector<Errand> errands;
  std::function<void()> done;
  std::size_t next = 0;
  int tries = 0;
};

void Driver::start(const std::vector<std::string>& kinds, Judge& judge) {
  judge_ = &judge;
  announce("Starting");
  const auto changed = [this](const Sighting& sighting) {
    if (finished_) return;
    if (sighting.by_controller) busy_until_ = now();
    judge_->see(sighting);
    poke();
  };
  const auto failed = [this](const std::string& why) { break_off(why); };
  await_ready([&](const std::function<void()>& ready) { target_.start(kinds, {changed, failed}, ready); });
  tick();
  sleep_until(now() + sample_interval);
  empty_ = sample();
}

void Driver::await(const std::function<bool()>& condition) {
  while (failure_.empty() && !condition()) {
    awaited_ = &condition;
    options_.run_loop();
    awaited_ = nullptr;
    paced_in_turn_ = 0;
  }
  if (!failure_.empty()) throw BrokenOff(failure_);
}

// The flag is shared, since the call may come after the run was broken off.
void Driver::await_call(const std::function<void(std::function<void()>)>& begin) {
  const auto called = std::make_shared<bool>(false);
  begin([this, called] {
    *called = true;
    poke();
  });
  await([&] { return *called; });
}

void Driver::await_ready(const std::function<void(std::function<void()>)>& begin) {
  const Duration limit = std::max(options_.patience, least_time_to_get_ready);
  const TimerId alarm = loop_.after(
      limit, [this, limit] { break_off(fmt::format("The controller was not ready within {} s", limit / 1s)); });
  await_call(begin);
  loop_.cancel(alarm);
}

void Driver::poke() {
  if (awaited_ == nullptr || (failure_.empty() && !(*awaited_)())) return;
  awaited_ = nullptr;
  options_.stop_loop();
}

void Driver::break_off(const std::string& why) {
  if (failure_.empty()) failure_ = why;
  poke();
}

void Driver::finish() { finished_ = true; }

void Driver::sleep_until(Duration time) {
  await_call([&](const std::function<void()>& wake) { loop_.after(std::max(time - now(), Duration()), wake); });
}

void Driver::pace(Duration due) {
  if (due > now() || ++paced_in_turn_ > most_paced_in_turn) sleep_until(due);
  await([this] { return open_ < most_open; });
  ++paced_;
  tell_meters([&](Meter& meter) { meter.sent(now() - due); });
}

void Driver::drain() {
  await([this] { return open_ == 0; });
}

void Driver::settle() {
  const Duration began = now();
  progressed();
  settling_from_ = outstanding();
  const auto is_quiet = [&] { return sampled_at_ - std::max({began, busy_until_, progressed_at_}) >= quiet_time; };
  await([&] {
    const Duration waited = now() - progressed_at_;
    return outstanding() == 0 ? is_quiet() || waited >= options_.patience + 2 * quiet_time
                              : waited >= options_.patience;
  });
  settling_from_ = 0;
  if (outstanding() > 0 || !is_quiet()) throw Unconverged();
}

Sample Driver::sample() {
  await_call([this](const std::function<void()>& taken) {
    target_.sample([this, taken](const Sample& sample) {
      take(sample);
      taken();
    });
  });
  return latest_;
}

void Driver::restart_operator() {
  await_ready([this](const std::function<void()>& ready) { target_.restart(ready); });
  busy_until_ = now();
}

std::string Driver::stop_operator() {
  const auto directory = std::make_shared<std::string>();
  await_call([&](const std::function<void()>& stopped) {
    target_.stop([directory, stopped](const std::string& path) {
      *directory = path;
      stopped();
    });
  });
  return *directory;
}

std::shared_ptr<Meter> Driver::measure(Duration expected) {
  std::erase_if(meters_, [](const std::weak_ptr<Meter>& meter) { return meter.expired(); });
  target_.reset_peak();
  const Sample first = sample();
  auto meter = std::make_shared<Meter>(now(), first, std::max(sample_interval / 2, expected / most_points));
  meters_.push_back(meter);
  return meter;
}

void Driver::tell_meters(const std::function<void(Meter&)>& tell) const {
  for (const std::weak_ptr<Meter>& kept : meters_) {
    if (const std::shared_ptr<Meter> meter = kept.lock()) tell(*meter);
  }
}

void Driver::answered(Duration due) {
  tell_meters([&](Meter& meter) { meter.answered(now() - due); });
}

void Driver::tick() {
  if (finished_) return;
  loop_.after(sample_interval, [this] { tick(); });
  target_.sample([this](const Sample& sample) { take(sample); });
  show_progress();
  poke();
}

void Driver::take(const Sample& sample) {
  if (shows_work(latest_, sample)) busy_until_ = now();
  latest_ = sample;
  sampled_at_ = now();
  tell_meters([&](Meter& meter) { meter.sampled(now(), sample); });
  poke();
}

void Driver::announce(std::string label, std::uint64_t edits) {
  label_ = std::move(label);
  planned_ = edits;
  paced_ = 0;
}

void Driver::show_progress() const {
  if (!options_.progress) return;
  if (settling_from_ > 0) {
    options_.progress(label_ + ", converging", settling_from_ - std::min(settling_from_, outstanding()),
                      settling_from_);
  } else {
    options_.progress(label_, std::min(paced_, planned_), std::max<std::uint64_t>(planned_, 1));
  }
}

void Driver::send(std::vector<Errand> errands, std::function<void()> done) {
  ++open_;
  send_next(std::make_shared<Chain>(Chain{std::move(errands), std::move(done)}));
}

void Driver::send_next(const std::shared_ptr<Chain>& chain) {
  if (finished_) return;
  if (chain->next < chain->errands.size()) {
    ++chain->tries;
    return target_.send(chain->errands[chain->next].edit,
                        [this, chain](const Receipt& receipt) { receive(chain, receipt); });
  }
  --open_;
  if (chain->done) chain->done();
  poke();
}

void Driver::receive(const std::shared_ptr<Chain>& chain, const Receipt& receipt) {
  const Errand& errand = chain->errands[chain->next];
  const bool harmless = receipt.code != 0 && receipt.code == errand.harmless_code;
  if (receipt.accepted() || harmless || (chain->tries > 1 && receipt.code == code_of_repeat(errand.edit.verb))) {
    progressed();
    ++chain->next;
    chain->tries = 0;
    send_next(chain);
  } else if (may_pass(receipt.code) && chain->tries < most_tries) {
    loop_.after(retry_delay * chain->tries, [this, chain] { send_next(chain); });
  } else {
    break_off(describe_refusal(errand.edit, receipt));
  }
}

}  // namespace reckon::load
