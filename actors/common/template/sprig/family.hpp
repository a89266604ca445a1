// How the families of Sprig's functions are declared, and what more than one of them needs.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actors/common/template/error.hpp"
#include "actors/common/template/print.hpp"
#include "actors/common/template/rendering.hpp"
#include "actors/common/template/value.hpp"

namespace reckon::tmpl::sprig {

// `names` has a function's name and its aliases, with spaces between. The `must` form of a function is mostly an
// alias, since a panic fails a Go template just as an error does.
struct Table {
  using Body = Value (*)(Arguments);
  void add(std::string_view names, std::initializer_list<Type> parameters, Body body);
  void add_variadic(std::string_view names, std::initializer_list<Type> parameters, Body body);

  Functions functions;
};

void add_conversions(Table& table);
void add_decimals(Table& table);
void add_defaults(Table& table);
void add_dictionaries(Table& table);
void add_durations(Table& table);
void add_encodings(Table& table);
void add_json(Table& table);
void add_letter_case(Table& table);
void add_lists(Table& table);
void add_maths(Table& table);
void add_paths(Table& table);
void add_regex(Table& table);
void add_strings(Table& table);
void add_types(Table& table);
void add_urls(Table& table);
void add_versions(Table& table);

inline constexpr auto npos = std::string_view::npos;

// conversions.cpp. What is no number, and does not spell one, is zero.
std::int64_t to_integer(const Value& value);
double to_real(const Value& value);
std::optional<std::int64_t> parse_integer(std::string_view text, int base);  // A sign is allowed, a prefix is not.
std::string to_text(const Value& value);
std::vector<std::string> to_texts(const Value& value);  // Of a list's items that are not nil, or of a lone value.
Value text_value(std::string_view text);
Value text_list(const std::vector<std::string_view>& texts);
Value stored(const Value& value);  // As a list or dict holds it, where no value is nil.

// strings.cpp. These take linear time, whatever the texts.
std::vector<std::string_view> split(std::string_view text, std::string_view separator, std::int64_t most = -1);
std::string replace(std::string_view text, std::string_view old_part, std::string_view new_part);

// letter_case.cpp
bool is_space(char32_t code);

// types.cpp
bool deep_equal(const Value& a, const Value& b);

}  // namespace reckon::tmpl::sprig
