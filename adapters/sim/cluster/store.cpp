#include "adapters/sim/cluster/store.hpp"

#include <algorithm>

#include "adapters/sim/cluster/answer.hpp"
#include "adapters/sim/cluster/watch.hpp"
#include "events/object.hpp"

namespace reckon::sim {

const std::string& StoredObject::text() const {
  if (text_.empty()) text_ = object_.dump();
  return text_;
}

Stored Store::find(const ResourceType& type, const Key& key) const {
  const auto& by_text = tables_[type.index()].by_text;
  const auto found = by_text.find(key.text());
  return found == by_text.end() ? nullptr : found->second->second;
}

const std::set<Key>& Store::dependents(std::string_view uid) const {
  static const std::set<Key> none;
  const auto found = dependents_.find(uid);
  return found == dependents_.end() ? none : found->second;
}

Store::History::const_iterator Store::history_after(const Table& table, std::uint64_t version) {
  const auto is_known = [&](const Revision& revision) { return revision.version <= version; };
  return std::partition_point(table.history.begin(), table.history.end(), is_known);
}

const Store::Objects& Store::undo(const ResourceType& type, std::uint64_t version) const {
  static const Objects unchanged;
  const Table& table = tables_[type.index()];
  if (table.history.empty() || table.history.back().version <= version) return unchanged;
  Past& past = table.past;
  if (past.since != version) past = {.since = version, .through = version};
  std::for_each(history_after(table, past.through), table.history.end(), [&](const Revision& revision) {
    const Json& object = (revision.after ? revision.after : revision.before)->object();
    past.objects.emplace(type.key(object_namespace(object), object_name(object)), revision.before);
  });
  past.through = version_;
  return past.objects;
}

std::optional<Store::Page> Store::page(const ResourceType& type, const Filter& filter, std::uint64_t version,
                                       const Key& after, std::size_t limit) const {
  const Table& table = tables_[type.index()];
  if (version < table.forgotten) return std::nullopt;
  const Objects& past = undo(type, version);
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
  auto indexed = table.by_text.find(key.text());
  if (indexed == table.by_text.end()) {
    const auto added = table.objects.try_emplace(key).first;
    indexed = table.by_text.emplace(added->first.text(), added).first;
  }
  const auto entry = indexed->second;
  const Stored after = object ? std::make_shared<StoredObject>(object) : nullptr;
  const Stored before = std::exchange(entry->second, after);
  index_owners(key, before ? before->object() : Json(), object);
  if (!object) {
    table.by_text.erase(indexed);
    table.objects.erase(entry);
  }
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
  } else if (since < table.forgotten) {
    watch->push("ERROR", std::make_shared<StoredObject>(expired(std::to_string(since)).status()));
    watch->failed_ = true;
    return watch;
  } else {
    std::for_each(history_after(table, since), table.history.cend(), [&](const Revision& each) { watch->offer(each); });
  }
  table.watches.push_back(watch);
  return watch;
}

void Store::compact() {
  for (Table& table : tables_) table.forgotten = version_;
  trim(version_, 0);
}

void Store::trim(std::uint64_t version, std::size_t most) {
  for (Table& table : tables_) {
    History& history = table.history;
    for (; history.size() > most || (!history.empty() && history.front().version <= version); history.pop_front()) {
      table.forgotten = std::max(table.forgotten, history.front().version);
    }
    if (table.past.since < table.forgotten) table.past = {};
  }
}

}  // namespace reckon::sim
