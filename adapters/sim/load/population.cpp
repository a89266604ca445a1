#include "adapters/sim/load/population.hpp"

#include <algorithm>
#include <charconv>

#include "events/object.hpp"

namespace reckon::load {
namespace {

constexpr std::string_view name_prefix = "bench-";
constexpr std::uint8_t credit_for_edit = 32;

// Zero, which nobody has, for any other name.
std::uint64_t id_in(std::string_view name) {
  if (!name.starts_with(name_prefix)) return 0;
  std::uint64_t id = 0;
  const auto parsed = std::from_chars(name.begin() + name_prefix.size(), name.end(), id);
  return parsed.ptr == name.end() ? id : 0;
}

}  // namespace

std::vector<std::string> Population::kinds() const {
  std::vector<std::string> kinds(recipe_.traits.children.begin(), recipe_.traits.children.end());
  kinds.emplace_back(recipe_.traits.subject);
  return kinds;
}

Key Population::key_of(Id id, const Entry& entry) const {
  return {recipe_.traits.subject, recipe_.ground.namespace_name(entry.ns),
          std::string(name_prefix) + std::to_string(id)};
}

Population::Id Population::add(std::size_t ns, bool newcomer, Duration due) {
  const Id id = ++last_id_;
  Entry& entry = entries_[id] = {.ns = static_cast<std::uint32_t>(ns), .newcomer = newcomer};
  entry.subject.wish.editions.shared = shared_edition_;
  entry.subject.expect(Subject::Sign::any_write, due);
  std::vector<Errand> errands;
  for (Edit& edit : recipe_.for_subject(key_of(id, entry))) errands.push_back({std::move(edit)});
  send(id, std::move(errands));
  return id;
}

void Population::create(std::size_t place, Duration due) {
  places_.at(place) = add(place / subjects_per_namespace, false, due);
}

void Population::add_newcomer() { newcomers_.push_back(add(newcomers_.size() % namespaces(), true, driver_.now())); }

void Population::change(std::size_t place, bool paused, Duration due) {
  const Id id = places_.at(place);
  Entry& entry = entries_.at(id);
  Subject::Wish& wish = entry.subject.wish;
  wish.paused = paused;
  ++wish.editions.own;
  const bool only_stops = paused && !recipe_.traits.renders_while_paused;
  entry.subject.expect(only_stops ? Subject::Sign::scaled_down : Subject::Sign::own_edition, due);
  const Key key = key_of(id, entry);
  send(id, {{{Edit::Verb::patch, key, recipe_.change(key, wish.editions.own, paused)}}});
}

void Population::remove(std::size_t place) { remove_subject(std::exchange(places_.at(place), 0)); }

bool Population::remove_newcomers() {
  const std::vector<Id> leaving = std::exchange(newcomers_, {});
  for (const Id id : leaving) remove_subject(id);
  first_writes_ = {};
  return !leaving.empty();
}

void Population::remove_subject(Id id) {
  Entry& entry = entries_.at(id);
  entry.subject.wish.deleted = true;
  std::vector<Errand> errands;
  for (const Edit& made : recipe_.for_subject(key_of(id, entry)))
    errands.insert(errands.begin(), Errand{{Edit::Verb::remove, made.key}});
  send(id, std::move(errands));
}

void Population::change_all(Duration due) {
  ++shared_edition_;
  for (auto& [id, entry] : entries_) {
    Subject::Wish& wish = entry.subject.wish;
    wish.editions.shared = shared_edition_;
    if (wish.deleted || (wish.paused && !recipe_.traits.renders_while_paused)) continue;
    entry.subject.expect(Subject::Sign::shared_edition, due);
    entry.credit = credit_for_edit;
    review(id, entry);
  }
  driver_.send({{recipe_.change_for_all(shared_edition_)}});
}

std::vector<Population::Id> Population::ids_in(std::size_t ns) const {
  const auto at = [&](std::size_t index) {
    return places_.begin() + static_cast<std::ptrdiff_t>(std::min(index * subjects_per_namespace, size()));
  };
  return {at(ns), at(ns + 1)};
}

std::vector<Key> Population::subjects_in(std::size_t ns) const {
  std::vector<Key> keys;
  for (const Id id : ids_in(ns)) keys.push_back(key_of(id, entries_.at(id)));
  return keys;
}

Key Population::shared_claim(std::size_t ns) const {
  return {"PersistentVolumeClaim", recipe_.ground.namespace_name(ns), recipe_.traits.shared_claim};
}

Key Population::delete_shared_claim(std::size_t ns, Duration due) {
  for (const Id id : ids_in(ns)) {
    Entry& entry = entries_.at(id);
    entry.excused = true;
    entry.subject.expect(Subject::Sign::any_write, due);
  }
  driver_.send({{{Edit::Verb::remove, shared_claim(ns)}}});
  return shared_claim(ns);
}

// The pods that mount the claim would keep it for ever. One that the recipe does not make is the controller's to make.
void Population::restore_shared_claim(std::size_t ns) {
  const Json unprotected = Json().with("metadata", Members{{"finalizers", Json()}});
  std::vector<Errand> errands{{{Edit::Verb::patch, shared_claim(ns), unprotected}, 404}};
  for (Edit& edit : recipe_.for_namespace(recipe_.ground.namespace_name(ns))) {
    if (edit.key == shared_claim(ns)) errands.push_back({std::move(edit)});
  }
  driver_.send(std::move(errands));
  for (const Id id : ids_in(ns)) {
    Entry& entry = entries_.at(id);
    entry.excused = false;
    entry.credit = credit_for_edit;
    entry.subject.expect_nothing();
    review(id, entry);
  }
}

void Population::send(Id id, std::vector<Errand> errands) {
  Entry& entry = entries_.at(id);
  entry.credit = credit_for_edit;
  std::move(errands.begin(), errands.end(), std::back_inserter(entry.queued));
  if (!entry.sending) send_queued(id);
}

void Population::send_queued(Id id) {
  Entry& entry = entries_.at(id);
  entry.sending = !entry.queued.empty();
  if (entry.sending) driver_.send(std::exchange(entry.queued, {}), [this, id] { send_queued(id); });
  review(id, entry);
}

void Population::see(const Sighting& sighting) {
  const bool is_subject = sighting.key.kind() == recipe_.traits.subject;
  const Json owner = is_subject ? Json() : controller_of(sighting.object);
  if (!is_subject && owner["kind"].str() != recipe_.traits.subject) return;
  const auto found = entries_.find(id_in(is_subject ? sighting.key.name() : owner["name"].str()));
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  if (sighting.key.ns() != recipe_.ground.namespace_name(entry.ns)) return;

  const bool is_news = entry.subject.see(recipe_, sighting, [&](Duration due) {
    entry.newcomer ? first_writes_.add(driver_.now() - due) : driver_.answered(due);
  });
  if (!is_news) return;
  if (entry.credit > 0) {
    --entry.credit;
    driver_.progressed();
  }
  review(found->first, entry);
}

// May erase the entry.
void Population::review(Id id, Entry& entry) {
  const bool settled = !entry.sending && (entry.excused || entry.subject.flaw(recipe_).empty());
  if (settled == entry.settled) return;
  entry.settled = settled;
  const auto count = [&](std::uint64_t& unsettled) { settled ? --unsettled : ++unsettled; };
  count(unsettled_);
  if (entry.newcomer) count(unsettled_newcomers_);
  if (!settled) return;
  if (!entry.newcomer) converged_at_ = driver_.now();
  if (entry.subject.wish.deleted) {
    entries_.erase(id);
  } else if (entry.subject.wish.paused) {
    entry.subject.expect_nothing();  // Edits that a pause has overtaken need no write.
  }
}

std::vector<Verdict::Wrong> Population::wrong(std::size_t most) const {
  std::vector<Id> ids;
  for (const auto& [id, entry] : entries_) {
    if (!entry.settled) ids.push_back(id);
  }
  std::sort(ids.begin(), ids.end());
  ids.resize(std::min(ids.size(), most));
  std::vector<Verdict::Wrong> wrong;
  for (const Id id : ids) {
    const Entry& entry = entries_.at(id);
    wrong.push_back({key_of(id, entry).text(),
                     entry.sending ? "the cluster has not answered its edit" : entry.subject.describe_flaw(recipe_)});
  }
  return wrong;
}

}  // namespace reckon::load
