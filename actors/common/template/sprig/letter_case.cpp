// Functions of a string's letters and words, by Unicode's categories and one-to-one case mappings.
#include <unicase.h>
#include <unictype.h>

#include "actors/common/template/sprig/family.hpp"
#include "actors/common/template/unicode.hpp"

namespace reckon::tmpl::sprig {
namespace {

bool is_upper(char32_t code) { return uc_is_general_category_withtable(code, UC_CATEGORY_MASK_Lu); }
bool is_lower(char32_t code) { return uc_is_general_category_withtable(code, UC_CATEGORY_MASK_Ll); }
bool is_title(char32_t code) { return uc_is_general_category_withtable(code, UC_CATEGORY_MASK_Lt); }
bool is_number(char32_t code) { return uc_is_general_category_withtable(code, UC_CATEGORY_MASK_N); }
bool is_punctuation(char32_t code) { return uc_is_general_category_withtable(code, UC_CATEGORY_MASK_P); }
bool is_connector(char32_t code) { return code == '-' || code == '_' || is_space(code); }

// A letter that words are spelled with, which an ideograph is not.
bool is_letter(char32_t code) {
  return uc_is_general_category_withtable(code, UC_CATEGORY_MASK_L) && !uc_is_property_unified_ideograph(code);
}

bool is_small_letter(char32_t code) { return is_letter(code) && !is_upper(code); }

constexpr char32_t dropped = 0xFFFFFFFF;

// Changes each character, given the one before it; a space comes before the first.
Value changed(Arguments arguments, char32_t (*change)(char32_t before, char32_t code)) {
  std::string output;
  char32_t before = ' ';
  for (std::string_view rest = arguments[0].string(); !rest.empty();) {
    const char32_t code = take_rune(rest).code;
    if (const char32_t result = change(before, code); result != dropped) output += encode_rune(result);
    before = code;
  }
  return Value(std::move(output));
}

char32_t to_upper(char32_t /*before*/, char32_t code) { return uc_toupper(code); }
char32_t to_lower(char32_t /*before*/, char32_t code) { return uc_tolower(code); }
char32_t untitle(char32_t before, char32_t code) { return is_space(before) ? uc_tolower(code) : code; }
char32_t unless_space(char32_t /*before*/, char32_t code) { return is_space(code) ? dropped : code; }
char32_t if_initial(char32_t before, char32_t code) { return is_space(before) && !is_space(code) ? code : dropped; }

char32_t title(char32_t before, char32_t code) {
  const bool starts_word = before < 0x80 ? !is_word_rune({before}) : is_space(before);
  return starts_word ? uc_totitle(code) : code;
}

char32_t swap_case(char32_t before, char32_t code) {
  if (is_upper(code) || is_title(code)) return uc_tolower(code);
  if (!is_lower(code)) return code;
  return is_space(before) ? uc_totitle(code) : uc_toupper(code);
}

std::u32string characters(std::string_view text) {
  std::u32string codes;
  while (!text.empty()) codes += take_rune(text).code;
  return codes;
}

// Each word starts with a capital, and the last connector before it goes unless it is the first word.
Value camel_case(Arguments arguments) {
  const std::u32string codes = characters(arguments[0].string());
  std::string output;
  bool seen_word = false;
  bool in_capitals = false;  // The word has had only capitals so far.
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (is_connector(codes[i])) {
      if (!seen_word || i + 1 == codes.size() || is_connector(codes[i + 1])) output += encode_rune(codes[i]);
      continue;
    }
    const bool starts_word = i == 0 || is_connector(codes[i - 1]);
    in_capitals = is_upper(codes[i]) && (starts_word || in_capitals);
    output += encode_rune(starts_word ? uc_toupper(codes[i]) : in_capitals ? uc_tolower(codes[i]) : codes[i]);
    seen_word = true;
  }
  return Value(std::move(output));
}

enum class Word : std::uint8_t { none, connectors, punctuation, capitalised, small, number, other };

Word word_starting(std::u32string_view text) {
  if (text.empty()) return Word::none;
  if (is_connector(text[0])) return Word::connectors;
  if (is_punctuation(text[0])) return Word::punctuation;
  if (is_letter(text[0])) return is_upper(text[0]) ? Word::capitalised : Word::small;
  return is_number(text[0]) ? Word::number : Word::other;
}

std::size_t word_size(std::u32string_view text) {
  const auto run_end = [text](bool (*belongs)(char32_t)) {
    std::size_t end = 1;
    while (end < text.size() && belongs(text[end])) ++end;
    return end;
  };
  switch (word_starting(text)) {
    case Word::connectors:
      return run_end(is_connector);
    case Word::punctuation:
      return run_end(is_punctuation);
    case Word::number:
      return run_end(is_number);
    case Word::other:
      return run_end([](char32_t code) { return word_starting({&code, 1}) == Word::other; });
    case Word::capitalised:
      // In "HTTPServer", the last of the capitals starts the next word.
      if (const std::size_t end = run_end(is_upper); end > 1)
        return end < text.size() && is_letter(text[end]) ? end - 1 : end;
      [[fallthrough]];
    default:
      return run_end(is_small_letter);
  }
}

// A number joins the small letters after it, as in "http_2xx", or else the word before it, as in "http2_server".
Value lower_words(Arguments arguments, char32_t connector) {
  const std::u32string codes = characters(arguments[0].string());
  const auto is_text = [](Word word) { return word >= Word::capitalised; };
  std::string output;
  Word before = Word::none;
  bool after_number = false;
  for (std::u32string_view rest = codes; !rest.empty();) {
    const Word word = word_starting(rest);
    const std::u32string_view letters = rest.substr(0, word_size(rest));
    rest.remove_prefix(letters.size());
    after_number = after_number && (word == Word::small || word == Word::number);
    const bool joins = after_number || (word == Word::number && word_starting(rest) != Word::small);
    if (is_text(before) && is_text(word) && !joins) output += encode_rune(connector);
    for (const char32_t code : letters) {
      output += encode_rune(word == Word::connectors ? connector : is_upper(code) ? uc_tolower(code) : code);
    }
    after_number = after_number || word == Word::number;
    before = word;
  }
  return Value(std::move(output));
}

}  // namespace

bool is_space(char32_t code) { return uc_is_property_white_space(code); }

void add_letter_case(Table& table) {
  table.add("upper", {string_type}, [](Arguments a) { return changed(a, to_upper); });
  table.add("lower", {string_type}, [](Arguments a) { return changed(a, to_lower); });
  table.add("title", {string_type}, [](Arguments a) { return changed(a, title); });
  table.add("untitle", {string_type}, [](Arguments a) { return changed(a, untitle); });
  table.add("swapcase", {string_type}, [](Arguments a) { return changed(a, swap_case); });
  table.add("nospace", {string_type}, [](Arguments a) { return changed(a, unless_space); });
  table.add("initials", {string_type}, [](Arguments a) { return changed(a, if_initial); });
  table.add("camelcase", {string_type}, camel_case);
  table.add("snakecase", {string_type}, [](Arguments a) { return lower_words(a, '_'); });
  table.add("kebabcase", {string_type}, [](Arguments a) { return lower_words(a, '-'); });
}

}  // namespace reckon::tmpl::sprig
