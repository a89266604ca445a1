// Why something happened to an object: the chain from somebody's edit, through reckon's decisions, to what came of it.
// All text is in plain words, and holds the cluster's own: escape it for the terminal or the page.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replay/changes.hpp"
#include "replay/history.hpp"

namespace reckon {

struct Step {
  enum class Kind : std::uint8_t {
    change,   // Somebody else made, changed or deleted an object.
    message,  // reckon passed news of one object on to those that depend on it.
    decision,
    write,  // A request of reckon's, with its outcome.
    probe,  // What a probe found.
    timer,
    process,  // reckon started, or began to lead.
    state,    // The object's own state changed.
  };

  Kind kind{};
  Seq seq{};  // The record that shows it. That of a write is its outcome, or else its decision.
  Instant time{};
  Key object;        // What was changed or written, or decided about.
  std::string text;  // One sentence, with no full stop.
  Changes changes;
  std::string manager;                  // Of a change: the field manager, if it is known.
  std::optional<Instant> manager_time;  // When the API server says that it wrote.
  std::string outcome;                  // Of a write: "200 OK", or why it failed or was not performed.
  bool failed = false;
  bool withheld = false;  // A standby or a dry run decided on it, and did not perform it.
  int repeats = 0;        // How many more times the same happened.
};

// How an object stands.
struct Standing {
  std::string state;   // As its status has it: "Running". "Deleted" if it is gone, and empty if it has no such field.
  std::string reason;  // Of the latest decision.
  std::optional<Instant> since;  // When the wait began, or else the state, if that is known.
  bool waiting = false;          // It has not reached what its spec asks for.
  std::vector<std::string> waits_for;
  std::optional<Instant> next_look;  // When reckon will decide again, if nothing happens before.
};

struct Explanation {
  Key object;
  Key owner;  // Whose decisions these are: the object itself, unless it is a child.
  Seq at{};
  Instant time{};  // Of the record at `at`.
  Seq event{};     // What is explained; Seq::none if nothing was found.
  Instant event_time{};
  std::string headline;          // What happened.
  std::string cause;             // What began it; empty if that is the event itself.
  std::vector<Step> chain;       // Oldest first.
  std::vector<Step> afterwards;  // The latest of what has happened since, oldest first.
  Standing standing;
  std::string gap;  // A sentence, if the start of the chain is not in the source.
};

struct Question {
  Key object;
  Seq at = JournalReader::newest;
  std::string field;  // As for `changes_to`. If set, the event is its last change, on the object or a child.
};

// Explains the last thing that mattered: a workload made, changed or deleted, a pod replaced, a state that went bad, or
// the start of a wait that has not ended. Throws std::invalid_argument if the object has no record by then.
Explanation explain(const History& history, const Question& question);

// The chain that ends in one record, of any type. The standing and what came afterwards are left empty.
Explanation explain_record(const History& history, const Fact& record);

// Each of a decision's effects, with the fields that it changed and its outcome.
std::vector<Step> steps_of_effects(const History& history, const Record& decision);

// {kind, seq, time, object, text, changes, manager, managerTime, outcome, failed, withheld, repeats}
Json to_json(const Step& step);
// {object, owner, at, time, event, eventTime, headline, cause, chain, afterwards, gap,
//  standing: {state, reason, since, waiting, waitsFor, nextLook}}. What is empty or false is left out.
Json to_json(const Explanation& explanation);

}  // namespace reckon
