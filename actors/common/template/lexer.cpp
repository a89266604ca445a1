#include "actors/common/template/lexer.hpp"

#include <algorithm>

#include "actors/common/template/error.hpp"
#include "actors/common/template/unicode.hpp"

namespace reckon::tmpl {
namespace {

using Type = Token::Type;
constexpr std::string_view spaces = " \t\r\n";
constexpr std::string_view decimal_digits = "0123456789_";
constexpr auto npos = std::string_view::npos;

class Lexer {
 public:
  explicit Lexer(std::string_view source) : rest_(source) { tokens_.reserve(16); }

  std::vector<Token> run() && {
    while (text()) {
      const std::size_t opener = at_trimming_opener(0) ? 4 : 2;
      if (rest_.substr(opener).starts_with("/*")) {
        comment(opener);
      } else {
        action(opener);
      }
    }
    emit(Type::end, 0);
    return std::move(tokens_);
  }

 private:
  // Reads up to the next "{{", and says whether there is one.
  bool text() {
    const std::size_t opener = rest_.find("{{");
    const std::string_view whole = rest_.substr(0, opener);
    const bool trimmed = opener != npos && at_trimming_opener(opener);
    const std::size_t kept = trimmed ? whole.find_last_not_of(spaces) + 1 : whole.size();
    if (kept > 0) emit(Type::text, kept);
    skip(whole.size() - kept);
    return opener != npos;
  }

  void comment(std::size_t opener) {
    const std::size_t closer = rest_.find("*/", opener + 2);
    if (closer == npos) fail("a comment is never closed");
    skip(closer + 2);
    const bool trimming = is_any(0, spaces) && rest_.substr(1).starts_with("-}}");
    if (!trimming && !rest_.starts_with("}}")) fail("a comment must end right before }}");
    skip(trimming ? 4 : 2);
    if (trimming) skip_spaces();
  }

  void action(std::size_t opener) {
    const int first_line = line_;
    emit(Type::open, opener);
    while (true) {
      spaced_ = skip_spaces();
      if (rest_.empty()) throw TemplateError(first_line, "an action is never closed with }}");
      if (rest_.starts_with("}}")) return emit(Type::close, 2);
      if (spaced_ && rest_.starts_with("-}}")) break;
      token();
    }
    emit(Type::close, 3);
    skip_spaces();
  }

  void token() {
    if (is_any(0, "()|,=")) return emit(Type::symbol, 1);
    if (rest_.starts_with(":=")) return emit(Type::symbol, 2);
    if (is_any(0, "\"`")) return emit(Type::string, quoted_size());
    if (is_any(0, "'")) return emit(Type::character, quoted_size());
    if (is_any(0, "+-0123456789") || (is_any(0, ".") && is_any(1, "0123456789"))) return number();
    if (is_any(0, "$")) return emit(Type::variable, name_end(1));
    if (!is_any(0, ".")) return emit(Type::word, name_end(0));
    const std::size_t size = name_end(1);
    emit(size == 1 ? Type::dot : Type::field, size);
  }

  std::size_t name_end(std::size_t start) const {
    const std::size_t end = word_end(start);
    std::string_view after = rest_.substr(end);
    const bool terminated = after.empty() || after.starts_with("}}") || is_any(end, " \t\r\n.,|:()");
    if (end == 0 || !terminated) fail("the character " + excerpt(take_rune(after).bytes) + " is out of place");
    return end;
  }

  std::size_t word_end(std::size_t position) const {
    for (std::string_view after = rest_.substr(position); !after.empty() && is_word_rune(take_rune(after));) {
      position = rest_.size() - after.size();
    }
    return position;
  }

  std::size_t quoted_size() const {
    const bool raw = rest_[0] == '`';
    bool escaped = false;
    for (std::size_t i = 1; i < rest_.size() && (raw || rest_[i] != '\n'); ++i) {
      if (!escaped && rest_[i] == rest_[0]) return i + 1;
      escaped = !raw && !escaped && rest_[i] == '\\';
    }
    fail("a quote is never closed");
  }

  // Takes whatever looks like a number, or like the two parts of a complex one. The parser judges it.
  void number() {
    std::size_t end = number_end(0);
    if (is_any(end, "+-")) end = number_end(end);
    emit(Type::number, end);
  }

  std::size_t number_end(std::size_t position) const {
    if (is_any(position, "+-")) ++position;
    const bool hexadecimal = is_any(position, "0") && is_any(position + 1, "xX");
    position = word_end(position);
    if (is_any(position, ".")) position = word_end(position + 1);
    const bool signed_exponent = is_any(position - 1, hexadecimal ? "pP" : "eE") && is_any(position, "+-");
    return signed_exponent && is_any(position + 1, decimal_digits) ? word_end(position + 1) : position;
  }

  bool is_any(std::size_t position, std::string_view characters) const {
    return position < rest_.size() && characters.find(rest_[position]) != npos;
  }

  bool at_trimming_opener(std::size_t opener) const { return is_any(opener + 2, "-") && is_any(opener + 3, spaces); }

  void emit(Type type, std::size_t size) {
    tokens_.push_back({type, spaced_, line_, rest_.substr(0, size)});
    skip(size);
  }

  void skip(std::size_t size) {
    line_ += static_cast<int>(std::count(rest_.begin(), rest_.begin() + size, '\n'));
    rest_.remove_prefix(size);
  }

  bool skip_spaces() {
    const std::size_t size = std::min(rest_.find_first_not_of(spaces), rest_.size());
    skip(size);
    return size > 0;
  }

  [[noreturn]] void fail(const std::string& cause) const { throw TemplateError(line_, cause); }

  std::string_view rest_;
  int line_ = 1;
  bool spaced_ = false;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(std::string_view source) { return Lexer(source).run(); }

}  // namespace reckon::tmpl
