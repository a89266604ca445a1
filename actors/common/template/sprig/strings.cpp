// Trimming, cutting, testing, building and splitting strings. Positions and widths count bytes, as in Sprig.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "actors/common/template/limits.hpp"
#include "actors/common/template/sprig/family.hpp"
#include "actors/common/template/unicode.hpp"

namespace reckon::tmpl::sprig {
namespace {

// string_view::find takes quadratic time on texts that are made for it.
std::size_t search(std::string_view text, std::string_view part) {
  if (part.empty()) return 0;
  const void* found = text.empty() ? nullptr : memmem(text.data(), text.size(), part.data(), part.size());
  return found == nullptr ? npos : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

template <class Unwanted>
Value trimmed(std::string_view text, const Unwanted& unwanted) {
  std::size_t start = npos;
  std::size_t end = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t position = text.size() - rest.size();
    if (unwanted(take_rune(rest).code)) continue;
    start = std::min(start, position);
    end = text.size() - rest.size();
  }
  return text_value(start == npos ? "" : text.substr(start, end - start));
}

Value trim_all(Arguments arguments) {
  std::set<char32_t> unwanted;
  for (std::string_view rest = arguments[0].string(); !rest.empty();) unwanted.insert(take_rune(rest).code);
  return trimmed(arguments[1].string(), [&](char32_t code) { return unwanted.contains(code); });
}

Value trim_prefix(Arguments arguments) {
  const std::string& text = arguments[1].string();
  return text.starts_with(arguments[0].string()) ? Value(text.substr(arguments[0].string().size())) : arguments[1];
}

Value trim_suffix(Arguments arguments) {
  const std::string& text = arguments[1].string();
  if (!text.ends_with(arguments[0].string())) return arguments[1];
  return Value(text.substr(0, text.size() - arguments[0].string().size()));
}

Value substring(Arguments arguments) {
  const std::string& text = arguments[2].string();
  const std::int64_t size = std::ssize(text);
  const std::int64_t start = std::max<std::int64_t>(arguments[0].integer(), 0);
  std::int64_t end = arguments[1].integer();
  if (arguments[0].integer() >= 0 && (end < 0 || end > size)) end = size;
  if (start > end || end > size) {
    throw Failure(fmt::format("a text of {} bytes has no part from {} to {}", size, start, arguments[1].integer()));
  }
  return Value(text.substr(start, end - start));
}

Value truncated(Arguments arguments) {
  const std::int64_t count = arguments[0].integer();
  const std::string& text = arguments[1].string();
  return Value(count >= 0 ? text.substr(0, count) : text.substr(std::max<std::int64_t>(std::ssize(text) + count, 0)));
}

// At most `width` bytes, which include the one at `offset`, with dots for each end that was cut.
Value abbreviated(const std::string& text, std::int64_t offset, std::int64_t width) {
  const std::int64_t size = std::ssize(text);
  if (width < (offset > 0 ? 7 : 4) || size <= width) return Value(text);
  const std::int64_t tail = size - (width - 3);
  if (std::min(offset, tail) <= 4) return Value(text.substr(0, width - 3) + "...");
  return Value(offset < tail ? "..." + text.substr(offset, width - 6) + "..." : "..." + text.substr(tail));
}

Value wrapped(std::string_view text, std::int64_t wanted_width, std::string_view line_end, bool cut_words) {
  const auto width = static_cast<std::size_t>(std::max<std::int64_t>(wanted_width, 1));
  std::string output;
  while (text.size() > width) {
    if (text[0] == ' ') {
      text.remove_prefix(1);
      continue;
    }
    std::size_t gap = text.rfind(' ', width);
    if (gap == npos && !cut_words) gap = text.find(' ');
    if (gap == npos && !cut_words) break;
    append(output, text.substr(0, gap == npos ? width : gap));
    append(output, line_end.empty() ? "\n" : line_end);
    text.remove_prefix(gap == npos ? width : gap + 1);
  }
  append(output, text);
  return Value(std::move(output));
}

std::string repeated(std::string_view text, std::int64_t count) {
  if (count < 0) throw Failure("the count is negative");
  if (text.empty()) return {};
  check_size(std::min(static_cast<std::size_t>(count), max_output_bytes + 1) * text.size());
  std::string output;
  output.reserve(text.size() * count);
  while (count-- > 0) output += text;
  return output;
}

std::string indented(Arguments arguments) {
  const std::string margin = repeated(" ", arguments[0].integer());
  return margin + replace(arguments[1].string(), "\n", "\n" + margin);
}

Value joined(const std::vector<std::string>& texts, std::string_view separator) {
  std::string output;
  for (const std::string& text : texts) {
    if (&text != texts.data()) append(output, separator);
    append(output, text);
  }
  return Value(std::move(output));
}

Value spaced(Arguments arguments, std::string (*dress)(const std::string&)) {
  std::vector<std::string> texts;
  for (const Value& argument : arguments) {
    if (!argument.is_nothing()) texts.push_back(dress(to_text(argument)));
  }
  return joined(texts, " ");
}

Value numbered(const std::vector<std::string_view>& parts) {
  Dict entries;
  for (const std::string_view part : parts) entries.emplace(fmt::format("_{}", entries.size()), text_value(part));
  return Value(std::move(entries), string_dict_type);
}

void add_cutting(Table& table) {
  const Type text = string_type;
  table.add("trim", {text}, [](Arguments a) { return trimmed(a[0].string(), is_space); });
  table.add("trimAll trimall", {text, text}, trim_all);
  table.add("trimPrefix", {text, text}, trim_prefix);
  table.add("trimSuffix", {text, text}, trim_suffix);
  table.add("substr", {int_type, int_type, text}, substring);
  table.add("trunc", {int_type, text}, truncated);
  table.add("abbrev", {int_type, text}, [](Arguments a) { return abbreviated(a[1].string(), 0, a[0].integer()); });
  table.add("abbrevboth", {int_type, int_type, text},
            [](Arguments a) { return abbreviated(a[2].string(), a[0].integer(), a[1].integer()); });
  table.add("splitList", {text, text}, [](Arguments a) { return text_list(split(a[1].string(), a[0].string())); });
  table.add("split", {text, text}, [](Arguments a) { return numbered(split(a[1].string(), a[0].string())); });
  table.add("splitn", {text, int_type, text},
            [](Arguments a) { return numbered(split(a[2].string(), a[0].string(), a[1].integer())); });
}

void add_building(Table& table) {
  const Type text = string_type;
  table.add("hello", {}, [](Arguments) { return Value("Hello!"); });
  table.add("repeat", {int_type, text}, [](Arguments a) { return Value(repeated(a[1].string(), a[0].integer())); });
  table.add("indent", {int_type, text}, [](Arguments a) { return Value(indented(a)); });
  table.add("nindent", {int_type, text}, [](Arguments a) { return Value("\n" + indented(a)); });
  table.add("replace", {text, text, text},
            [](Arguments a) { return Value(replace(a[2].string(), a[0].string(), a[1].string())); });
  table.add("wrap", {int_type, text}, [](Arguments a) { return wrapped(a[1].string(), a[0].integer(), "\n", false); });
  table.add("wrapWith", {int_type, text, text},
            [](Arguments a) { return wrapped(a[2].string(), a[0].integer(), a[1].string(), true); });
  table.add("plural", {text, text, int_type}, [](Arguments a) { return a[a[2].integer() == 1 ? 0 : 1]; });
  table.add("join", {text, any_type}, [](Arguments a) { return joined(to_texts(a[1]), a[0].string()); });
  table.add_variadic("cat", {any_type}, [](Arguments a) { return spaced(a, [](const std::string& s) { return s; }); });
  table.add_variadic("quote", {any_type},
                     [](Arguments a) { return spaced(a, [](const std::string& s) { return quote(s); }); });
  table.add_variadic("squote", {any_type},
                     [](Arguments a) { return spaced(a, [](const std::string& s) { return "'" + s + "'"; }); });
}

}  // namespace

// An empty separator stands between characters. Of `most` parts, the last has all that remains.
std::vector<std::string_view> split(std::string_view text, std::string_view separator, std::int64_t most) {
  std::vector<std::string_view> parts;
  if (most == 0) return parts;
  while (std::ssize(parts) + 1 != most && !text.empty()) {
    std::string_view rest = text;
    const std::size_t end = separator.empty() ? take_rune(rest).bytes.size() : search(text, separator);
    if (end == npos) break;
    check_items(parts.size());
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  if (!separator.empty() || !text.empty()) parts.push_back(text);
  return parts;
}

// An empty `old_part` stands before each character and at the end.
std::string replace(std::string_view text, std::string_view old_part, std::string_view new_part) {
  std::string output;
  for (std::size_t start = search(text, old_part); start != npos; start = search(text, old_part)) {
    append(output, text.substr(0, start));
    append(output, new_part);
    text.remove_prefix(start + old_part.size());
    if (text.empty()) break;
    if (old_part.empty()) append(output, take_rune(text).bytes);
  }
  append(output, text);
  return output;
}

void add_strings(Table& table) {
  const Type text = string_type;
  table.add("contains", {text, text}, [](Arguments a) { return Value(search(a[1].string(), a[0].string()) != npos); });
  table.add("hasPrefix", {text, text}, [](Arguments a) { return Value(a[1].string().starts_with(a[0].string())); });
  table.add("hasSuffix", {text, text}, [](Arguments a) { return Value(a[1].string().ends_with(a[0].string())); });
  add_cutting(table);
  add_building(table);
}

}  // namespace reckon::tmpl::sprig
