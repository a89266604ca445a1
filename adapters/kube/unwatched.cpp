#include "adapters/kube/unwatched.hpp"

#include "events/inquiry.hpp"

namespace reckon {
namespace {

// Lasts for one request, since users choose the resources. Each member refers to the one before.
struct Passage {
  Passage(const Effect& effect, const std::string& digest_key)
      : names(UnwatchedResource::of(effect)),
        source{.id = "unwatched",
               .resource = {names.api_version, names.kind, names.plural},
               .shape = Json::object({{"*", true}, {"status", false}})},
        intake(source, digest_key) {}

  UnwatchedResource names;
  Source source;
  Intake intake;
};

}  // namespace

void perform_unwatched(Writer& writer, const Effect& effect, const std::string& digest_key,
                       std::function<void(Outcome)> done) {
  const auto passage = std::make_shared<const Passage>(effect, digest_key);
  writer.perform(effect, passage->source, passage->intake,
                 [passage, done = std::move(done)](Outcome outcome, const std::optional<Sighting>& seen) {
                   if (seen) outcome.result = seen->body.with_path("metadata.resourceVersion", seen->version);
                   done(std::move(outcome));
                 });
}

}  // namespace reckon
