#include "adapters/kube/filler.hpp"

#include <fmt/core.h>

#include <memory>

#include "events/filling.hpp"

namespace reckon {
namespace {

// Only the writer's queue holds it, so it ends with the writer.
class Filler : public std::enable_shared_from_this<Filler> {
 public:
  Filler(Writer& writer, Effect effect, const Source& source, const Intake& intake, Writer::Done done)
      : writer_(writer),
        effect_(std::move(effect)),
        source_(source),
        intake_(intake),
        done_(std::move(done)),
        unread_(secrets_named(effect_)) {}

  void proceed() {
    if (unread_.empty()) return send();
    static const Json secrets = Json::object({{"version", "v1"}, {"resource", "secrets"}});
    const Effect lookup{.verb = Verb::read, .target = unread_.extract(unread_.begin()).value(), .body = secrets};
    writer_.perform(lookup, source_, intake_,
                    [self = shared_from_this()](Outcome outcome, const auto&) { self->on_secret(std::move(outcome)); });
  }

 private:
  void on_secret(Outcome outcome) {
    if (outcome.ok()) {
      secrets_.emplace(outcome.target, outcome.result);
      return proceed();
    }
    // Passed on as it is, a 404 would say that the target is gone.
    if (outcome.code == 404) return done_(secret_has_changed(effect_), std::nullopt);
    outcome.message = fmt::format("cannot read {}: {}", outcome.target.text(), outcome.message);
    outcome.verb = effect_.verb;
    outcome.target = effect_.target;
    done_(std::move(outcome), std::nullopt);
  }

  void send() {
    const std::optional<Json> data = filled_data(effect_, secrets_, intake_);
    if (!data) return done_(secret_has_changed(effect_), std::nullopt);
    effect_.body = effect_.body.with("data", *data);
    if (is_write(effect_.verb)) return writer_.perform(effect_, source_, intake_, std::move(done_));
    const Json result = Json::object({{"data", digests_of(*data, intake_)}});
    writer_.perform(effect_, source_, intake_,
                    [result, done = std::move(done_)](Outcome outcome, std::optional<Sighting> sighting) {
                      if (outcome.ok()) outcome.result = result;
                      done(std::move(outcome), std::move(sighting));
                    });
  }

  Writer& writer_;
  Effect effect_;
  const Source& source_;
  const Intake& intake_;
  Writer::Done done_;
  std::set<Key> unread_;
  Secrets secrets_;
};

}  // namespace

void perform_filled(Writer& writer, const Effect& effect, const Source& source, const Intake& intake,
                    Writer::Done done) {
  std::make_shared<Filler>(writer, effect, source, intake, std::move(done))->proceed();
}

}  // namespace reckon
