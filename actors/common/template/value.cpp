#include "actors/common/template/value.hpp"

#include <cassert>

#include "actors/common/template/limits.hpp"
#include "actors/common/template/rendering.hpp"

namespace reckon::tmpl {
namespace {

using Doomed = std::vector<std::pair<void*, void (*)(void*)>>;
thread_local Doomed* doomed = nullptr;

// A loop can nest lists far deeper than the stack would bear, so containers are destroyed in turn, not recursively.
void destroy_in_turn(void* contents, void (*destroy)(void*)) {
  if (doomed != nullptr) return doomed->push_back({contents, destroy});
  Doomed waiting;
  doomed = &waiting;
  destroy(contents);
  while (!waiting.empty()) {
    const auto [next, destroy_next] = waiting.back();
    waiting.pop_back();
    destroy_next(next);
  }
  doomed = nullptr;
}

template <class Container>
std::shared_ptr<void> share(Container contents) {
  return {new Container(std::move(contents)), [](Container* unused) {
            destroy_in_turn(unused, [](void* pointer) { delete static_cast<Container*>(pointer); });
          }};
}

// Every nil list shares these contents, by which it is known.
const std::shared_ptr<void>& nil_list() {
  static const std::shared_ptr<void> contents = std::make_shared<List>();
  return contents;
}

}  // namespace

Value Value::nil() {
  Value value;
  value.type_.kind = Kind::nil;
  return value;
}

Value Value::nil(Type type) {
  if (type.kind == Kind::dict) return Value(Dict(), type);
  Value value;
  value.type_ = {type.is_pointer() ? Kind::nil : type.kind, type.name};
  if (value.kind() == Kind::list) value.data_ = nil_list();
  return value;
}

Value::Value(std::string text, Type type) : type_(type), data_(std::make_shared<std::string>(std::move(text))) {
  spend(1 + string().size() / bytes_per_step);
}

Value::Value(List items, Type type) : type_(type), data_(share(std::move(items))) { spend(1 + list().size()); }

Value::Value(Dict entries, Type type) : type_(type), data_(share(std::move(entries))) {
  spend(1);
  for (const auto& entry : dict()) spend(steps_per_entry + entry.first.size() / bytes_per_step);
}

Value::Value(Fields fields, std::string_view type_name)
    : type_{Kind::record, type_name}, data_(std::make_shared<Fields>(std::move(fields))) {
  spend(steps_per_entry * this->fields().size());
}

Value::Value(Function function)
    : type_{Kind::function, "func"}, data_(std::make_shared<Function>(std::move(function))) {}

Value Value::from_json(const Json& json, Type whole) {
  switch (json.type()) {
    case Json::Type::null:
      break;
    case Json::Type::boolean:
      return Value(json.boolean());
    case Json::Type::integer:
      return whole.kind == Kind::real ? Value(static_cast<double>(json.integer())) : Value(json.integer(), whole);
    case Json::Type::real:
      return Value(json.real());
    case Json::Type::string:
      return Value(json.string());
    case Json::Type::array: {
      List items;
      for (const Json& item : json.items()) items.push_back(from_json(item, whole));
      return Value(std::move(items));
    }
    case Json::Type::object: {
      Dict entries;
      for (const auto& [key, member] : json.members())
        entries.emplace_hint(entries.end(), key, from_json(member, whole));
      return Value(std::move(entries));
    }
  }
  return nil();
}

bool Value::is_nil() const { return kind() == Kind::list ? &list() == nil_list().get() : absent(); }

const Function* Value::method(std::string_view name) const {
  if (kind() != Kind::record) return nullptr;
  for (const auto& [field_name, field] : fields()) {
    if (field.kind() == Kind::function && field_name == name) return &field.function();
  }
  return nullptr;
}

bool Value::truth() const {
  if (type_.is_pointer()) return !absent();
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
