#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "events/record.hpp"
#include "store/error.hpp"

namespace reckon {

class Archive;

// A journal as it was at one moment, whatever its operator does afterwards, or a capture of one. Takes no lock and
// writes nothing. Every call throws StoreError if the source is unreadable. One thread at a time may use it; a visitor
// may call it.
//
// A capture keeps the journal's positions, so there may be gaps between its records.
class JournalReader {
 public:
  using Visit = std::function<bool(const Fact& record)>;  // Returns whether to go on.
  using VisitKey = std::function<bool(const Key& object)>;
  // The total is 0 where it is unknown, as on a pipe.
  using OnProgress = std::function<void(std::uint64_t done, std::uint64_t total)>;

  static constexpr Seq newest{UINT64_MAX};

  // `path` is a data directory, a journal's own folder (such as one that was set aside), a capture, or "-" for a
  // capture on standard input. A capture is read and checked whole, and reports its bytes to `progress`.
  // Holds every file of a journal open, and raises the process's soft limit on open files to allow that.
  static JournalReader open(const std::string& path, const OnProgress& progress = {});
  explicit JournalReader(std::unique_ptr<const Archive> archive);
  JournalReader(JournalReader&& other) noexcept;
  ~JournalReader();

  const std::string& cluster() const;
  // The ends of the timeline: the retained or captured records. If there are none, `first` is one past `last`.
  Seq first() const;
  Seq last() const;
  std::uint64_t size() const;  // How many records the timeline has.

  bool is_capture() const { return !capture_header().is_null(); }
  const Json& capture_header() const;  // See docs/captures.md. Null for a journal.
  // For a capture that was cut short, a sentence for the user that says where it ends. Otherwise empty.
  const std::string& cut_short() const;

  // A record of the timeline, or one outside it that a decision of the timeline saw. Otherwise null.
  Fact get(Seq seq) const;

  // These give the timeline's records, beginning with the one at `from`, or with the next one that there is.
  void scan(const Visit& visit, Seq from = Seq::none) const;
  void scan_back(const Visit& visit, Seq from = newest) const;
  // The kind may be in any letter case. An empty key stands for every record.
  void scan_object(const Key& object, const Visit& visit, Seq from = Seq::none) const;
  void scan_object_back(const Key& object, const Visit& visit, Seq from = newest) const;
  std::vector<Seq> effects_of(Seq cause) const;  // Those that name it among their causes, ascending.

  // The record whose time is the latest that is not after `time`, and the last of several; Seq::none if every record is
  // later. It takes a binary search for each time that the clock was set back.
  Seq position_at(Instant time) const;

  // These name the objects that have records on the timeline, from the index: each once, as the journal spells it, and
  // ordered by namespace and name. A kind may be in any letter case.
  std::vector<std::string> kinds() const;
  // Those whose "NAMESPACE/NAME", or "NAME" if they have no namespace, begins with `prefix`.
  void scan_keys(std::string_view kind, std::string_view prefix, const VisitKey& visit) const;
  // Those of that name, in any namespace or none. The cost grows with the namespaces, and not with the objects.
  std::vector<Key> keys_named(std::string_view kind, std::string_view name) const;

  // A capture has no checkpoint.
  void read_checkpoint(const std::function<void(std::string_view name, const Json& value)>& visit) const;

 private:
  std::unique_ptr<const Archive> archive_;
};

}  // namespace reckon
