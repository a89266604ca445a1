#include "actors/common/names.hpp"

#include "events/json.hpp"

namespace reckon {

std::string derived_suffix(std::string_view owner_uid, std::int64_t attempt) {
  constexpr std::string_view alphabet = "bcdfghjklmnpqrstvwxz2456789";
  std::string suffix;
  for (std::uint64_t hash = Json::array({owner_uid, attempt}).hash(); suffix.size() < 5; hash /= alphabet.size()) {
    suffix += alphabet[hash % alphabet.size()];
  }
  return suffix;
}

std::string abridged(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  while (max_bytes > 0 && (static_cast<unsigned char>(text[max_bytes]) & 0xC0U) == 0x80U) --max_bytes;
  return std::string(text.substr(0, max_bytes)) + "...";
}

}  // namespace reckon
