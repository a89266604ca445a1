#include "replay/changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <set>

#include "actors/common/names.hpp"
#include "events/intake.hpp"

namespace reckon {
namespace {

bool is_word(std::string_view key) {
  return !key.empty() && std::all_of(key.begin(), key.end(), [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  });
}

std::string member_path(const std::string& parent, std::string_view key) {
  if (!is_word(key)) return fmt::format("{}[{}]", parent, Json(key).dump());
  return parent.empty() ? std::string(key) : fmt::format("{}.{}", parent, key);
}

// The member that tells every item of both lists from its neighbours, if there is one.
std::optional<std::string_view> naming_key(const Json& before, const Json& after) {
  for (const std::string_view key : {"name", "id", "type", "mountPath", "key"}) {
    const auto names_all = [&](const Json& list) {
      std::set<std::string_view> names;
      for (const Json& item : list.items()) {
        if (!item[key].is_string() || !names.insert(item[key].str()).second) return false;
      }
      return true;
    };
    if (names_all(before) && names_all(after)) return key;
  }
  return std::nullopt;
}

// Walks two values side by side. A part that only one has is one change, unless `to_leaves`.
class Comparison {
 public:
  explicit Comparison(bool to_leaves) : to_leaves_(to_leaves) {}

  void compare(const std::string& path, const Json& before, const Json& after) {
    if (before == after) return;
    const Json either = before.or_else(after);
    const bool is_container = either.is_object() || either.is_array();
    if (is_container && before.empty() && after.empty()) return;
    const bool alike = before.type() == after.type() || (to_leaves_ && (!before || !after));
    if (!alike || !is_container) return changes.push_back({path, before, after});
    either.is_object() ? compare_members(path, before, after) : compare_items(path, before, after);
  }

  void compare_members(const std::string& path, const Json& before, const Json& after) {
    std::map<std::string_view, std::pair<Json, Json>> pairs;
    for (const auto& [key, value] : before.members()) pairs[key].first = value;
    for (const auto& [key, value] : after.members()) pairs[key].second = value;
    for (const auto& [key, pair] : pairs) {
      // These come and go with their first and last entry, which is what was changed.
      const bool is_map = key == "labels" || key == "annotations" || (path.empty() && key == "status");
      const bool opens = is_map && pair.first.or_else(pair.second).is_object() && (!pair.first || !pair.second);
      opens ? compare_members(member_path(path, key), pair.first, pair.second)
            : compare(member_path(path, key), pair.first, pair.second);
    }
  }

  Changes changes;

 private:
  void compare_items(const std::string& path, const Json& before, const Json& after) {
    if (const auto key = naming_key(before, after)) return compare_named(path, before, after, *key);
    const Items old_items = before.to_items();
    const Items new_items = after.to_items();
    const bool has_objects = before.at(0).or_else(after.at(0)).is_object();
    if (!has_objects || (old_items.size() != new_items.size() && !to_leaves_))
      return changes.push_back({path, before, after});
    for (std::size_t index = 0; index < std::max(old_items.size(), new_items.size()); ++index) {
      compare(fmt::format("{}[{}]", path, index), index < old_items.size() ? old_items[index] : Json(),
              index < new_items.size() ? new_items[index] : Json());
    }
  }

  void compare_named(const std::string& path, const Json& before, const Json& after, std::string_view key) {
    const std::size_t known = changes.size();
    std::map<std::string_view, Json> unmatched;
    Items old_names;
    Items new_names;
    for (const Json& item : before.items()) unmatched[old_names.emplace_back(item[key]).str()] = item;
    for (const Json& item : after.items()) {
      const std::string_view name = new_names.emplace_back(item[key]).str();
      const auto match = unmatched.extract(name);
      compare(fmt::format("{}[{}]", path, name), match ? match.mapped() : Json(), item);
    }
    for (const auto& [name, item] : unmatched) compare(fmt::format("{}[{}]", path, name), item, {});
    if (changes.size() == known && old_names != new_names) changes.push_back({path, old_names, new_names});
  }

  bool to_leaves_;
};

Json without_bookkeeping(const Json& object) {
  const Json metadata = object["metadata"];
  if (!metadata) return object;
  const Json annotations = metadata["annotations"].with(stamp_annotation, {}).unless_empty();
  return object.with("metadata",
                     metadata.with("generation", {}).with("managedFields", {}).with("annotations", annotations));
}

// A path as ".a.b.c.", so that a run of its parts is a substring. Indexes are dropped, and names of items if asked.
std::string dotted(std::string_view path, bool with_names) {
  std::string text = ".";
  const auto add = [&](std::string_view part) {
    for (const char letter : part) {
      if (letter != '\\' && (letter != '.' || text.back() != '.')) text += letter;
    }
    if (text.back() != '.') text += '.';
  };
  while (!path.empty()) {
    const std::size_t open = std::min(path.find('['), path.size());
    const std::size_t close = std::min(path.find(']', open), path.size());
    add(path.substr(0, open));
    const std::string_view inside = open < close ? path.substr(open + 1, close - open - 1) : "";
    if (inside.size() >= 2 && (inside.front() == '"' || inside.front() == '\'')) {
      add(inside.substr(1, inside.size() - 2));
    } else if (with_names && inside.find_first_not_of("0123456789*") != std::string_view::npos) {
      add(inside);
    }
    path.remove_prefix(std::min(close + 1, path.size()));
  }
  return text;
}

}  // namespace

Changes changes_between(const Json& before, const Json& after) {
  Comparison comparison(false);
  const bool are_objects = (!before || before.is_object()) && (!after || after.is_object());
  are_objects ? comparison.compare_members("", before, after) : comparison.compare("", before, after);
  return std::move(comparison.changes);
}

Changes object_changes(const Json& before, const Json& after) {
  return changes_between(without_bookkeeping(before), without_bookkeeping(after));
}

Changes changes_to(std::string_view field, const Changes& changes) {
  if (field.starts_with('{') && field.ends_with('}')) field = field.substr(1, field.size() - 2);
  const std::string wanted = dotted(field, true);
  if (wanted == ".") return {};
  const auto matches = [&](const FieldChange& change) {
    return dotted(change.path, true).find(wanted) != std::string::npos ||
           dotted(change.path, false).find(wanted) != std::string::npos;
  };
  Changes found;
  for (const FieldChange& change : changes) {
    Comparison inside(true);
    matches(change) ? inside.changes.push_back(change) : inside.compare(change.path, change.before, change.after);
    std::copy_if(inside.changes.begin(), inside.changes.end(), std::back_inserter(found), matches);
  }
  return found;
}

bool is_status(const FieldChange& change) {
  return change.path == "status" || change.path.starts_with("status.") || change.path.starts_with("status[");
}

std::string describe_value(const Json& value, std::size_t longest) {
  return value ? abridged(value.dump(), longest) : "(none)";
}

std::string describe(const FieldChange& change, std::size_t longest_value) {
  return fmt::format("{}{}{} -> {}", change.path, change.path.empty() ? "" : ": ",
                     describe_value(change.before, longest_value), describe_value(change.after, longest_value));
}

Json to_json(const Changes& changes) {
  Items items;
  items.reserve(changes.size());
  for (const FieldChange& change : changes)
    items.emplace_back(Members{{"path", change.path}, {"before", change.before}, {"after", change.after}});
  return items;
}

}  // namespace reckon
