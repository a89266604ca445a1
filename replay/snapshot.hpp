// An object, and all that reckon knew when it decided about it, at one moment.
#pragma once

#include <string>
#include <vector>

#include "replay/changes.hpp"
#include "replay/history.hpp"

namespace reckon {

struct Snapshot {
  Key object;
  Key owner;  // Whose knowledge this is: the object itself, unless it is a child. Empty if there is none.
  Seq at{};
  Instant time{};              // Of the record at `at`.
  Fact version;                // The object's latest observation or deletion; null if it had not been seen.
  Fact decision;               // The owner's latest; null if there was none. The rest is what that decision saw.
  std::vector<Fact> objects;   // Observations of other objects: children, pods, Events, and a child's owner.
  std::vector<Fact> messages;  // What it was told of the objects that it depends on.
  Json users;                  // What its own users had declared, as {counter: count}.
  std::vector<Fact> outcomes;  // Of its requests since the decision before.
  Json settings;
  Json notes;  // What it carried over from the decision before.
};

Snapshot snapshot_at(const History& history, const Key& object, Seq at = JournalReader::newest);

// One of the things that differ between two snapshots.
struct Delta {
  std::string subject;  // "StatefulSet team/ws-ada", "What reckon knew of WorkspaceKind lab", "The settings".
  Key object;           // If the subject is an object.
  std::string what;     // "created", "deleted", "replaced", "changed", or "hidden" if it is censored.
  Changes changes;
};

// The object itself comes first, if it differs.
std::vector<Delta> deltas_between(const Snapshot& from, const Snapshot& to);

// An observation's body, with its kind and resourceVersion. Only the fields that reckon reads are recorded.
Json manifest_of(const Record& observation);

// {object, owner, at, time, exists, seq, manifest, decision: {seq, time, reason, withheld, effects, wake},
//  knew: {objects: [{object, seq, time, manifest}], messages: [{from, about, seq, time, value}], users, outcomes,
//         settings, notes}}
Json to_json(const Snapshot& snapshot);
Json to_json(const std::vector<Delta>& deltas);  // [{subject, object, what, changes}]

}  // namespace reckon
