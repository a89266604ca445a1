#include "actors/engine/feed.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "events/object.hpp"
#include "events/sensitivity.hpp"

namespace reckon {
namespace {

std::string entry_name(std::string_view prefix, const Source& source, std::string_view rest) {
  std::string name;
  name.reserve(prefix.size() + source.id.size() + 1 + rest.size());
  name.append(prefix).append(source.id).append(1, ' ').append(rest);
  return name;
}

std::vector<Seq> causes_of(Seq cause) { return cause == Seq::none ? std::vector<Seq>() : std::vector{cause}; }

bool is_at_most(std::string_view version, std::string_view limit) {
  return version == limit || is_older(version, limit);
}

}  // namespace

Feed::Feed(const Source& source, std::string ns, std::vector<std::string> excluded, Ledger& ledger, Shelf& shelf,
           Listener& listener)
    : source_(source),
      ns_(std::move(ns)),
      excluded_(std::move(excluded)),
      fingerprint_(source.fingerprint() + field_selector()),
      ledger_(ledger),
      shelf_(shelf),
      listener_(listener) {}

std::string Feed::field_selector() const {
  std::string selector;
  for (const std::string& ns : excluded_)
    selector += fmt::format("{}metadata.namespace!={}", selector.empty() ? "" : ",", ns);
  return selector;
}

bool Feed::covers(std::string_view ns) const {
  return ns_.empty() ? std::find(excluded_.begin(), excluded_.end(), ns) == excluded_.end() : ns == ns_;
}

Fact Feed::find(const Key& key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() || found->second.gone ? nullptr : shelf_.get(found->second.place);
}

std::optional<std::string> Feed::version_for(const Key& key, const std::string& seen) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return seen;
  const Entry& entry = found->second;
  const std::string known = shelf_.get(entry.place)->note["version"].string();
  if (known == seen) return entry.gone ? std::nullopt : std::optional(entry.version);
  return is_older(seen, known) ? std::nullopt : std::optional(seen);
}

Place Feed::answered(Sighting sighting, Seq cause) {
  if (!sighting.body) return {};
  // The watch has spoken of every version up to the cursor, a later deletion included.
  if (sighting.selected && !is_at_most(sighting.version, cursor_) && is_news(sighting)) {
    Entry& entry = store(std::move(sighting), cause);
    entry.answered = true;
    return shelf_.share(entry.place);
  }
  const Fact known = sighting.selected ? find(sighting.key) : nullptr;
  if (known && known->body == sighting.body) return shelf_.share(entries_.at(sighting.key).place);
  return shelf_.put(journal(RecordType::answer, std::move(sighting), cause));
}

void Feed::gone(const Key& key, std::string_view uid, Seq cause) {
  const auto found = entries_.find(key);
  if (found != entries_.end() && uid_of(found->second) == uid) drop(key, found->second, cause);
}

std::string Feed::uid_of(const Entry& entry) const { return std::string(object_uid(shelf_.get(entry.place)->body)); }

bool Feed::is_news(const Sighting& sighting) const {
  const auto found = entries_.find(sighting.key);
  if (found == entries_.end()) return true;
  const Entry& entry = found->second;
  return !is_at_most(sighting.version, entry.version) && !(entry.gone && uid_of(entry) == sighting.uid);
}

Feed::Entry& Feed::store(Sighting sighting, Seq cause) {
  const auto position = entries_.try_emplace(sighting.key).first;
  const Key& key = position->first;
  Entry& entry = position->second;
  const Fact before = entry.gone ? nullptr : shelf_.get(entry.place);
  const bool had_own_version = before && before->note["version"].str() != entry.version;
  const bool moved = std::exchange(entry.version, sighting.version) != sighting.version;
  entry.gone = false;
  if (before && before->body == sighting.body) {
    if (moved) ledger_.save(entry_name(version_prefix, source_, key.text()), entry.version);
    return entry;
  }
  const Fact after = journal(RecordType::observation, std::move(sighting), cause);
  const Place old_place = std::exchange(entry.place, shelf_.put(after));
  ledger_.save(entry_name(object_prefix, source_, key.text()), encode(*after));
  if (had_own_version) ledger_.save(entry_name(version_prefix, source_, key.text()), {});
  listener_.on_object(source_, before ? old_place : Place(), entry.place, after->seq);
  shelf_.remove(old_place);
  return entry;
}

void Feed::drop(const Key& key, Entry& entry, Seq cause) {
  if (std::exchange(entry.gone, true)) return;
  entry.answered = entry.answered || cause != Seq::none;
  const Fact deletion = ledger_.append(
      {.type = RecordType::deletion, .object = key, .topic = std::string(source_.id), .causes = causes_of(cause)});
  ledger_.save(entry_name(object_prefix, source_, key.text()), {});
  ledger_.save(entry_name(version_prefix, source_, key.text()), {});
  listener_.on_object(source_, entry.place, {}, deletion->seq);
}

void Feed::erase(const Key& key) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return;
  drop(key, found->second, Seq::none);
  shelf_.remove(found->second.place);
  entries_.erase(found);
}

Fact Feed::journal(RecordType type, Sighting sighting, Seq cause) {
  const Json note =
      marked_if(needs_mark(sighting.body), Json::object({{"version", sighting.version}, {"writer", sighting.writer}}));
  return ledger_.append({.type = type,
                         .object = std::move(sighting.key),
                         .topic = std::string(source_.id),
                         .causes = causes_of(cause),
                         .body = std::move(sighting.body),
                         .note = note});
}

std::string Feed::cursor_entry() const { return entry_name(cursor_prefix, source_, ns_); }

void Feed::restore_cursor(const Json& saved) {
  if (saved["fingerprint"].str() == fingerprint_) cursor_ = saved["version"].str();
}

void Feed::restore_object(const Fact& fact) {
  const Place place = shelf_.put(fact);
  entries_[fact->object] = {.version = fact->note["version"].string(), .place = place};
  listener_.on_object(source_, {}, place, Seq::none);
}

void Feed::restore_version(const Key& key, std::string_view version) {
  if (const auto found = entries_.find(key); found != entries_.end()) found->second.version = version;
}

void Feed::list_began() {
  bookmark({});
  for (auto& [key, entry] : entries_) entry.listed = entry.answered = false;
  set_complete(false);
}

void Feed::listed(Sighting sighting) {
  if (!sighting.body) return;
  // A list overrules even a higher version, since etcd may have been restored from a backup. Only what our own
  // requests have learnt meanwhile is fresher.
  const auto found = entries_.find(sighting.key);
  const bool outdated = found != entries_.end() && found->second.answered && !is_news(sighting);
  (outdated ? found->second : store(std::move(sighting), Seq::none)).listed = true;
}

void Feed::drop_unlisted(std::string_view version) {
  std::vector<Key> missing;
  for (const auto& [key, entry] : entries_) {
    if (!entry.listed && !(entry.answered && is_older(version, entry.version))) missing.push_back(key);
  }
  std::sort(missing.begin(), missing.end());
  for (const Key& key : missing) erase(key);
}

void Feed::list_ended(std::string_view version) {
  drop_unlisted(version);
  ledger_.append({.type = RecordType::listed,
                  .topic = std::string(source_.id),
                  .body = Json::object({{"objects", entries_.size()}, {"namespace", Json(ns_).unless_empty()}})});
  bookmark(version);
  set_served(true);
}

void Feed::caught_up() { set_served(true); }

void Feed::unserved() {
  if (!source_.optional && std::exchange(served_, false)) listener_.on_served(source_, false);
  if (!source_.optional || (complete_ && !served_)) return;
  list_began();
  drop_unlisted({});
  set_served(false);
}

// Either way, all that there is to know is now known.
void Feed::set_served(bool served) {
  if (std::exchange(served_, served) != served || source_.optional) listener_.on_served(source_, served);
  set_complete(true);
}

void Feed::changed(Sighting sighting) {
  if (!sighting.body) return deleted(std::move(sighting));
  // An event that comes again could bring back an object that has since gone, and left no entry to compare with.
  if (is_older(sighting.version, cursor_)) return;
  bookmark(sighting.version);
  if (is_news(sighting)) store(std::move(sighting), Seq::none);
}

void Feed::deleted(Sighting sighting) {
  if (!is_older(sighting.version, cursor_)) bookmark(sighting.version);
  const auto found = entries_.find(sighting.key);
  if (found != entries_.end() && !is_older(sighting.version, found->second.version)) erase(sighting.key);
}

void Feed::bookmark(std::string_view version) {
  if (cursor_ == version) return;
  cursor_ = version;
  ledger_.save(cursor_entry(),
               cursor_.empty() ? Json() : Json::object({{"fingerprint", fingerprint_}, {"version", cursor_}}));
}

void Feed::set_complete(bool complete) {
  if (std::exchange(complete_, complete) != complete) listener_.on_completeness();
}

}  // namespace reckon
