// Taking a URL apart and putting it together, by the rules of Go's net/url.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "actors/common/template/signature.hpp"
#include "actors/common/template/sprig/family.hpp"
#include "actors/common/template/unicode.hpp"
#include "events/text.hpp"

namespace reckon::tmpl::sprig {
namespace {

// What each part may hold unescaped, beside letters, digits and "-_.~".
constexpr std::string_view user_marks = "$&+,;=";
constexpr std::string_view host_marks = "!$&'()*+,;=:[]<>\"";
constexpr std::string_view path_marks = "$&+,/:;=@";
constexpr std::string_view fragment_marks = "$&+,/:;=?@!()*";

std::string escaped(std::string_view text, std::string_view marks) {
  std::string output;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    const bool plain =
        code < 0x80 && (is_word_rune({code}) || byte == '-' || byte == '.' || byte == '~' || marks.find(byte) != npos);
    output += plain ? std::string(1, byte) : fmt::format("%{:02X}", code);
  }
  return output;
}

std::string unescaped(std::string_view text) {
  std::string output;
  for (std::size_t mark = text.find('%'); mark != npos; mark = text.find('%')) {
    const std::string_view digits = text.substr(mark + 1, 2);
    if (digits.size() < 2 || digits.find_first_not_of("0123456789abcdefABCDEF") != npos) {
      throw Failure("the escape " + excerpt(text.substr(mark, 3)) + " is malformed");
    }
    output.append(text.substr(0, mark)) += static_cast<char>(parse_integer(digits, 16).value_or(0));
    text.remove_prefix(mark + 3);
  }
  return output.append(text);
}

std::string canonical_user(const std::string& user) {
  static const RE2 allowed(R"([-\w.:~!$&'()*+,;=%@]*)");
  if (!RE2::FullMatch(user, allowed)) throw Failure("the user or password has a character that must be escaped");
  const std::vector<std::string_view> parts = split(user, ":", 2);
  const std::string name = escaped(unescaped(parts[0]), user_marks);
  return parts.size() == 1 ? name : name + ":" + escaped(unescaped(parts[1]), user_marks);
}

std::string host_name(const std::string& host) {
  static const RE2 form(
      R"((?:\[([[:xdigit:].]*:[[:xdigit:]:.]*(?:%25[^\]]+)?)\]|((?:[-\w.~!$&'()*+,;=<>"[:^ascii:]]|%25|%[89a-fA-F].)*))(?::\d*)?)");
  std::string address;
  std::string name;
  if (!RE2::FullMatch(host, form, &address, &name)) throw Failure("the host " + excerpt(host) + " is malformed");
  return unescaped(address + name);
}

Value parse(Arguments arguments) {
  // After RFC 3986, appendix B.
  static const RE2 form(
      R"((?:([a-zA-Z][-+.a-zA-Z0-9]*):)?(?://(?:([^/?#]*)@)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#((?s:.*)))?)");
  const std::string& url = arguments[0].string();
  spend(url.size());
  const std::string_view located = std::string_view(url).substr(0, url.find('#'));
  std::string scheme, user, host, path, query, fragment;
  if (std::any_of(located.begin(), located.end(),
                  [](char byte) { return static_cast<unsigned char>(byte) < 0x20 || byte == 0x7F; }) ||
      !RE2::FullMatch(url, form, &scheme, &user, &host, &path, &query, &fragment) ||
      (scheme.empty() && path.find(':') < path.find('/'))) {
    throw Failure("the URL " + excerpt(url) + " is malformed");
  }
  if (url.starts_with("///")) path.insert(0, "//");
  const bool opaque = !scheme.empty() && !path.starts_with('/');
  return Value(Dict{{"scheme", Value(text::lowered(scheme))},
                    {"userinfo", Value(canonical_user(user))},
                    {"hostname", Value(host_name(host))},
                    {"host", Value(unescaped(host))},
                    {"path", Value(opaque ? "" : unescaped(path))},
                    {"opaque", Value(opaque ? path : "")},
                    {"query", Value(query)},
                    {"fragment", Value(unescaped(fragment))}});
}

std::string part(const Dict& parts, std::string_view name) {
  const auto found = parts.find(name);
  if (found == parts.end()) return {};
  if (found->second.kind() != Kind::string)
    throw Failure(fmt::format("the {} must be a string, but is {}", name, describe(found->second)));
  return to_text(found->second);
}

std::string authority_and_path(const Dict& parts, bool has_scheme) {
  const std::string user = canonical_user(part(parts, "userinfo"));
  const std::string host = escaped(part(parts, "host"), host_marks);
  const std::string plain_path = part(parts, "path");
  const std::string path = plain_path == "*" ? plain_path : escaped(plain_path, path_marks);
  if (user.empty() && host.empty() && (!has_scheme || path.empty()))
    return path.find(':') < path.find('/') ? "./" + path : path;
  const bool needs_slash = !host.empty() && !path.empty() && path[0] != '/';
  return fmt::format("//{}{}{}{}{}", user, user.empty() ? "" : "@", host, needs_slash ? "/" : "", path);
}

Value join(Arguments arguments) {
  const Dict& parts = arguments[0].dict();
  std::string url = part(parts, "scheme");
  const std::string hierarchy = authority_and_path(parts, !url.empty());
  if (!url.empty()) url += ':';
  const std::string opaque = part(parts, "opaque");
  url += opaque.empty() ? hierarchy : opaque;
  if (const std::string query = part(parts, "query"); !query.empty()) url += "?" + query;
  if (const std::string fragment = part(parts, "fragment"); !fragment.empty())
    url += "#" + escaped(fragment, fragment_marks);
  return Value(std::move(url));
}

}  // namespace

void add_urls(Table& table) {
  table.add("urlParse", {string_type}, parse);
  table.add("urlJoin", {dict_type}, join);
}

}  // namespace reckon::tmpl::sprig
