#include "events/merge_patch.hpp"

namespace reckon {

Json apply_merge_patch(const Json& target, const Json& patch) {
  if (!patch.is_object()) return patch;
  Members result = target.to_members();
  for (const auto& [key, change] : patch.members()) {
    if (change) {
      result[std::string(key)] = apply_merge_patch(target[key], change);
    } else {
      result.erase(std::string(key));
    }
  }
  return result;
}

Json merge_patch_between(const Json& from, const Json& to) {
  Members patch;
  for (const auto& [key, old] : from.members()) {
    if (old && !to[key]) patch.emplace(key, Json());
  }
  for (const auto& [key, wanted] : to.members()) {
    const Json old = from[key];
    if (old == wanted) continue;
    patch.emplace(key, old.is_object() && wanted.is_object() ? merge_patch_between(old, wanted) : wanted);
  }
  return patch;
}

}  // namespace reckon
