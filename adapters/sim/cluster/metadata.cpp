#include "adapters/sim/cluster/metadata.hpp"

#include <fmt/core.h>

namespace reckon::sim {

bool has_finalizer(const Json& object, std::string_view finalizer) {
  for (const Json& each : object.get("metadata.finalizers").items()) {
    if (each.str() == finalizer) return true;
  }
  return false;
}

Json with_finalizer(const Json& object, std::string_view finalizer, bool present) {
  if (has_finalizer(object, finalizer) == present) return object;
  Items finalizers = object.get("metadata.finalizers").to_items();
  std::erase(finalizers, Json(finalizer));
  if (present) finalizers.emplace_back(finalizer);
  return object.with_path("metadata.finalizers", Json(finalizers).unless_empty());
}

std::string made_up_uid(const Json& from) {
  const std::uint64_t high = from.hash();
  const std::uint64_t low = Json(high).hash();
  return fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:012x}", high >> 32U, (high >> 16U) & 0xFFFFU, high & 0xFFFU,
                     low & 0xFFFU, low >> 16U);
}

std::string made_up_suffix(const Json& from, std::size_t length) {
  constexpr std::string_view alphabet = "bcdfghjklmnpqrstvwxz2456789";
  std::string suffix;
  for (std::uint64_t rest = from.hash(); suffix.size() < length; rest /= alphabet.size()) {
    suffix += alphabet[rest % alphabet.size()];
  }
  return suffix;
}

std::string made_up_address(const Json& from) {
  const std::uint64_t hash = from.hash();
  return fmt::format("10.{}.{}.{}", hash & 0xFFU, (hash >> 8U) & 0xFFU, 1 + (hash >> 16U) % 254);
}

}  // namespace reckon::sim
