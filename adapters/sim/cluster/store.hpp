// What etcd and the watch cache do: objects by key, their history, and the watches on it. It judges no write.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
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

 private:
  struct Table {
    std::map<Key, Stored> objects;
    std::vector<Revision> history;
    std::vector<std::weak_ptr<Watch>> watches;
  };

  static std::span<const Revision> history_after(const Table& table, std::uint64_t version);
  void index_owners(const Key& key, const Json& before, const Json& after);

  std::vector<Table> tables_;
  std::map<std::string, std::set<Key>, std::less<>> dependents_;
  std::uint64_t version_ = 1;
  std::uint64_t compacted_ = 0;
};

}  // namespace reckon::sim
