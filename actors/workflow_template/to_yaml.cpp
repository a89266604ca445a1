#include <re2/re2.h>
#include <yaml.h>

#include <algorithm>
#include <list>
#include <new>
#include <tuple>

#include "actors/common/template/error.hpp"
#include "actors/common/template/limits.hpp"
#include "actors/common/template/print.hpp"
#include "actors/common/template/rendering.hpp"
#include "actors/common/template/sprig/json.hpp"
#include "actors/common/template/unicode.hpp"
#include "actors/workflow_template/yaml_functions.hpp"
#include "actors/workflow_template/yaml_tree.hpp"

namespace reckon::workflow_template {
namespace {

using tmpl::Kind;
using tmpl::Value;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_letter(char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte & 0x80) != 0; }

// The order of Go's YAML library: by the first difference, where letters come last and digits count as numbers.
bool key_before(std::string_view a, std::string_view b) {
  const auto at = static_cast<std::size_t>(std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin());
  if (at == a.size() || at == b.size()) return a.size() < b.size();
  if (is_letter(a[at]) || is_letter(b[at])) return is_letter(a[at]) == is_letter(b[at]) ? a < b : is_letter(b[at]);
  std::size_t start = at;
  while (start > 0 && is_digit(a[start - 1])) --start;
  const auto rank = [start](std::string_view key) {
    const std::string_view digits = key.substr(start, key.find_first_not_of("0123456789", start) - start);
    const std::string_view number = digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
    return std::tuple(number.size(), number, digits.size(), key);
  };
  return rank(a) < rank(b);
}

bool reads_as_string(const std::string& text) {
  static const RE2 time(R"([-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?|\d{4}-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01]))"
                        R"(([Tt]\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[-+]\d\d:\d\d)| +\d\d?:\d\d?:\d\d?(\.\d+)?)?)");
  return plain_scalar_value(text).kind() == Kind::string && !RE2::FullMatch(text, time);
}

class Emitter {
 public:
  Emitter() {
    if (yaml_emitter_initialize(&emitter_) == 0) throw std::bad_alloc();
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_output(&emitter_, collect, &output_);
  }
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  ~Emitter() { yaml_emitter_delete(&emitter_); }

  std::string run(const Value& value) {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    write(value, 0);
    emit(yaml_document_end_event_initialize(&event_, 1));
    if (output_.ends_with('\n')) output_.pop_back();
    return std::move(output_);
  }

 private:
  // No exception may pass through libyaml, so this reports the limit by failing.
  static int collect(void* target, unsigned char* bytes, std::size_t size) {
    std::string& output = *static_cast<std::string*>(target);
    output.append(reinterpret_cast<const char*>(bytes), size);
    return output.size() <= tmpl::max_output_bytes ? 1 : 0;
  }

  void emit(int made) {
    if (made != 0 && yaml_emitter_emit(&emitter_, &event_) != 0) return tmpl::spend(1);
    tmpl::check_size(output_.size());
    throw std::bad_alloc();
  }

  void write(const Value& given, int depth) {
    tmpl::check_depth(depth);
    const Value value = tmpl::json_form(given);
    if (value.is_nil()) return write_scalar("null", YAML_PLAIN_SCALAR_STYLE);
    if (value.kind() == Kind::string) return write_text(value.string());
    if (value.kind() == Kind::dict) return write_mapping(value.dict(), depth);
    if (value.kind() == Kind::record) return write_mapping(value.fields(), depth);
    if (value.kind() != Kind::list) return write_number(value);
    emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_SEQUENCE_STYLE));
    for (const Value& item : value.list()) write(item, depth + 1);
    emit(yaml_sequence_end_event_initialize(&event_));
  }

  template <class Entries>
  void write_mapping(const Entries& entries, int depth) {
    // A list, since its sort is safe with Go's order, which is not transitive for every set of keys.
    std::list<const typename Entries::value_type*> order;
    for (const auto& entry : entries) {
      tmpl::spend_bytes(tmpl::bytes_per_step + entry.first.size());
      order.push_back(&entry);
    }
    order.sort([](const auto* a, const auto* b) { return key_before(a->first, b->first); });
    emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE));
    for (const auto* entry : order) {
      write_text(entry->first);
      write(entry->second, depth + 1);
    }
    emit(yaml_mapping_end_event_initialize(&event_));
  }

  // Or a boolean. A float that JSON writes as a whole number becomes one.
  void write_number(const Value& value) {
    const std::string json = tmpl::json_scalar(value);
    const bool stays_float = plain_scalar_value(json).type().name == tmpl::float_type.name;
    write_scalar(stays_float ? tmpl::sprint({&value, 1}) : json, YAML_PLAIN_SCALAR_STYLE);
  }

  void write_text(std::string_view bytes) {
    std::string text;
    while (!bytes.empty()) text += tmpl::encode_rune(tmpl::take_rune(bytes).code);
    if (text.find('\n') != std::string::npos) return write_scalar(text, YAML_LITERAL_SCALAR_STYLE);
    write_scalar(text, reads_as_string(text) ? YAML_PLAIN_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
  }

  // libyaml quotes a text that the style cannot hold.
  void write_scalar(const std::string& text, yaml_scalar_style_t style) {
    const auto* bytes = reinterpret_cast<const yaml_char_t*>(text.c_str());
    emit(yaml_scalar_event_initialize(&event_, nullptr, nullptr, bytes, static_cast<int>(text.size()), 1, 1, style));
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string output_;
};

}  // namespace

std::string to_yaml(const Value& value) {
  tmpl::spend(16);  // For the emitter's buffers.
  return Emitter().run(value);
}

}  // namespace reckon::workflow_template
