#include "events/strategic_merge.hpp"

#include <fmt/core.h>

#include <set>

namespace reckon {
namespace {

constexpr std::string_view patch_directive = "$patch";
constexpr std::string_view retain_directive = "$retainKeys";
constexpr std::string_view order_prefix = "$setElementOrder/";
constexpr std::string_view removal_prefix = "$deleteFromPrimitiveList/";

bool is_directive(std::string_view name) {
  return name == patch_directive || name == retain_directive || name.starts_with(order_prefix) ||
         name.starts_with(removal_prefix);
}

// What a patch's value amounts to where there is nothing to merge it with; null if that is nothing.
Json plain(const Json& patch) {
  if (patch.is_array()) {
    Items items;
    for (const Json& item : patch.items()) {
      if (!item[patch_directive]) items.push_back(plain(item));
    }
    return items;
  }
  if (!patch.is_object()) return patch;
  if (patch[patch_directive]) return {};
  Members members;
  for (const auto& [name, value] : patch.members()) {
    if (is_directive(name)) continue;
    if (const Json kept = plain(value)) members.emplace(name, kept);
  }
  return members;
}

// A place in the document, which knows how the value there merges.
class Place {
 public:
  Place(const MergeKeys& keys, std::string path) : keys_(keys), path_(std::move(path)) {
    if (const auto found = keys.find(path_); found != keys.end()) key_ = &found->second;
  }

  Json merge(const Json& original, const Json& patch) const {
    if (original.is_object() && patch.is_object()) return merge_object(original, patch);
    if (original.is_array() && patch.is_array() && key_ != nullptr) return merge_list(original.to_items(), patch);
    return plain(patch);
  }

 private:
  using Positions = std::map<std::string, std::size_t>;

  Place member(std::string_view name) const {
    return {keys_, path_.empty() ? std::string(name) : fmt::format("{}.{}", path_, name)};
  }

  [[noreturn]] void refuse(std::string_view problem) const {
    throw PatchError(path_.empty() ? std::string(problem) : fmt::format("{}: {}", path_, problem));
  }

  [[noreturn]] void refuse_directive(const Json& directive) const {
    refuse(fmt::format("$patch must be replace or delete, not {}", directive.dump()));
  }

  Json list_of(std::string_view directive, const Json& value) const {
    if (!value.is_array()) refuse(fmt::format("{} must be a list", directive));
    return value;
  }

  Json merge_object(const Json& original, const Json& patch) const {
    if (const Json directive = patch[patch_directive]) {
      if (directive.str() == "replace") return plain(patch.with(patch_directive, {}));
      if (directive.str() == "delete") return Json::object();
      refuse_directive(directive);
    }
    Members result = original.to_members();
    if (const Json retained = patch[retain_directive]) retain(result, list_of(retain_directive, retained), patch);
    for (const auto& [name, change] : patch.members()) {
      if (is_directive(name)) continue;
      Json& value = result[std::string(name)];
      value = member(name).merge(value, change);
      if (!value) result.erase(std::string(name));
    }
    for (const auto& [name, change] : patch.members()) {
      const bool orders = name.starts_with(order_prefix);
      if (!orders && !name.starts_with(removal_prefix)) continue;
      const Items listed = list_of(name, change).to_items();
      const std::string_view list = name.substr(name.find('/') + 1);
      const auto found = result.find(list);
      if (found == result.end() || !found->second.is_array()) continue;
      const Items items = found->second.to_items();
      found->second = orders ? member(list).arranged(items, listed, original[list].to_items())
                             : member(list).without(items, listed);
    }
    return result;
  }

  void retain(Members& members, const Json& retained, const Json& patch) const {
    std::set<std::string, std::less<>> names;
    for (const Json& name : retained.items()) names.insert(name.string());
    for (const auto& [name, change] : patch.members()) {
      if (change && !is_directive(name) && !names.contains(name)) {
        refuse(fmt::format("$retainKeys leaves out {}, which the patch sets", Json(name).dump()));
      }
    }
    std::erase_if(members, [&](const auto& member) { return !names.contains(member.first); });
  }

  Items merge_list(const Items& original, const Json& patch) const {
    Items changes;
    Items deleted;
    bool replaces = false;
    for (const Json& item : patch.items()) {
      const Json directive = item[patch_directive];
      if (!directive) {
        changes.push_back(item);
      } else if (directive.str() == "delete") {
        deleted.push_back(item);
      } else if (directive.str() == "replace") {
        replaces = true;
      } else {
        refuse_directive(directive);
      }
    }
    if (replaces) return plain(changes).to_items();

    const Items kept = without(original, deleted);
    Items merged = kept;
    Positions positions = positions_in(merged);
    for (const Json& change : changes) {
      const auto [found, is_new] = positions.emplace(identity(change), merged.size());
      if (is_new) {
        merged.push_back(plain(change));
      } else if (change.is_object()) {
        merged[found->second] = merge_object(merged[found->second], change);
      }
    }
    return arranged(merged, changes, kept);
  }

  std::string identity(const Json& item) const {
    if (key_ == nullptr || key_->empty()) return std::string(item.bytes());
    const Json value = item[*key_];
    if (!value) refuse(fmt::format("every item needs the merge key {}", *key_));
    return std::string(value.bytes());
  }

  Positions positions_in(const Items& items) const {
    Positions positions;
    for (std::size_t index = 0; index < items.size(); ++index) positions.emplace(identity(items[index]), index);
    return positions;
  }

  Items without(Items items, const Items& unwanted) const {
    const Positions positions = positions_in(unwanted);
    std::erase_if(items, [&](const Json& item) { return positions.contains(identity(item)); });
    return items;
  }

  // Puts the items that `order` names in that order. Another item goes ahead of a named one only if it was ahead of
  // it in `original`.
  Items arranged(const Items& items, const Items& order, const Items& original) const {
    const Positions wanted = positions_in(order);
    const Positions before = positions_in(original);
    std::multimap<std::size_t, Json> named;
    Items others;
    for (const Json& item : items) {
      if (const auto found = wanted.find(identity(item)); found != wanted.end()) {
        named.emplace(found->second, item);
      } else {
        others.push_back(item);
      }
    }
    const auto was_ahead = [&](const Json& left, const Json& right) {
      const auto first = before.find(identity(left));
      const auto second = before.find(identity(right));
      return first != before.end() && second != before.end() && first->second < second->second;
    };
    Items result;
    auto other = others.begin();
    for (const auto& entry : named) {
      while (other != others.end() && was_ahead(*other, entry.second)) result.push_back(*other++);
      result.push_back(entry.second);
    }
    result.insert(result.end(), other, others.end());
    return result;
  }

  const MergeKeys& keys_;
  std::string path_;
  const std::string* key_ = nullptr;  // Null unless a list here merges.
};

}  // namespace

Json apply_strategic_merge(const Json& original, const Json& patch, const MergeKeys& keys) {
  if (!patch.is_object()) throw PatchError("a patch must be an object");
  return Place(keys, "").merge(original.is_object() ? original : Json::object(), patch);
}

}  // namespace reckon
