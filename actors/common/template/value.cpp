#include "actors/common/template/value.hpp"

#include <cassert>

namespace reckon::tmpl {

Value Value::nil() {
  Value value;
  value.type_.kind = Kind::nil;
  return value;
}

Value::Value(std::string text, Type type) : type_(type), data_(std::make_shared<std::string>(std::move(text))) {}
Value::Value(List items, Type type) : type_(type), data_(std::make_shared<List>(std::move(items))) {}
Value::Value(Dict entries, Type type) : type_(type), data_(std::make_shared<Dict>(std::move(entries))) {}
Value::Value(Fields fields, std::string_view type_name)
    : type_{Kind::record, type_name}, data_(std::make_shared<Fields>(std::move(fields))) {}
Value::Value(Function function)
    : type_{Kind::function, "func"}, data_(std::make_shared<Function>(std::move(function))) {}

Value Value::from_json(const Json& json) {
  switch (json.type()) {
    case Json::Type::null:
      break;
    case Json::Type::boolean:
      return Value(json.boolean());
    case Json::Type::integer:
      return Value(json.integer());
    case Json::Type::real:
      return Value(json.real());
    case Json::Type::string:
      return Value(json.string());
    case Json::Type::array: {
      List items;
      for (const Json& item : json.items()) items.push_back(from_json(item));
      return Value(std::move(items));
    }
    case Json::Type::object: {
      Dict entries;
      for (const auto& [key, member] : json.members()) entries.emplace_hint(entries.end(), key, from_json(member));
      return Value(std::move(entries));
    }
  }
  return nil();
}

bool Value::truth() const {
  switch (kind()) {
    case Kind::boolean:
      return boolean();
    case Kind::integer:
      return integer() != 0;
    case Kind::real:
      return real() != 0;
    case Kind::complex:
      return complex() != 0.0;
    case Kind::string:
      return !string().empty();
    case Kind::list:
      return !list().empty();
    case Kind::dict:
      return !dict().empty();
    default:
      return !absent();
  }
}

void* Value::contents([[maybe_unused]] Kind wanted) const {
  assert(kind() == wanted);
  return std::get<std::shared_ptr<void>>(data_).get();
}

}  // namespace reckon::tmpl
