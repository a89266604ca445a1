// What Go's reflection says of a value.
#include <algorithm>

#include "actors/common/template/sprig/family.hpp"

namespace reckon::tmpl::sprig {
namespace {

std::string_view kind_of(const Value& value) {
  if (value.is_nothing()) return "invalid";
  if (value.type().is_pointer()) return "ptr";
  switch (value.kind()) {
    case Kind::list:
      return "slice";
    case Kind::dict:
      return "map";
    case Kind::record:
      return "struct";
    default:
      return value.type().name;
  }
}

Value type_is_like(Arguments arguments) {
  const Type& type = arguments[1].type();
  return Value(type.name == arguments[0].string() ||
               (type.is_pointer() && type.name.substr(1) == arguments[0].string()));
}

bool same_text(const std::string& a, const std::string& b) {
  if (a.size() == b.size()) spend_bytes(a.size() / 4);
  return a == b;
}

bool same(const Value& a, const Value& b, int depth) {
  check_depth(depth);
  spend_bytes(2);
  if (a.type().name != b.type().name) return false;
  if (a.is_nil() || b.is_nil()) return a.is_nil() == b.is_nil();
  const auto same_item = [depth](const Value& x, const Value& y) { return same(x, y, depth + 1); };
  const auto same_entry = [&](const auto& x, const auto& y) {
    return same_text(x.first, y.first) && same_item(x.second, y.second);
  };
  switch (a.kind()) {
    case Kind::boolean:
      return a.boolean() == b.boolean();
    case Kind::integer:
      return a.integer() == b.integer();
    case Kind::real:
      return a.real() == b.real();
    case Kind::complex:
      return a.complex() == b.complex();
    case Kind::string:
      return same_text(a.string(), b.string());
    case Kind::list:
      return std::equal(a.list().begin(), a.list().end(), b.list().begin(), b.list().end(), same_item);
    case Kind::dict:
      return &a.dict() == &b.dict() ||
             std::equal(a.dict().begin(), a.dict().end(), b.dict().begin(), b.dict().end(), same_entry);
    case Kind::record:
      return std::equal(a.fields().begin(), a.fields().end(), b.fields().begin(), b.fields().end(), same_entry);
    default:
      return true;  // A method of two structs of one type.
  }
}

}  // namespace

bool deep_equal(const Value& a, const Value& b) { return same(a, b, 0); }

void add_types(Table& table) {
  table.add("typeOf", {any_type}, [](Arguments a) { return text_value(a[0].type().name); });
  table.add("typeIs", {string_type, any_type}, [](Arguments a) { return Value(a[0].string() == a[1].type().name); });
  table.add("typeIsLike", {string_type, any_type}, type_is_like);
  table.add("kindOf", {any_type}, [](Arguments a) { return text_value(kind_of(a[0])); });
  table.add("kindIs", {string_type, any_type}, [](Arguments a) { return Value(a[0].string() == kind_of(a[1])); });
  table.add("deepEqual", {any_type, any_type}, [](Arguments a) { return Value(deep_equal(a[0], a[1])); });
}

}  // namespace reckon::tmpl::sprig
