// The values that templates compute with, modelled on what Go's reflection shows to text/template.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "events/json.hpp"

namespace reckon::tmpl {

class Value;
struct Function;
using List = std::vector<Value>;
using Dict = std::map<std::string, Value, std::less<>>;
using Fields = std::vector<std::pair<std::string, Value>>;  // A struct's fields, in the order of their declaration.

enum class Kind : std::uint8_t {
  missing,  // No value at all: a map's absent key, or no data.
  nil,      // A null within a list, map or struct. Unlike a missing value, it is an error to take a field of it.
  boolean,
  integer,
  real,
  complex,
  string,
  list,
  dict,
  record,  // A struct: a field that it lacks is an error.
  function,
};

// A Go type. The name decides what a parameter accepts, and is what `%T` prints; its text must be static.
struct Type {
  Kind kind = Kind::missing;
  std::string_view name;

  // A pointer is held as what it points to, or as nil. It differs in being true whenever it is not nil.
  constexpr bool is_pointer() const { return name.starts_with('*'); }
};

inline constexpr Type any_type{Kind::missing, "interface {}"};
inline constexpr Type bool_type{Kind::boolean, "bool"};
inline constexpr Type int_type{Kind::integer, "int"};
inline constexpr Type int64_type{Kind::integer, "int64"};
inline constexpr Type byte_type{Kind::integer, "uint8"};
inline constexpr Type float_type{Kind::real, "float64"};
inline constexpr Type complex_type{Kind::complex, "complex128"};
inline constexpr Type string_type{Kind::string, "string"};
inline constexpr Type list_type{Kind::list, "[]interface {}"};
inline constexpr Type string_list_type{Kind::list, "[]string"};
inline constexpr Type dict_type{Kind::dict, "map[string]interface {}"};
inline constexpr Type string_dict_type{Kind::dict, "map[string]string"};  // `index` gives "" for a key that it lacks.

// Cheap to copy. Copies share their contents, so that a change to a dict is seen through all of them, as in Go.
// An accessor may be called only on a value of its kind. Within a rendering, making one spends steps (rendering.hpp).
class Value {
 public:
  Value() = default;  // Missing.
  static Value nil();
  // A nil pointer or list, or an empty map. Only JSON and `deepEqual` tell a nil list from another empty one.
  static Value nil(Type type);
  explicit Value(bool value, Type type = bool_type) : type_(type), data_(value) {}
  explicit Value(std::int64_t value, Type type = int_type) : type_(type), data_(value) {}
  explicit Value(double value, Type type = float_type) : type_(type), data_(value) {}
  explicit Value(std::complex<double> value) : type_(complex_type), data_(value) {}
  explicit Value(std::string text, Type type = string_type);
  explicit Value(const char* text) : Value(std::string(text)) {}
  explicit Value(List items, Type type = list_type);
  explicit Value(Dict entries, Type type = dict_type);
  Value(Fields fields, std::string_view type_name);
  explicit Value(Function function);  // For `call`; as a struct's field, it is a method.

  // Objects become dicts, whole numbers `whole` and other numbers `float64`.
  static Value from_json(const Json& json, Type whole = int_type);

  Kind kind() const { return type_.kind; }
  const Type& type() const { return type_; }
  bool absent() const { return kind() == Kind::missing || kind() == Kind::nil; }
  bool is_nothing() const { return absent() && !type_.is_pointer(); }  // Go's nil interface.
  bool is_nil() const;                                                 // Absent, or a nil list.
  bool truth() const;  // What `if` sees: false for an absent, zero or empty value.

  bool boolean() const { return std::get<bool>(data_); }
  std::int64_t integer() const { return std::get<std::int64_t>(data_); }
  double real() const { return std::get<double>(data_); }
  std::complex<double> complex() const { return std::get<std::complex<double>>(data_); }
  const std::string& string() const { return shared<std::string>(Kind::string); }
  const List& list() const { return shared<List>(Kind::list); }
  Dict& dict() const { return shared<Dict>(Kind::dict); }
  const Fields& fields() const { return shared<Fields>(Kind::record); }
  const Function& function() const { return shared<Function>(Kind::function); }
  const Function* method(std::string_view name) const;  // Null unless this is a struct that has it.

 private:
  template <class Contents>
  Contents& shared(Kind wanted) const {
    return *static_cast<Contents*>(contents(wanted));
  }
  void* contents(Kind wanted) const;

  Type type_{Kind::missing, "<nil>"};
  std::variant<bool, std::int64_t, double, std::complex<double>, std::shared_ptr<void>> data_;
};

using Arguments = std::span<const Value>;

// The engine checks the number and types of the arguments before it calls `body`, which may throw Failure.
//
// As in Go, a constant converts to any type of its kind, while a computed argument must have exactly the parameter's
// type. `any_type` takes everything.
struct Function {
  std::vector<Type> parameters;
  bool variadic = false;  // The last parameter stands for any number of arguments, or none.
  std::function<Value(Arguments)> body;
};

using Functions = std::map<std::string, Function, std::less<>>;

}  // namespace reckon::tmpl
