// What the journal holds. docs/journal.md describes each type's fields.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "events/json.hpp"
#include "events/key.hpp"
#include "events/time.hpp"

namespace reckon {

// A position in the journal. The first record is at 1, and there are no gaps.
enum class Seq : std::uint64_t { none = 0 };
constexpr std::uint64_t number(Seq seq) { return static_cast<std::uint64_t>(seq); }
constexpr Seq next(Seq seq) { return Seq{number(seq) + 1}; }

// The numbers are stored: add to the end.
enum class RecordType : std::uint8_t {
  start,        // A process began. body: {build, settings}.
  observation,  // An object's latest state. topic: its source. note: {version, writer: {manager, time, subresource}}.
  deletion,     // An object is gone, or has left its source. topic: its source.
  listed,       // A source is known in full. topic: the source. body: {objects}.
  message,      // The latest value that the actor `object` sent on `topic`; a null body withdraws it.
  tally,        // The sum of what the users of the actor `object` have declared. body: {counter: count}.
  declared,     // Every actor has said what it uses. topic: the system.
  timer,        // The time that the actor `object` asked for has come.
  decision,     // body: {saw, made}; see actors/engine/step.hpp. note: {withheld} if its effects were not performed.
  outcome,      // What became of an effect of the actor `object`. topic: its slot. body: see events/effect.hpp.
  answer,       // An object as the server returned it, when it is not the latest observation. As an observation.
  role,         // This replica began or ceased to lead. body: {leading}.
  served,       // Whether the cluster serves an optional source. topic: the source. body: {served}.
};
std::string_view name_of(RecordType type);

struct Record {
  Seq seq{};
  Instant time{};
  RecordType type{};
  Key object;
  std::string topic;
  std::vector<Seq> causes;  // Earlier records that led to this one, ascending.
  Json body;
  Json note;  // About the body, but no part of its value: a change here wakes nobody.

  bool operator==(const Record&) const = default;
};

// A record that decisions may refer to. It never changes, so threads share it freely.
using Fact = std::shared_ptr<const Record>;

Json encode(const Record& record);
Record decode_record(const Json& encoded);  // Throws JsonError. The record shares the bytes of `encoded`.

// The part of the journal that commits at once, whole or not at all.
struct Batch {
  std::vector<Fact> records;  // Consecutive, from the journal's next position.
  // Earlier records that those decisions saw. They must stay readable for as long as the decisions are retained.
  std::vector<Fact> references;
  Members checkpoint;  // Entries of the checkpoint to set, by name; null removes one.

  bool empty() const { return records.empty() && checkpoint.empty(); }
};

}  // namespace reckon
