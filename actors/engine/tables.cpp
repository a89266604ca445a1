#include "actors/engine/tables.hpp"

namespace reckon {

Tables::Tables(std::vector<std::string> namespaces, Ledger& ledger, Shelf& shelf, Feed::Listener& listener)
    : namespaces_(std::move(namespaces)), ledger_(ledger), shelf_(shelf), listener_(listener) {}

std::vector<Feed*> Tables::add(const Source& source) {
  const auto [position, is_new] = by_source_.try_emplace(source.id);
  std::vector<Feed*>& feeds = position->second;
  if (!is_new) return feeds;
  const auto make = [&](const std::string& ns, const std::vector<std::string>& excluded) {
    feeds.push_back(&feeds_.emplace_back(source, ns, excluded, ledger_, shelf_, listener_));
  };
  if (source.scope == Source::Scope::elsewhere) {
    if (!namespaces_.empty()) make("", namespaces_);
  } else if (namespaces_.empty() || !source.resource.namespaced || source.scope == Source::Scope::everywhere) {
    make("", {});
  } else {
    for (const std::string& ns : namespaces_) make(ns, {});
  }
  return feeds;
}

bool Tables::restore(std::string_view name, const Json& value) {
  const std::size_t first_space = name.find(' ');
  const std::size_t second_space = name.find(' ', first_space + 1);
  if (second_space == std::string_view::npos) return false;
  const std::string_view prefix = name.substr(0, first_space + 1);
  const std::string_view rest = name.substr(second_space + 1);
  const Key key(rest);
  Feed* feed =
      feed_for(name.substr(prefix.size(), second_space - prefix.size()), prefix == cursor_prefix ? rest : key.ns());
  if (feed == nullptr) return false;
  if (prefix == cursor_prefix && name == feed->cursor_entry()) {
    feed->restore_cursor(value);
  } else if (prefix == object_prefix) {
    feed->restore_object(std::make_shared<const Record>(decode_record(value)));
  } else if (prefix == version_prefix) {
    feed->restore_version(key, value.str());  // The checkpoint is read in order, so its object came before.
  } else {
    return false;
  }
  return true;
}

Feed* Tables::feed_for(std::string_view source_id, std::string_view ns) {
  const auto found = by_source_.find(source_id);
  if (found == by_source_.end()) return nullptr;
  for (Feed* feed : found->second) {
    if (feed->covers(ns)) return feed;
  }
  return nullptr;
}

Fact Tables::find(const Source& source, std::string_view ns, std::string_view name) {
  const Feed* feed = feed_for(source.id, ns);
  return feed != nullptr ? feed->find({source.resource.kind, ns, name}) : nullptr;
}

std::size_t Tables::size() const {
  std::size_t total = 0;
  for (const Feed& feed : feeds_) total += feed.size();
  return total;
}

}  // namespace reckon
