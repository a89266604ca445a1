// What etcd and the watch cache do: objects by key, their history, and the watches on it. It judges no write.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "adapters/sim/cluster/filter.hpp"
#include "adapters/sim/cluster/resources.hpp"

namespace reckon::sim {

class Watch;

// One version of an object.
class StoredObject {
 public:
  explicit StoredObject(Json object) : object_(std::move(object)) {}
  const Json& object() const { return object_; }
  const std::string& text() const;  // Made on first use.

 private:
  Json object_;
  mutable std::string text_;
};
using Stored = std::shared_ptr<const StoredObject>;

class Store {
 public:
  struct Revision {
    std::uint64_t version = 0;
    Stored before;            // Null for a creation.
    Stored after;             // Null for a removal.
    mutable Stored farewell;  // `before` under this version, made for the first watch that it leaves.
  };
  struct Page {
    std::vector<Stored> items;
    Key last;  // Where the next page starts after; empty if there is none.
  };

  Store() : tables_(resource_types().size()) {}

  std::uint64_t version() const { return version_; }  // Of the latest change to any resource.
  Stored find(const ResourceType& type, const Key& key) const;
  // The objects that name this uid as an owner. The set lasts until the next write.
  const std::set<Key>& dependents(std::string_view uid) const;

  // Up to `limit` objects (zero for all) after the key `after`, as they were at `version`; nullopt if that is
  // forgotten.
  std::optional<Page> page(const ResourceType& type, const Filter& filter, std::uint64_t version, const Key& after,
                           std::size_t limit) const;

  // Stores `object`, whose resourceVersion must be the next one, or with null removes what is there.
  void commit(const ResourceType& type, const Key& key, const Json& object);

  // Watches for changes after the version `since`. With zero, it begins with an ADDED for each present object.
  std::shared_ptr<Watch> watch(const ResourceType& type, const Filter& filter, std::uint64_t since, bool bookmarks);

  void compact();
  // Forgets each resource's changes up to `version`, and all but its last `most`. Only a watch or a list that would
  // need one of those gets 410.
  void trim(std::uint64_t version, std::size_t most);

 private:
  using Objects = std::map<Key, Stored>;
  using History = std::deque<Revision>;

  // What has changed since a version, as it was then. Null stands for an object that did not exist.
  struct Past {
    std::uint64_t since = 0;
    std::uint64_t through = 0;
    Objects objects;
  };
  struct Table {
    Objects objects;
    std::unordered_map<std::string_view, Objects::iterator> by_text;  // Of the key. Keys share long prefixes.
    History history;
    std::uint64_t forgotten = 0;  // History is whole after this version.
    mutable Past past;            // Of the latest list, whose next page then need only add to it.
    std::vector<std::weak_ptr<Watch>> watches;
  };
  struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
  };

  static History::const_iterator history_after(const Table& table, std::uint64_t version);
  const Objects& undo(const ResourceType& type, std::uint64_t version) const;
  void index_owners(const Key& key, const Json& before, const Json& after);

  std::vector<Table> tables_;
  std::unordered_map<std::string, std::set<Key>, TextHash, std::equal_to<>> dependents_;
  std::uint64_t version_ = 1;
};

}  // namespace reckon::sim
