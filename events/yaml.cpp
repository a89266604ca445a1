#include "events/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <istream>
#include <optional>

#include "events/digest.hpp"
#include "events/text.hpp"

namespace reckon {
namespace {

constexpr std::size_t max_bytes = max_yaml_mib << 20U;
constexpr std::ptrdiff_t max_held_tokens = 250'000;
constexpr std::array<std::string_view, 11> truths{"y",    "Y",    "yes", "Yes", "YES", "true",
                                                  "True", "TRUE", "on",  "On",  "ON"};
constexpr std::array<std::string_view, 11> falsehoods{"n",     "N",     "no",  "No",  "NO", "false",
                                                      "False", "FALSE", "off", "Off", "OFF"};
constexpr std::array<std::string_view, 4> non_numbers{".inf", "+.inf", "-.inf", ".nan"};

template <class Choices, class Value>
bool among(const Choices& choices, const Value& value) {
  return std::find(choices.begin(), choices.end(), value) != choices.end();
}

template <class Number, class... Base>
std::optional<Number> whole_text_as(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> as_integer(const std::string& sign, const std::string& digits) {
  if (digits.size() < 2 || digits[0] != '0') return whole_text_as<std::int64_t>(sign + digits, 10);
  const int base = digits[1] == 'x' ? 16 : digits[1] == 'b' ? 2 : 8;
  const std::string rest = digits.substr(base != 8 || digits[1] == 'o' ? 2 : 1);
  return rest.starts_with('-') ? std::nullopt : whole_text_as<std::int64_t>(sign + rest, base);
}

// Null if the text is not a number.
Json as_number(const std::string& text) {
  if (text.find_first_of("+-.0123456789") != 0) return {};
  const std::string sign = text[0] == '-' ? "-" : "";
  std::string digits = text::lowered(std::string_view(text).substr(text[0] == '-' || text[0] == '+' ? 1 : 0));
  std::erase(digits, '_');
  if (digits.find_first_of(".0123456789") != 0) return {};
  if (const auto integer = as_integer(sign, digits)) return *integer;
  const auto real = whole_text_as<double>(sign + digits);
  if (!real) return {};
  // kubectl goes through JSON text, where 1.0 is written 1.
  const bool whole = std::trunc(*real) == *real && std::abs(*real) < 0x1p63;
  return whole ? Json(static_cast<std::int64_t>(*real)) : Json(*real);
}

Json resolve(const YAML::Mark& mark, std::string_view tag, const std::string& text) {
  constexpr std::string_view standard = "tag:yaml.org,2002:";
  const std::string_view type = tag.starts_with(standard) ? tag.substr(standard.size()) : "";
  if (type == "null") return {};
  if (type == "binary") {
    if (const auto bytes = base64_decode(text)) return *bytes;
    throw YAML::Exception(mark, "a !!binary value is not base64");
  }
  if (tag != "?" && type != "bool" && type != "int" && type != "float") return text;
  if (among(truths, text)) return true;
  if (among(falsehoods, text)) return false;
  if (Json number = as_number(text)) return number;
  if (text.size() <= 5 && among(non_numbers, text::lowered(text))) {
    throw YAML::Exception(mark, fmt::format("JSON has no number {}; quote it if it is text", text));
  }
  if (tag != "?") throw YAML::Exception(mark, fmt::format("the value is not a !!{}", type));
  return text;
}

// Hands the text to yaml-cpp, which holds a whole [...] or {...} as tokens, at a hundred times its size, before it
// reports any of it. Ends the input early when too many have gone in with nothing coming out.
class Feeder final : public std::streambuf {
 public:
  explicit Feeder(std::string text) : text_(std::move(text)) {}

  void note_progress() { held_ = 0; }
  bool cut_short() const { return cut_short_; }

 private:
  int_type underflow() override {
    const std::string_view block = std::string_view(text_).substr(position_, 4096);
    held_ +=
        std::count_if(block.begin(), block.end(), [](char byte) { return among(std::string_view("[]{},:?"), byte); });
    cut_short_ = cut_short_ || held_ > max_held_tokens;
    if (block.empty() || cut_short_) return traits_type::eof();
    setg(&text_[position_], &text_[position_], &text_[position_ + block.size()]);
    position_ += block.size();
    return traits_type::to_int_type(block.front());
  }

  std::string text_;
  std::size_t position_ = 0;
  std::ptrdiff_t held_ = 0;
  bool cut_short_ = false;
};

// Beyond these, a part is located by the one around it.
constexpr std::size_t max_located = 100'000;
constexpr std::size_t max_located_path = 256;

// Builds documents from the parser's events, so that an alias costs its size and can be counted before it is copied.
class Builder final : public YAML::EventHandler {
 public:
  Builder(Feeder& feeder, bool locates) : feeder_(feeder), locates_(locates) {}

  std::vector<LocatedDocument> documents;

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp takes a stray comma for an endless run of empty documents.
    if (std::exchange(document_start_, mark.pos) == mark.pos) throw YAML::Exception(mark, "unexpected character");
    anchors_.clear();
    lines_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(mark, anchor, {}); }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (!open_.empty() && open_.back().wants_key()) open_.back().merging = tag == "?" && text == "<<";
    add(mark, anchor, {resolve(mark, tag, text)});
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw YAML::Exception(mark, "an alias refers to a value that contains it");
    repeated_bytes_ += found->second.value.bytes().size();
    if (repeated_bytes_ > max_bytes) {
      throw YAML::Exception(mark, fmt::format("aliases repeat more than {} MiB", max_yaml_mib));
    }
    check_depth(mark, found->second.height);
    add(mark, YAML::NullAnchor, found->second);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor, false);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor, true);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Node {
    Json value;
    std::size_t height = 0;
  };
  struct Collection {
    YAML::Mark mark;
    YAML::anchor_t anchor{};
    bool is_map = false;
    std::size_t height = 1;
    Items items;
    Members members;
    std::optional<std::string> key;
    bool merging = false;

    bool wants_key() const { return is_map && !key; }
  };

  void check_depth(const YAML::Mark& mark, std::size_t more) const {
    if (open_.size() + more <= max_yaml_depth) return;
    throw YAML::Exception(mark, fmt::format("nested more than {} levels deep", max_yaml_depth));
  }

  void open(const YAML::Mark& mark, YAML::anchor_t anchor, bool is_map) {
    check_depth(mark, 1);
    open_.push_back({mark, anchor, is_map});
  }

  void close() {
    const Collection closed = std::move(open_.back());
    open_.pop_back();
    add(closed.mark, closed.anchor, {closed.is_map ? Json(closed.members) : Json(closed.items), closed.height});
  }

  void add(const YAML::Mark& mark, YAML::anchor_t anchor, const Node& node) {
    feeder_.note_progress();
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      lines_.emplace("", mark.line + 1);
      if (node.value) documents.push_back({node.value, std::move(lines_)});
      return;
    }
    Collection& parent = open_.back();
    parent.height = std::max(parent.height, node.height + 1);
    if (!parent.is_map) {
      locate(mark);
      return parent.items.push_back(node.value);
    }
    if (!parent.key) {
      if (!node.value || node.height > 0) throw YAML::Exception(mark, "a key must be text, a number or a boolean");
      parent.key = node.value.is_string() ? node.value.string() : node.value.dump();
      return locate(mark);
    }
    if (std::exchange(parent.merging, false)) {
      merge(mark, node.value, parent.members);
    } else {
      parent.members[*parent.key] = node.value;
    }
    parent.key.reset();
  }

  void locate(const YAML::Mark& mark) {
    if (!locates_ || lines_.size() >= max_located) return;
    std::string path;
    for (const Collection& outer : open_) {
      if (path.size() + (outer.key ? outer.key->size() : 0) > max_located_path) return;
      path +=
          outer.is_map ? (path.empty() ? "" : ".") + outer.key.value_or("") : fmt::format("[{}]", outer.items.size());
    }
    lines_.insert_or_assign(std::move(path), mark.line + 1);
  }

  // A map's own keys beat merged ones, and an earlier source beats a later one.
  static void merge(const YAML::Mark& mark, const Json& sources, Members& members) {
    for (const Json& source : sources.is_array() ? sources.to_items() : Items{sources}) {
      if (!source.is_object()) throw YAML::Exception(mark, "<< needs a map or a list of maps");
      members.merge(source.to_members());
    }
  }

  Feeder& feeder_;
  bool locates_;
  std::map<std::string, int, std::less<>> lines_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t repeated_bytes_ = 0;
  int document_start_ = -1;
};

// JSON is nearly YAML, but yaml-cpp is slow and refuses its surrogate pairs. Null if the text is not one JSON object.
Json as_json_object(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  try {
    return text::trimmed(text).starts_with('{') ? parse_json(text) : Json();
  } catch (const JsonError&) {
    return {};
  }
}

// yaml-cpp lets an open quote run to the end of a file that ends with a line break, but not over a document's end.
std::string with_end_marker(std::string_view text) {
  const std::size_t last = text.find_last_not_of(" \t");
  const bool big_endian_utf16 = text.starts_with("\xFE\xFF");
  if (last == std::string_view::npos || text[last] != '\n' || big_endian_utf16) return std::string(text);
  return std::string(text.substr(0, last + 1)) + "...\n";
}

// A file whose lines end in CR alone is good YAML, but not to yaml-cpp.
std::string with_line_feeds(std::string_view text) {
  std::string result(text);
  if (text.find('\n') == std::string_view::npos) std::replace(result.begin(), result.end(), '\r', '\n');
  return result;
}

// yaml-cpp's own words for the commonest slips do not name them.
std::string cause_of(const YAML::Exception& error, std::string_view text) {
  if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR || error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
    return "a quote before this point is never closed";
  }
  for (int line = 0; line < error.mark.line; ++line) text.remove_prefix(text.find('\n') + 1);
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string_view::npos && text[first] == '\t') return "indent with spaces, not tabs";
  if (error.msg == YAML::ErrorMsg::UNKNOWN_TOKEN) return "a character that no key or value can start with";
  if (error.msg == YAML::ErrorMsg::MAP_VALUE)
    return "a colon where no key can be; check the indentation, and that a plain space follows each key's colon";
  // Some of its messages end with a piece of the input, which may be any bytes.
  std::string cause;
  for (const unsigned char byte : error.msg) {
    cause += byte >= ' ' && byte <= '~' ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
  }
  return cause;
}

std::vector<LocatedDocument> parse(std::string_view text, std::string_view origin, bool locates) {
  if (text.size() > max_bytes) throw YamlError(fmt::format("{}: larger than {} MiB", origin, max_yaml_mib));
  if (const Json object = as_json_object(text)) return {{object}};
  Feeder feeder(with_end_marker(with_line_feeds(text)));
  std::istream input(&feeder);
  Builder builder(feeder, locates);
  std::string flaw;
  try {
    YAML::Parser parser(input);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    flaw = fmt::format("{}:{}: {}", origin, std::max(error.mark.line, 0) + 1, cause_of(error, text));
  }
  if (feeder.cut_short())
    flaw = fmt::format("{}: one value has over {} brackets and separators", origin, max_held_tokens);
  if (!flaw.empty()) throw YamlError(flaw);
  return std::move(builder.documents);
}

}  // namespace

std::vector<Json> parse_yaml_documents(std::string_view text, std::string_view origin) {
  std::vector<Json> values;
  for (LocatedDocument& document : parse(text, origin, false)) values.push_back(std::move(document.value));
  return values;
}

std::vector<LocatedDocument> parse_located_yaml(std::string_view text, std::string_view origin) {
  return parse(text, origin, true);
}

int LocatedDocument::line_of(std::string_view path) const {
  while (!lines.contains(path)) {
    if (path.empty()) return 1;
    const std::size_t end = path.find_last_of(".[");
    path = path.substr(0, end == std::string_view::npos ? 0 : end);
  }
  return lines.find(path)->second;
}

}  // namespace reckon
