// Between packed values and JSON text.
#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>

#include "events/json.hpp"
#include "events/packing.hpp"

namespace reckon {
namespace {

using simdjson::dom::element;
using simdjson::dom::element_type;

// A parser keeps buffers many times the size of its largest document, so a large one gets a parser of its own.
constexpr std::size_t max_reused_parser_bytes = 64 << 10;

class Converter {
 public:
  Json convert(element root, const Json& shape) {
    fields_.reserve(64);
    value(root, &shape.bytes().front());
    return packer_.finish();
  }

 private:
  using Shape = const char*;  // A packed value, read in place.

  struct Field {
    std::string_view key;
    element value;
    Shape shape;
    std::size_t order;
  };

  void value(element from, Shape shape) {
    switch (from.type()) {
      case element_type::OBJECT:
        return object(from.get_object().value_unsafe(), shape);
      case element_type::ARRAY:
        return array(from.get_array().value_unsafe(), shape);
      case element_type::STRING:
        return packer_.string(from.get_string().value_unsafe());
      case element_type::INT64:
        return packer_.integer(from.get_int64().value_unsafe());
      case element_type::UINT64:
      case element_type::DOUBLE:
        return packer_.real(from.get_double().value_unsafe());
      case element_type::BOOL:
        return packer_.tag(from.get_bool().value_unsafe() ? Tag::yes : Tag::no);
      case element_type::NULL_VALUE:
        return packer_.tag(Tag::null);
    }
  }

  void array(simdjson::dom::array from, Shape shape) {
    const std::size_t opened = packer_.open(Tag::array);
    for (const element item : from) value(item, shape);
    packer_.close(opened);
  }

  void object(simdjson::dom::object from, Shape shape) {
    const bool selective = static_cast<Tag>(*shape) == Tag::object;
    const Shape others = selective ? find_member(shape, "*") : shape;
    const std::size_t first = fields_.size();
    for (const auto [key, member] : from) {
      const Shape named = selective ? find_member(shape, key) : nullptr;
      const Shape inner = named != nullptr ? named : others;
      if (inner != nullptr && static_cast<Tag>(*inner) > Tag::no)
        fields_.push_back({key, member, inner, fields_.size()});
    }
    const std::size_t last = fields_.size();
    const auto before = [](const Field& a, const Field& b) {
      return is_key_before(a.key, b.key) || (a.order < b.order && a.key == b.key);
    };
    const auto begin = fields_.begin() + static_cast<std::ptrdiff_t>(first);
    if (!std::is_sorted(begin, fields_.end(), before)) std::sort(begin, fields_.end(), before);
    const std::size_t opened = packer_.open(Tag::object);
    for (std::size_t i = first; i < last; ++i) {
      if (i + 1 < last && fields_[i].key == fields_[i + 1].key) continue;
      const Field field = fields_[i];  // The nested call may move the vector.
      packer_.key(field.key);
      value(field.value, field.shape);
    }
    packer_.close(opened);
    fields_.resize(first);
  }

  Packer packer_;
  std::vector<Field> fields_;  // A stack of the members of the objects that are open.
};

Json parse_with(simdjson::dom::parser& parser, std::string_view text, const Json& shape) {
  auto error = simdjson::SUCCESS;
  if (parser.capacity() < text.size())
    error = parser.allocate(std::max<std::size_t>(text.size(), 4096), max_json_depth);
  element root;
  if (error == simdjson::SUCCESS) error = parser.parse(text.data(), text.size()).get(root);
  if (error == simdjson::DEPTH_ERROR) throw JsonError(fmt::format("JSON is nested more than {} deep", max_json_depth));
  if (error != simdjson::SUCCESS) throw JsonError(fmt::format("not JSON: {}", simdjson::error_message(error)));
  return Converter().convert(root, shape);
}

// The length of the valid UTF-8 sequence that starts `text`, or zero.
std::size_t sequence_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t size = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  return size <= text.size() && simdjson::validate_utf8(text.substr(0, size)) ? size : 0;
}

void write_string(std::string& out, std::string_view text) {
  const auto plain = [](unsigned char c) { return c >= 0x20 && c < 0x80 && c != '"' && c != '\\'; };
  out += '"';
  while (true) {
    const auto run = static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), plain) - text.begin());
    out += text.substr(0, run);
    text.remove_prefix(run);
    if (text.empty()) break;
    const auto c = static_cast<unsigned char>(text[0]);
    const std::size_t size = c >= 0x80 ? sequence_size(text) : 1;
    if (c >= 0x80) {
      out += size != 0 ? text.substr(0, size) : "\xEF\xBF\xBD";
    } else if (c == '\n') {
      out += "\\n";
    } else if (c < 0x20) {
      out += fmt::format("\\u{:04x}", c);
    } else {
      out += {'\\', text[0]};
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  out += '"';
}

void write_real(std::string& out, double value) {
  const std::string text = std::isfinite(value) ? fmt::format("{}", value) : "null";
  out += text;
  if (text.find_first_not_of("-0123456789") == std::string::npos) out += ".0";  // It must read back as a real.
}

void write_value(std::string& out, const Json& value) {
  const char* separator = "";
  switch (value.type()) {
    case Json::Type::null:
      out += "null";
      return;
    case Json::Type::boolean:
      out += value.boolean() ? "true" : "false";
      return;
    case Json::Type::integer:
      out += std::to_string(value.integer());
      return;
    case Json::Type::real:
      return write_real(out, value.real());
    case Json::Type::string:
      return write_string(out, value.str());
    case Json::Type::array:
      out += '[';
      for (const Json& item : value.items()) write_value(out += std::exchange(separator, ","), item);
      out += ']';
      return;
    case Json::Type::object:
      out += '{';
      for (const auto& [key, member] : value.members()) {
        write_string(out += std::exchange(separator, ","), key);
        write_value(out += ':', member);
      }
      out += '}';
      return;
  }
}

}  // namespace

Json parse_json(std::string_view text, const Json& shape) {
  thread_local simdjson::dom::parser reused;
  if (text.size() <= max_reused_parser_bytes) return parse_with(reused, text, shape);
  simdjson::dom::parser own;
  return parse_with(own, text, shape);
}

std::string Json::dump() const {
  std::string out;
  out.reserve(bytes().size() * 5 / 4);
  write_value(out, *this);
  return out;
}

}  // namespace reckon
