// Regular expressions. Go's syntax is RE2's; how matches are iterated and replaced is Go's.
#include <re2/re2.h>

#include <algorithm>

#include "actors/common/template/sprig/family.hpp"
#include "actors/common/template/unicode.hpp"

namespace reckon::tmpl::sprig {
namespace {

// The prices of RE2's work, set so that a rendering that spends every step on it stays brief.
constexpr std::size_t steps_per_pattern = 32;
constexpr std::size_t steps_per_unicode_class = 500;
constexpr std::size_t steps_per_oversized_pattern = 250'000;
constexpr std::size_t scan_bytes_per_byte = 2;     // For each instruction of the program.
constexpr std::size_t rescan_bytes_per_byte = 16;  // Less, since only a rare text makes the worst of it.

std::unique_ptr<RE2> compile(const std::string& pattern) {
  spend(steps_per_pattern + 4 * pattern.size() +
        steps_per_unicode_class * (split(pattern, "\\p").size() + split(pattern, "\\P").size() - 2));
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(2 << 20);
  auto regex = std::make_unique<RE2>(pattern, options);
  // Go takes (?<name>...) as well as (?P<name>...).
  if (regex->error_code() == RE2::ErrorBadPerlOp)
    regex = std::make_unique<RE2>(replace(pattern, "(?<", "(?P<"), options);
  spend(regex->ok()                                        ? regex->ProgramSize()
        : regex->error_code() == RE2::ErrorPatternTooLarge ? steps_per_oversized_pattern
                                                           : 0);
  return regex;
}

// The matches of a pattern in a text, from the left. An empty match right after another match does not count.
class Matches {
 public:
  Matches(std::unique_ptr<RE2> regex, std::string_view text, bool with_groups = false)
      : regex_(std::move(regex)), text_(text) {
    if (!regex_->ok()) {
      const std::string& cause = regex_->error();
      throw Failure("the pattern " + excerpt(regex_->pattern()) + " is malformed: " + cause.substr(0, cause.find(':')));
    }
    groups_.resize(with_groups ? 1 + regex_->NumberOfCapturingGroups() : 1);
    weight_ = regex_->ProgramSize() * (1 + groups_.size() / 8);
    spend_bytes(text.size() * weight_ / scan_bytes_per_byte);
    // Only a repetition with something after it can read far past the end of its match.
    rescans_ = regex_->pattern().find_first_of("*+{") < regex_->pattern().size() - 1;
  }

  // The pattern and the text are a function's first arguments.
  explicit Matches(Arguments arguments, bool with_groups = false)
      : Matches(compile(arguments[0].string()), arguments[1].string(), with_groups) {}

  bool next() {
    while (position_ <= text_.size()) {
      spend(1);
      spend_bytes((rescans_ ? text_.size() - position_ : weight_) * weight_ / rescan_bytes_per_byte);
      if (!regex_->Match({text_.data(), text_.size()}, position_, text_.size(), RE2::UNANCHORED, groups_.data(),
                         static_cast<int>(groups_.size())))
        break;
      const std::size_t end_before = std::exchange(end_, start() + groups_[0].size());
      std::string_view rest = text_.substr(end_);
      position_ = end_ + (!groups_[0].empty() ? 0 : rest.empty() ? 1 : take_rune(rest).bytes.size());
      if (end_ != end_before) return true;
    }
    return false;
  }

  std::size_t start() const { return static_cast<std::size_t>(groups_[0].data() - text_.data()); }
  std::size_t end() const { return end_; }
  std::string_view whole() const { return text_.substr(start(), end_ - start()); }

  // By its number or name; empty if there is none.
  std::string_view group(std::string_view name) const {
    std::int64_t number = name.size() > 1 && name[0] == '0' ? -1 : parse_integer(name, 10).value_or(-1);
    const std::map<std::string, int>& names = regex_->NamedCapturingGroups();
    if (const auto named = names.find(std::string(name)); number < 0 && named != names.end()) number = named->second;
    if (number < 0 || number >= std::ssize(groups_)) return {};
    return {groups_[number].data(), groups_[number].size()};
  }

 private:
  std::unique_ptr<RE2> regex_;
  std::string_view text_;
  std::vector<re2::StringPiece> groups_;
  std::size_t weight_ = 0;
  bool rescans_ = false;
  std::size_t position_ = 0;
  std::size_t end_ = npos;
};

// Removes "name" or "{name}" from the start of the text, if it is there.
std::string_view take_name(std::string_view& text) {
  const std::size_t brace = text.starts_with('{') ? 1 : 0;
  std::size_t size = 0;
  for (std::string_view rest = text.substr(brace); !rest.empty() && is_word_rune(take_rune(rest));)
    size = text.size() - brace - rest.size();
  if (size == 0 || (brace == 1 && !text.substr(1 + size).starts_with('}'))) return {};
  const std::string_view name = text.substr(brace, size);
  text.remove_prefix(size + 2 * brace);
  return name;
}

void expand(std::string& output, std::string_view replacement, const Matches& matches) {
  spend_bytes(replacement.size());
  for (std::size_t dollar = replacement.find('$'); dollar != npos; dollar = replacement.find('$')) {
    append(output, replacement.substr(0, dollar));
    replacement.remove_prefix(dollar + 1);
    const std::string_view name = take_name(replacement);
    append(output, name.empty() ? "$" : matches.group(name));
    if (name.empty() && replacement.starts_with('$')) replacement.remove_prefix(1);
  }
  append(output, replacement);
}

Value replace_all(Arguments arguments, bool expands) {
  const std::string_view text = arguments[1].string();
  const std::string& replacement = arguments[2].string();
  expands = expands && replacement.find('$') != npos;
  std::string output;
  std::size_t done = 0;
  for (Matches matches(arguments, expands); matches.next(); done = matches.end()) {
    append(output, text.substr(done, matches.start() - done));
    expands ? expand(output, replacement, matches) : append(output, replacement);
  }
  append(output, text.substr(done));
  return Value(std::move(output));
}

Value matches_if_valid(Arguments arguments) {
  std::unique_ptr<RE2> regex = compile(arguments[0].string());
  return Value(regex->ok() && Matches(std::move(regex), arguments[1].string()).next());
}

Value find_first(Arguments arguments) {
  Matches matches(arguments);
  return text_value(matches.next() ? matches.whole() : "");
}

Value find_all(Arguments arguments) {
  std::vector<std::string_view> found;
  for (Matches matches(arguments); std::ssize(found) != arguments[2].integer() && matches.next();)
    found.push_back(matches.whole());
  return found.empty() ? Value::nil(string_list_type) : text_list(found);
}

// An empty match at either end of the text parts nothing.
Value split_at_matches(Arguments arguments) {
  Matches matches(arguments);
  const std::string_view text = arguments[1].string();
  const std::int64_t most = arguments[2].integer();
  if (most == 0) return Value::nil(string_list_type);
  if (text.empty() && !arguments[0].string().empty()) return text_list({text});
  std::vector<std::string_view> parts;
  std::size_t done = 0;
  std::size_t last_start = 0;
  for (std::int64_t seen = 0; seen != most && std::ssize(parts) + 1 != most && matches.next(); ++seen) {
    last_start = matches.start();
    if (matches.end() != 0) parts.push_back(text.substr(done, last_start - done));
    done = matches.end();
  }
  if (last_start != text.size()) parts.push_back(text.substr(done));
  return text_list(parts);
}

Value quote_meta(Arguments arguments) {
  std::string output;
  for (const char byte : arguments[0].string()) {
    if (std::string_view(R"(\.+*?()|[]{}^$)").find(byte) != npos) output += '\\';
    output += byte;
  }
  return Value(std::move(output));
}

}  // namespace

void add_regex(Table& table) {
  const Type text = string_type;
  table.add("regexMatch", {text, text}, matches_if_valid);
  table.add("mustRegexMatch", {text, text}, [](Arguments a) { return Value(Matches(a).next()); });
  table.add("regexFind mustRegexFind", {text, text}, find_first);
  table.add("regexFindAll mustRegexFindAll", {text, text, int_type}, find_all);
  table.add("regexReplaceAll mustRegexReplaceAll", {text, text, text},
            [](Arguments a) { return replace_all(a, true); });
  table.add("regexReplaceAllLiteral mustRegexReplaceAllLiteral", {text, text, text},
            [](Arguments a) { return replace_all(a, false); });
  table.add("regexSplit mustRegexSplit", {text, text, int_type}, split_at_matches);
  table.add("regexQuoteMeta", {text}, quote_meta);
}

}  // namespace reckon::tmpl::sprig
