#include "adapters/kube/salvage.hpp"

#include <algorithm>
#include <charconv>

namespace reckon {
namespace {

// The string, number or single character that `text` starts with.
std::string_view first_token(std::string_view text) {
  if (text[0] != '"') return text.substr(0, std::max<std::size_t>(1, text.find_first_not_of("0123456789+-.eE")));
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return text.substr(0, end + 1);
}

bool is_oversized_integer(std::string_view token) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), value);
  return error == std::errc::result_out_of_range && end == token.data() + token.size();
}

}  // namespace

std::string salvage_json(std::string_view text) {
  std::string tamed;
  std::int64_t depth = 0;
  while (!text.empty()) {
    const std::string_view token = first_token(text);
    text.remove_prefix(token.size());
    if ((token == "{" || token == "[") && ++depth == salvaged_depth + 1) tamed += "null";
    if (depth <= salvaged_depth) (tamed += token) += is_oversized_integer(token) ? ".0" : "";
    if (token == "}" || token == "]") --depth;
  }
  return tamed;
}

}  // namespace reckon
