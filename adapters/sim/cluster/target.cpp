#include "adapters/sim/cluster/target.hpp"

#include <algorithm>
#include <charconv>

namespace reckon::sim {
namespace {

// Removes and returns what comes before the separator.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

std::string unescaped(std::string_view text) {
  std::string result(take(text, '%'));
  while (!text.empty()) {
    const std::string_view part = take(text, '%');
    unsigned char byte = 0;
    const bool escaped =
        part.size() >= 2 && std::from_chars(part.begin(), part.begin() + 2, byte, 16).ptr == part.begin() + 2;
    result.append(1, escaped ? static_cast<char>(byte) : '%').append(part.substr(escaped ? 2 : 0));
  }
  return result;
}

}  // namespace

std::optional<Target> Target::parse(std::string_view path) {
  std::string_view segments = take(path, '?');
  const auto next = [&] { return unescaped(take(segments, '/')); };
  const bool grouped = segments.starts_with("/apis/");
  if (!grouped && !segments.starts_with("/api/")) return std::nullopt;
  segments.remove_prefix(segments.find('/', 1) + 1);

  Target target{.api_version = next()};
  if (grouped) target.api_version += "/" + next();
  target.plural = next();
  target.name = next();
  if (target.plural == "namespaces" && !segments.empty() && segments != "status" && segments != "finalize") {
    target.ns = std::move(target.name);
    target.plural = next();
    target.name = next();
  }
  target.subresource = segments;
  while (!path.empty()) {
    std::string_view pair = take(path, '&');
    const std::string_view key = take(pair, '=');
    target.query.emplace(key, unescaped(pair));
  }
  return target;
}

std::string_view Target::parameter(std::string_view key) const {
  const auto found = query.find(key);
  return found == query.end() ? std::string_view() : found->second;
}

}  // namespace reckon::sim
