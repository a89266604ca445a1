#include "actors/common/template/print.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "actors/common/template/error.hpp"
#include "actors/common/template/limits.hpp"
#include "actors/common/template/rendering.hpp"
#include "actors/common/template/unicode.hpp"
#include "actors/common/template/verb.hpp"

namespace reckon::tmpl {
namespace {

// Applies one verb to a value, and so to each of its parts.
class Printer {
 public:
  Printer(std::string& output, const Verb& verb) : output_(output), verb_(verb) {}

  void print(const Value& value) {
    if (verb_.letter == 'T')
      return write(value.is_nothing() ? pad("<nil>", verb_) : format_text(value.type().name, verb_));
    // An address would make the output differ between runs, so %p suits nothing.
    if (verb_.letter == 'p' || verb_.letter == 'w' || (value.absent() && verb_.letter != 'v')) return mismatch(value);
    if (value.absent()) return write(pad("<nil>", verb_));
    if (value.kind() == Kind::record && value.type().is_pointer() && value.method("String") == nullptr) write("&");
    part(value, 0);
  }

  void print_pointee(const Value& value) { part(value, 0); }

 private:
  void part(const Value& value, int depth) {
    check_depth(depth);
    if (value.absent()) return write(verb_.go_syntax ? "interface {}(nil)" : "<nil>");
    if (const Function* own_text = value.method("String")) return part(own_text->body({}), depth + 1);
    if (value.kind() == Kind::function) return write(value.type().name);
    if (value.kind() == Kind::list || value.kind() == Kind::dict || value.kind() == Kind::record) {
      return container(value, depth + 1);
    }
    const std::optional<std::string> text = format_scalar(value, verb_);
    if (!text) return mismatch(value);
    write(*text);
  }

  void container(const Value& value, int depth) {
    const bool braces = verb_.go_syntax || value.kind() == Kind::record;
    write(verb_.go_syntax ? value.type().name : value.kind() == Kind::dict ? "map" : "");
    write(braces ? "{" : "[");
    std::string_view separator;
    const auto separate = [&] { write(std::exchange(separator, verb_.go_syntax ? ", " : " ")); };
    if (value.kind() == Kind::list) {
      for (const Value& item : value.list()) {
        separate();
        part(item, depth);
      }
    } else if (value.kind() == Kind::dict) {
      for (const auto& [key, item] : value.dict()) {
        separate();
        part(Value(key), depth);
        write(":");
        part(item, depth);
      }
    } else {
      for (const auto& [name, item] : value.fields()) {
        if (item.kind() == Kind::function) continue;  // A method.
        separate();
        if (verb_.field_names || verb_.go_syntax) write(name + ":");
        part(item, depth);
      }
    }
    write(braces ? "}" : "]");
  }

  // "%!d(string=text)"
  void mismatch(const Value& value) {
    write("%!" + encode_rune(verb_.letter) + "(");
    if (value.absent()) return write("<nil>)");
    write(value.type().name);
    write("=");
    Verb plain = verb_;
    plain.letter = 'v';
    Printer(output_, plain).print(value);
    write(")");
  }

  void write(std::string_view text) { append(output_, text); }

  std::string& output_;
  const Verb verb_;
};

// Reads a format: text, and directives of the form %[flags][width][.precision]verb, where "[n]" picks a value.
class Formatter {
 public:
  Formatter(std::string_view format, Arguments values) : rest_(format), values_(values) {}

  std::string run() && {
    while (true) {
      const std::string_view text = rest_.substr(0, rest_.find('%'));
      append(output_, text);
      rest_.remove_prefix(text.size());
      if (!accept('%')) break;
      directive();
    }
    if (!reordered_ && next_ < values_.size()) list_unused();
    return std::move(output_);
  }

 private:
  static constexpr std::int64_t max_number = 1'000'000;  // Go's limit for a width or precision.

  void directive() {
    Verb verb;
    bad_index_ = false;
    flags(verb);
    width(verb);
    if (rest_.size() > 1 && accept('.')) precision(verb);
    if (!after_index_) index();
    if (rest_.empty()) return append(output_, "%!(NOVERB)");
    verb.letter = take_rune(rest_).code;
    if (verb.letter == '%') return append(output_, "%");
    if (bad_index_ || next_ >= values_.size()) {
      return append(output_, "%!" + encode_rune(verb.letter) + (bad_index_ ? "(BADINDEX)" : "(MISSING)"));
    }
    if (verb.letter == 'v' || verb.letter == 'w') {
      verb.go_syntax = std::exchange(verb.sharp, false);
      verb.field_names = std::exchange(verb.plus, false);
    }
    Printer(output_, verb).print(values_[next_++]);
  }

  void flags(Verb& verb) {
    const std::string_view flags = rest_.substr(0, rest_.find_first_not_of("+-# 0"));
    const auto has = [&](char flag) { return flags.find(flag) != std::string_view::npos; };
    verb = {.plus = has('+'), .minus = has('-'), .sharp = has('#'), .space = has(' '), .zero = has('0')};
    rest_.remove_prefix(flags.size());
  }

  void width(Verb& verb) {
    index();
    if (accept('*')) {
      const std::optional<std::int64_t> given = starred();
      if (!given) return append(output_, "%!(BADWIDTH)");
      verb.minus = verb.minus || *given < 0;
      verb.width = static_cast<std::size_t>(std::abs(*given));
    } else if (const std::optional<std::size_t> written = take_number(rest_)) {
      verb.width = *written;
      bad_index_ = bad_index_ || after_index_;
    }
  }

  void precision(Verb& verb) {
    bad_index_ = bad_index_ || after_index_;
    index();
    if (!accept('*')) {
      verb.precision = take_number(rest_).value_or(0);
    } else if (const std::optional<std::int64_t> given = starred(); given && *given >= 0) {
      verb.precision = *given;
    } else {
      append(output_, "%!(BADPREC)");
    }
  }

  void index() {
    after_index_ = false;
    if (!rest_.starts_with('[')) return;
    reordered_ = true;
    // Remembered, so that a format full of "%[" is not searched to its end each time.
    unclosed_ = unclosed_ || rest_.size() < 3 || rest_.find(']') == std::string_view::npos;
    const std::size_t close = unclosed_ ? 0 : rest_.find(']');
    std::string_view digits = rest_.substr(1, unclosed_ ? 0 : close - 1);
    rest_.remove_prefix(close + 1);
    const std::optional<std::size_t> number = take_number(digits);
    after_index_ = number && digits.empty();
    if (after_index_ && number && *number >= 1 && *number <= values_.size()) {
      next_ = *number - 1;
    } else {
      bad_index_ = true;
    }
  }

  // The next value, as the number that a "*" stands for.
  std::optional<std::int64_t> starred() {
    after_index_ = false;
    if (next_ >= values_.size()) return std::nullopt;
    const Value& value = values_[next_++];
    if (value.kind() != Kind::integer || value.integer() > max_number || value.integer() < -max_number) {
      return std::nullopt;
    }
    return value.integer();
  }

  // As in Go, a number that is far too long swallows the rest of the text.
  static std::optional<std::size_t> take_number(std::string_view& text) {
    std::optional<std::size_t> number;
    for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1)) {
      if (number.value_or(0) > max_number) {
        text = {};
        return std::nullopt;
      }
      number = number.value_or(0) * 10 + static_cast<std::size_t>(text[0] - '0');
    }
    return number;
  }

  void list_unused() {
    std::string_view separator = "%!(EXTRA ";
    for (const Value& value : values_.subspan(next_)) {
      append(output_, std::exchange(separator, ", "));
      if (!value.absent()) append(output_, fmt::format("{}=", value.type().name));
      Printer(output_, {}).print(value);
    }
    append(output_, ")");
  }

  bool accept(char character) {
    if (!rest_.starts_with(character)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view rest_;
  const Arguments values_;
  std::string output_;
  std::size_t next_ = 0;
  bool reordered_ = false;    // Some directive had an index, so values may go unused.
  bool after_index_ = false;  // The last thing read was a well-formed index.
  bool bad_index_ = false;
  bool unclosed_ = false;
};

std::string join(Arguments values, bool always_spaced) {
  std::string output;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i > 0 && (always_spaced || (values[i - 1].kind() != Kind::string && values[i].kind() != Kind::string))) {
      output += ' ';
    }
    Printer(output, {}).print(values[i]);
  }
  return output;
}

}  // namespace

std::string sprint(Arguments values) { return join(values, false); }
std::string sprintln(Arguments values) { return join(values, true) + '\n'; }
std::string sprintf(std::string_view format, Arguments values) { return Formatter(format, values).run(); }

void print_result(std::string& output, const Value& value) {
  if (value.is_nothing()) return append(output, no_value);
  if (value.kind() == Kind::string) return append(output, value.string());
  Printer(output, {}).print_pointee(value);
}

void append(std::string& output, std::string_view text) {
  check_size(output.size() + text.size());
  output += text;
}

void check_size(std::size_t bytes) {
  if (bytes > max_output_bytes) throw Failure(fmt::format("the text grows past {} bytes", max_output_bytes));
}

}  // namespace reckon::tmpl
