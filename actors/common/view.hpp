#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "events/effect.hpp"
#include "events/record.hpp"
#include "events/source.hpp"

namespace reckon {

// The outcome of an effect, with the object that the server returned, if any.
struct Result {
  Outcome outcome;
  Fact answer;
};

// All that an actor knows when it decides. Every part is a journal record or is stored in the decision.
// Whatever it wants has been answered: what is not here does not exist.
struct View {
  Key key;
  Instant now{};
  Fact start;    // Holds the settings.
  Fact subject;  // The actor's own object; null if there is none.
  // The observations, messages and tallies that it wants, ordered by topic and object.
  std::vector<Fact> facts;
  // Outcomes that came since its last decision, and the objects that they refer to.
  std::vector<Fact> outcomes;
  std::vector<std::string> open;  // The slots of probes that are under way.
  Json memo;                      // From its last decision. It may be lost.

  Json object() const { return subject ? subject->body : Json(); }
  Json setting(std::string_view name) const { return start->body["settings"][name]; }

  std::vector<Fact> observed(const Source& source) const;
  Fact observed(const Source& source, std::string_view ns, std::string_view name) const;
  Json answer_of(const Key& actor) const;  // What an actor that it asks has to say.
  Json told(std::string_view topic) const;
  bool is_served(const Source& optional) const;  // For an actor that wants the source's `served_topic`.
  Json tally() const;                            // {counter: count}, summed over its users.
  bool all_declared() const;  // Whether every actor has said what it uses, so that the tally is whole.
  bool has_declared(std::string_view system) const;  // Never true of one whose CRDs are not installed.
  std::optional<Result> result(std::string_view slot) const;
  bool is_open(std::string_view slot) const;
};

}  // namespace reckon
