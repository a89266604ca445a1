// Tells what users did from what the operator and Kubernetes did, in a journal's records.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "adapters/sim/load/capture/roles.hpp"
#include "adapters/sim/load/target.hpp"
#include "events/record.hpp"

namespace reckon::load {

struct TimedEdit {
  Duration at{};
  Edit edit;
  bool causes_write = false;  // Of a subject: whether the recorded operator answered it with one.
  std::uint64_t content = 0;  // A hash of what users have made of the object by now.
};

class Diary {
 public:
  // What the journal has said of one name so far.
  struct Life {
    const Role* role = nullptr;
    Json initial;         // The object, if it was there before the timeline.
    Json latest;          // Null once it has gone.
    Json operator_patch;  // One that the operator has decided on, and that has yet to show.
    std::optional<std::size_t> undecided_edit;
    bool operator_creates = false;
    bool operator_removes = false;
    bool was_deleted = false;  // By a user, at any time.
    bool is_outdated = false;  // Of a download's stand-in: the URL had other content later.
    bool has_failed = false;   // See `SubjectKind::lasting_failure`.
  };

  // `is_whole` says that the records begin with the operator's first list.
  explicit Diary(bool is_whole) : is_whole_(is_whole) {}

  // Records come in their order, and those from before the timeline first.
  void add_earlier(const Record& record);
  void add(const Record& record);

  Duration elapsed() const { return elapsed_; }  // It stands still where the clock was set back.

  std::map<Key, Life> lives;
  std::vector<TimedEdit> edits;                         // A creation's body is its role's `content`.
  std::map<std::string, Json, std::less<>> namespaces;  // The labels and annotations of each, as last seen.
  Json settings;
  std::set<Key> censored;

 private:
  Life& life_of(const Key& key, const Role& role);
  void note_context(const Record& record);
  void note_download(const Record& message);
  void observe(const Record& record, const Role& role);
  void meet(const Key& key, Life& life, const Json& object);
  void change(const Key& key, Life& life, const Json& object);
  void remove(const Key& key, Life& life);
  void decided(const Record& decision);
  void refused(const Json& outcome);
  void emit(const Key& key, Life& life, Edit::Verb verb, const Json& body, const Json& content);

  bool is_whole_;
  bool has_decided_ = false;
  std::set<std::string, std::less<>> listed_;
  std::optional<Instant> time_;
  Duration elapsed_{};
};

}  // namespace reckon::load
