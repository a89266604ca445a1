#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "actors/engine/inlet.hpp"
#include "actors/engine/ledger.hpp"
#include "actors/engine/shelf.hpp"

namespace reckon {

// The latest objects of one source in one namespace, or in all, kept in step with the checkpoint.
//
// They come from the watch and from the answers to our own requests, in either order; the newer version wins. Only a
// change to what the source projects is journaled and passed on, so the echo of a write wakes nobody.
class Feed final : public Inlet {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    // Either may be nowhere, and `before` lasts only for the call. `cause` is the record that tells of the change.
    virtual void on_object(const Source& source, Place before, Place after, Seq cause) = 0;
    virtual void on_completeness() = 0;
    virtual void on_served(const Source& source, bool served) = 0;
  };

  // `excluded` are the namespaces that a feed of all namespaces leaves out.
  Feed(const Source& source, std::string ns, std::vector<std::string> excluded, Ledger& ledger, Shelf& shelf,
       Listener& listener);

  const Source& source() const { return source_; }
  const std::string& ns() const { return ns_; }
  std::string field_selector() const;  // That leaves out the excluded namespaces.
  bool covers(std::string_view ns) const;
  bool complete() const { return complete_; }  // Whether what is not here does not exist.
  std::size_t size() const { return entries_.size(); }

  Fact find(const Key& key) const;
  // The version to write from, for a decision that saw `seen`: a newer one if only hidden fields have changed since,
  // and none if the write is bound to conflict.
  std::optional<std::string> version_for(const Key& key, const std::string& seen) const;

  // Takes in the server's answer to a request. Returns the place of a record that holds it, which the caller must give
  // up, or nowhere if it concerns nobody.
  Place answered(Sighting sighting, Seq cause);
  void gone(const Key& key, std::string_view uid, Seq cause);  // A request has shown that this object no longer exists.

  // Take over the entries of the checkpoint that this feed saved.
  std::string cursor_entry() const;
  void restore_cursor(const Json& saved);
  void restore_object(const Fact& fact);
  void restore_version(const Key& key, std::string_view version);

  std::string_view cursor() const override { return cursor_; }
  void list_began() override;
  void listed(Sighting sighting) override;
  void list_ended(std::string_view version) override;
  void caught_up() override;
  void unserved() override;
  void changed(Sighting sighting) override;
  void deleted(Sighting sighting) override;
  void bookmark(std::string_view version) override;
  bool accepting() const override { return ledger_.has_room(); }

 private:
  struct Entry {
    std::string version;  // The latest, which may be newer than the fact's.
    Place place;
    // Known to be deleted before the watch has said so. The entry stays, to fend off the watch's older events.
    bool gone = false;
    bool listed = false;    // By the latest list.
    bool answered = false;  // Since the latest list began.
  };
  using Entries = std::unordered_map<Key, Entry>;

  std::string uid_of(const Entry& entry) const;
  bool is_news(const Sighting& sighting) const;
  Entry& store(Sighting sighting, Seq cause);
  void drop(const Key& key, Entry& entry, Seq cause);
  void erase(const Key& key);
  Fact journal(RecordType type, Sighting sighting, Seq cause);
  void set_complete(bool complete);
  void set_served(bool served);
  void drop_unlisted(std::string_view version);

  const Source& source_;
  std::string ns_;
  std::vector<std::string> excluded_;
  std::string fingerprint_;
  Ledger& ledger_;
  Shelf& shelf_;
  Listener& listener_;
  Entries entries_;
  std::string cursor_;
  bool complete_ = false;
  bool served_ = true;
};

// The names of the checkpoint's entries. Each is followed by a source's id, a space and a namespace or key.
inline constexpr std::string_view cursor_prefix = "cursor ";
inline constexpr std::string_view object_prefix = "object ";
inline constexpr std::string_view version_prefix = "version ";

}  // namespace reckon
