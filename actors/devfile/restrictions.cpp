#include "actors/devfile/restrictions.hpp"

#include <algorithm>

namespace reckon::devworkspace {
namespace {

bool sets(const Json& value, std::string_view path, std::string_view forbidden) {
  if (value.is_array()) {
    const Items items = value.to_items();
    return std::any_of(items.begin(), items.end(), [&](const Json& item) { return sets(item, path, forbidden); });
  }
  if (path.empty()) {
    if (forbidden.empty()) return value.is_object() || !value.empty();
    return value.is_string() ? value.str() == forbidden : value && value.dump() == forbidden;
  }
  // The name of a resource or a label may have dots of its own.
  if (const Json member = value[path]) return sets(member, {}, forbidden);
  const std::size_t dot = path.find('.');
  return dot != std::string_view::npos && sets(value[path.substr(0, dot)], path.substr(dot + 1), forbidden);
}

// The server takes a pod's `serviceAccount` for its `serviceAccountName`, so a restriction of that covers both.
bool names_account_alias(std::string_view path) {
  return path == "serviceAccountName" || path == "deprecatedServiceAccount";
}

}  // namespace

std::string broken_restriction(const Json& fields, const Json& restrictions) {
  for (const Json& restriction : restrictions.items()) {
    const std::string_view text = restriction.str();
    const std::string_view path = text.substr(0, text.find('='));
    const std::string_view forbidden = text.substr(std::min(path.size() + 1, text.size()));
    if (path.empty()) continue;
    if (sets(fields, path, forbidden) || (names_account_alias(path) && sets(fields, "serviceAccount", forbidden))) {
      return std::string(text);
    }
  }
  return {};
}

}  // namespace reckon::devworkspace
