#include "actors/devworkspace_routing/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <vector>

namespace reckon::devworkspace::routing {
namespace {

// The punctuation that each part keeps as it is.
constexpr std::string_view in_path = "-._~$&+,/:;=@";
constexpr std::string_view in_query = "-._~$&+,/:;=@?!()*'[]{}|^";
constexpr std::string_view in_fragment = "-._~$&+,/:;=@?!()*";

// Escapes that are already there stay.
std::string escaped(std::string_view text, std::string_view kept) {
  const auto is_hex = [&](std::size_t at) {
    return at < text.size() && std::isxdigit(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const bool stays = std::isalnum(byte) != 0 || kept.find(text[at]) != std::string_view::npos ||
                       (byte == '%' && is_hex(at + 1) && is_hex(at + 2));
    result += stays ? std::string(1, text[at]) : fmt::format("%{:02X}", byte);
  }
  return result;
}

// Removes the first `mark` and all after it from `text`, and returns that, escaped.
std::string cut_tail(std::string_view& text, char mark, std::string_view kept) {
  const std::size_t at = std::min(text.find(mark), text.size());
  const std::string_view tail = text.substr(at);
  text = text.substr(0, at);
  return tail.size() > 1 ? mark + escaped(tail.substr(1), kept) : "";
}

std::string_view without_origin(std::string_view path) {
  const std::size_t slashes = path.find('/');
  if (slashes == std::string_view::npos || path.substr(slashes, 2) != "//") return path;
  if (slashes != 0 && path[slashes - 1] != ':') return path;
  return path.substr(std::min(path.find('/', slashes + 2), path.size()));
}

// With no leading slash, and no empty or dot segments.
std::string normalised(std::string_view path) {
  std::vector<std::string_view> segments;
  bool is_directory = false;
  for (std::size_t start = 0; start <= path.size();) {
    const std::string_view segment = path.substr(start, path.find('/', start) - start);
    start += segment.size() + 1;
    is_directory = segment.empty() || segment == "." || segment == "..";
    if (!is_directory) segments.push_back(segment);
    if (segment == ".." && !segments.empty()) segments.pop_back();
  }
  std::string joined;
  for (const std::string_view segment : segments) (joined += segment) += '/';
  if (!is_directory) joined.pop_back();
  return joined;
}

}  // namespace

std::string endpoint_url(std::string_view scheme, std::string_view host, std::string_view base,
                         std::string_view reference) {
  if (base.empty() && !reference.empty()) base = "/";
  const std::string fragment = cut_tail(reference, '#', in_fragment);
  const std::string query = cut_tail(reference, '?', in_query);
  const std::string path = escaped(normalised(without_origin(reference)), in_path);
  return fmt::format("{}://{}{}{}{}{}", scheme, host, base, path, query, fragment);
}

}  // namespace reckon::devworkspace::routing
