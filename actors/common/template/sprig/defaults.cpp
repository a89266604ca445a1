// Choosing among values by whether they are empty, which is to say false for `if`; and giving up.
#include <algorithm>

#include "actors/common/template/sprig/family.hpp"
#include "actors/common/template/unicode.hpp"

namespace reckon::tmpl::sprig {
namespace {

bool is_set(const Value& value) { return value.truth(); }

Value coalesce(Arguments arguments) {
  const auto found = std::find_if(arguments.begin(), arguments.end(), is_set);
  return found == arguments.end() ? Value() : *found;
}

Value give_up(Arguments arguments) {
  constexpr std::size_t max_message_bytes = 512;
  throw Failure(quote(std::string_view(arguments[0].string()).substr(0, max_message_bytes)));
}

}  // namespace

void add_defaults(Table& table) {
  table.add_variadic("default", {any_type, any_type},
                     [](Arguments a) { return a[a.size() > 1 && a[1].truth() ? 1 : 0]; });
  table.add("empty", {any_type}, [](Arguments a) { return Value(!a[0].truth()); });
  table.add_variadic("coalesce", {any_type}, coalesce);
  table.add_variadic("all", {any_type}, [](Arguments a) { return Value(std::all_of(a.begin(), a.end(), is_set)); });
  table.add_variadic("any", {any_type}, [](Arguments a) { return Value(std::any_of(a.begin(), a.end(), is_set)); });
  table.add("ternary", {any_type, any_type, bool_type}, [](Arguments a) { return a[a[2].boolean() ? 0 : 1]; });
  table.add("fail", {string_type}, give_up);
}

}  // namespace reckon::tmpl::sprig
