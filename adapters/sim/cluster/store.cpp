#include "adapters/sim/cluster/store.hpp"

#include <algorithm>

#include "adapters/sim/cluster/answer.hpp"
#include "adapters/sim/cluster/watch.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

// What changed since a version, as it was then. Null stands for an object that did not exist.
using Past = std::map<Key, Stored>;

Past undo(const ResourceType& type, std::span<const Store::Revision> revisions) {
  Past past;
  for (const Store::Revision& revision : revisions) {
    const Json& object = (revision.after ? revision.after : revision.before)->object();
    past.emplace(type.key(object_namespace(object), object_name(object)), revision.before);
  }
  return past;
}

}  // namespace

const std::string& StoredObject::text() const {
  if (text_.empty()) text_ = object_.dump();
  return text_;
}

Stored Store::find(const ResourceType& type, const Key& key) const {
  const auto& objects = tables_[type.index()].objects;
  const auto found = objects.find(key);
  return found == objects.end() ? nullptr : found->second;
}

const std::set<Key>& Store::dependents(std::string_view uid) const {
  static const std::set<Key> none;
  const auto found = dependents_.find(uid);
  return found == dependents_.end() ? none : found->second;
}

std::span<const Store::Revision> Store::history_after(const Table& table, std::uint64_t version) {
  const auto is_known = [&](const Revision& revision) { return revision.version <= version; };
  return {std::partition_point(table.history.begin(), table.history.end(), is_known), table.history.end()};
}

std::optional<Store::Page> Store::page(const ResourceType& type, const Filter& filter, std::uint64_t version,
                                       const Key& after, std::size_t limit) const {
  if (version < compacted_) return std::nullopt;
  const Table& table = tables_[type.index()];
  const Past past = undo(type, history_after(table, version));
  const Key scope = filter.ns().empty() ? Key() : type.key(filter.ns(), "");
  auto present = table.objects.upper_bound(std::max(after, scope));
  auto earlier = past.upper_bound(std::max(after, scope));
  Page page;
  const Key* last = nullptr;
  while (present != table.objects.end() || earlier != past.end()) {
    const bool undone = earlier != past.end() && (present == table.objects.end() || earlier->first <= present->first);
    const auto& [key, stored] = undone ? *earlier++ : *present;
    if (present != table.objects.end() && present->first == key) ++present;
    if (!key.text().starts_with(scope.text())) break;
    if (!stored || !filter.matches(stored->object())) continue;
    if (last != nullptr && page.items.size() == limit) {
      page.last = *last;
      break;
    }
    page.items.push_back(stored);
    last = &key;
  }
  return page;
}

void Store::commit(const ResourceType& type, const Key& key, const Json& object) {
  Table& table = tables_[type.index()];
  const auto entry = table.objects.try_emplace(key).first;
  const Stored after = object ? std::make_shared<StoredObject>(object) : nullptr;
  const Stored before = std::exchange(entry->second, after);
  index_owners(key, before ? before->object() : Json(), object);
  if (!object) table.objects.erase(entry);
  table.history.push_back({++version_, before, after});

  std::erase_if(table.watches, [](const std::weak_ptr<Watch>& watch) { return watch.expired(); });
  // By index, since a callback may open another watch. That one has seen this change already.
  for (std::size_t i = 0, count = table.watches.size(); i < count; ++i) {
    if (const auto watch = table.watches[i].lock()) watch->offer(table.history.back());
  }
}

void Store::index_owners(const Key& key, const Json& before, const Json& after) {
  const Json old_owners = before.get("metadata.ownerReferences");
  const Json owners = after.get("metadata.ownerReferences");
  if (old_owners == owners) return;
  for (const Json& owner : old_owners.items()) {
    const auto found = dependents_.find(owner["uid"].str());
    if (found != dependents_.end() && found->second.erase(key) > 0 && found->second.empty()) dependents_.erase(found);
  }
  for (const Json& owner : owners.items()) dependents_[owner["uid"].string()].insert(key);
}

std::shared_ptr<Watch> Store::watch(const ResourceType& type, const Filter& filter, std::uint64_t since,
                                    bool bookmarks) {
  auto watch = std::make_shared<Watch>(*this, type, filter);
  watch->allows_bookmarks_ = bookmarks;
  watch->after_ = since;
  Table& table = tables_[type.index()];
  if (since == 0) {
    Page present = *page(type, filter, version_, {}, 0);
    for (Stored& object : present.items) watch->push("ADDED", std::move(object));
  } else if (since < compacted_) {
    watch->push("ERROR", std::make_shared<StoredObject>(expired(std::to_string(since)).status()));
    watch->failed_ = true;
    return watch;
  } else {
    for (const Revision& revision : history_after(table, since)) watch->offer(revision);
  }
  table.watches.push_back(watch);
  return watch;
}

void Store::compact() {
  compacted_ = version_;
  for (Table& table : tables_) table.history.clear();
}

}  // namespace reckon::sim
