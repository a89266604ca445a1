#include "actors/common/template/sprig/json.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "actors/common/template/signature.hpp"
#include "actors/common/template/sprig/family.hpp"
#include "actors/common/template/unicode.hpp"

namespace reckon::tmpl::sprig {
namespace {

// Unlike a limit that was passed, this is a failure that `toJson` hides.
struct Unwritable : Failure {
  explicit Unwritable(const std::string& what) : Failure("JSON cannot hold " + what) {}
};

enum class Style : std::uint8_t { compact, pretty, raw };  // Only the last leaves <, > and & as they are.

class Writer {
 public:
  explicit Writer(Style style) : style_(style) {}

  Value run(const Value& value) && {
    write(value, 0);
    return Value(std::move(output_));
  }

 private:
  void write(const Value& given, int depth) {
    check_depth(depth);
    spend(1);
    const Value value = json_form(given);
    if (value.is_nil()) return append(output_, "null");
    if (value.kind() == Kind::string) return write_text(value.string());
    if (value.kind() == Kind::dict) return write_object(value.dict(), depth);
    if (value.kind() == Kind::record) return write_object(value.fields(), depth);
    if (value.kind() != Kind::list) return append(output_, json_scalar(value));
    append(output_, "[");
    for (const Value& item : value.list()) {
      start_part(depth + 1);
      write(item, depth + 1);
    }
    close('[', "]", depth);
  }

  template <class Entries>
  void write_object(const Entries& entries, int depth) {
    append(output_, "{");
    for (const auto& [key, member] : entries) {
      start_part(depth + 1);
      write_text(key);
      append(output_, style_ == Style::pretty ? ": " : ":");
      write(member, depth + 1);
    }
    close('{', "}", depth);
  }

  void start_part(int depth) {
    if (output_.back() != '[' && output_.back() != '{') append(output_, ",");
    break_line(depth);
  }

  void close(char opener, std::string_view closer, int depth) {
    if (output_.back() != opener) break_line(depth);
    append(output_, closer);
  }

  void break_line(std::size_t depth) {
    if (style_ != Style::pretty) return;
    spend_bytes(depth);
    append(output_, "\n" + std::string(2 * depth, ' '));
  }

  void write_text(std::string_view text) {
    constexpr std::string_view special = "\"\\\b\f\n\r\t";
    constexpr std::string_view letters = "\"\\bfnrt";
    spend_bytes(text.size());
    append(output_, "\"");
    while (!text.empty()) {
      const Rune rune = take_rune(text);
      const bool markup = style_ != Style::raw && (rune.code == '<' || rune.code == '>' || rune.code == '&');
      if (const std::size_t index = special.find(rune.bytes[0]); index != npos) {
        append(output_, std::string{'\\', letters[index]});
      } else if (markup || rune.broken() || rune.code < ' ' || rune.code == 0x2028 || rune.code == 0x2029) {
        append(output_, fmt::format("\\u{:04x}", static_cast<std::uint32_t>(rune.code)));
      } else {
        append(output_, rune.bytes);
      }
    }
    append(output_, "\"");
  }

  const Style style_;
  std::string output_;
};

Value write_or_nothing(const Value& value, Style style) {
  try {
    return Writer(style).run(value);
  } catch (const Unwritable&) {
    spend(32);  // For the exception.
    return Value("");
  }
}

Value read(const std::string& text, bool must) {
  spend(16 + text.size() / 4);  // Parsing has a high fixed cost, the more so if it throws.
  try {
    return Value::from_json(parse_json(text), float_type);
  } catch (const JsonError& error) {
    if (must) throw Failure(std::string("the text is not JSON: ") + error.what());
    return {};
  }
}

}  // namespace

void add_json(Table& table) {
  table.add("toJson", {any_type}, [](Arguments a) { return write_or_nothing(a[0], Style::compact); });
  table.add("toPrettyJson", {any_type}, [](Arguments a) { return write_or_nothing(a[0], Style::pretty); });
  table.add("mustToJson", {any_type}, [](Arguments a) { return Writer(Style::compact).run(a[0]); });
  table.add("mustToPrettyJson", {any_type}, [](Arguments a) { return Writer(Style::pretty).run(a[0]); });
  table.add("toRawJson mustToRawJson", {any_type}, [](Arguments a) { return Writer(Style::raw).run(a[0]); });
  table.add("fromJson", {string_type}, [](Arguments a) { return read(a[0].string(), false); });
  table.add("mustFromJson", {string_type}, [](Arguments a) { return read(a[0].string(), true); });
}

}  // namespace reckon::tmpl::sprig

namespace reckon::tmpl {

Value json_form(const Value& value) {
  const Function* own_form = value.method(json_method);
  return own_form != nullptr ? own_form->body({}) : value;
}

std::string json_scalar(const Value& value) {
  if (value.kind() == Kind::boolean || value.kind() == Kind::integer) return sprint({&value, 1});
  if (value.kind() != Kind::real) throw sprig::Unwritable(describe(value));
  if (!std::isfinite(value.real())) throw sprig::Unwritable("a number that is not finite");
  const double size = std::abs(value.real());
  std::array<char, 32> buffer{};
  std::string text(buffer.data(),
                   std::to_chars(buffer.begin(), buffer.end(), value.real(), std::chars_format::scientific).ptr);
  if (size >= 1e21 || (size < 1e-6 && size != 0)) return sprig::replace(text, "e-0", "e-");
  if (size < 0x1p53)
    return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value.real(), std::chars_format::fixed).ptr};
  // Go pads the shortest digits with zeros, where to_chars would give the exact ones.
  const auto places = static_cast<std::size_t>(sprig::parse_integer(text.substr(text.find('e') + 1), 10).value_or(0));
  text.resize(text.find('e'));
  std::erase(text, '.');
  text.resize(places + (value.real() < 0 ? 2 : 1), '0');
  return text;
}

}  // namespace reckon::tmpl
