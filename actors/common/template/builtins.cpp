#include "actors/common/template/builtins.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/template/error.hpp"
#include "actors/common/template/escape.hpp"
#include "actors/common/template/limits.hpp"
#include "actors/common/template/print.hpp"
#include "actors/common/template/rendering.hpp"
#include "actors/common/template/signature.hpp"

namespace reckon::tmpl {
namespace {

[[noreturn]] void incomparable(const Value& a, const Value& b) {
  throw Failure(fmt::format("{} cannot be compared with {}", describe(a), describe(b)));
}

bool equal(const Value& a, const Value& b, int depth = 0);

bool equal_records(const Value& a, const Value& b, int depth) {
  if (depth > max_depth) incomparable(a, b);
  return a.type().name == b.type().name &&
         std::equal(a.fields().begin(), a.fields().end(), b.fields().begin(), b.fields().end(),
                    [depth](const auto& x, const auto& y) {
                      return x.second.kind() == y.second.kind() &&
                             (x.second.kind() == Kind::function || equal(x.second, y.second, depth + 1));
                    });
}

bool equal(const Value& a, const Value& b, int depth) {
  if (a.absent() || b.absent()) return a.absent() == b.absent();
  if (a.kind() != b.kind()) incomparable(a, b);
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
      if (depth > 0) spend_bytes(a.string().size());  // An argument has been paid for, but not its fields.
      return a.string() == b.string();
    case Kind::record:
      return equal_records(a, b, depth);
    default:
      incomparable(a, b);
  }
}

bool less(const Value& a, const Value& b) {
  if (a.kind() == Kind::integer && b.kind() == Kind::integer) return a.integer() < b.integer();
  if (a.kind() == Kind::real && b.kind() == Kind::real) return a.real() < b.real();
  if (a.kind() == Kind::string && b.kind() == Kind::string) return a.string() < b.string();
  incomparable(a, b);
}

bool less_or_equal(const Value& a, const Value& b) { return less(a, b) || equal(a, b); }

Value equals_any(Arguments arguments) {
  return Value(std::any_of(arguments.begin() + 1, arguments.end(),
                           [&](const Value& other) { return equal(arguments[0], other); }));
}

std::size_t size_of(const Value& value) {
  if (value.kind() == Kind::string) return value.string().size();
  if (value.kind() == Kind::list) return value.list().size();
  if (value.kind() == Kind::dict) return value.dict().size();
  throw Failure("it needs a string, list or map, but has " + describe(value));
}

// An index from zero up to, but not including, `end`.
std::size_t position(const Value& index, std::size_t end) {
  if (index.kind() != Kind::integer) throw Failure("an index must be an integer, but is " + describe(index));
  if (index.integer() < 0 || static_cast<std::size_t>(index.integer()) >= end) {
    throw Failure(fmt::format("the index {} is out of range", index.integer()));
  }
  return static_cast<std::size_t>(index.integer());
}

Value element(const Value& container, const Value& index) {
  if (container.kind() == Kind::dict) {
    if (index.type().name != string_type.name) throw Failure("a key must be a string, but is " + describe(index));
    const auto found = container.dict().find(index.string());
    if (found != container.dict().end()) return found->second;
    return container.type().name == string_dict_type.name ? Value("") : Value::nil();
  }
  const std::size_t at = position(index, size_of(container));
  if (container.kind() == Kind::list) return container.list()[at];
  return Value(std::int64_t{static_cast<unsigned char>(container.string()[at])}, byte_type);
}

Value index(Arguments arguments) {
  Value value = arguments[0];
  if (value.absent()) throw Failure("there is no value to index");
  for (const Value& key : arguments.subspan(1)) value = element(value, key);
  return value;
}

Value slice(Arguments arguments) {
  const Value& whole = arguments[0];
  const bool is_string = whole.kind() == Kind::string;
  if (!is_string && whole.kind() != Kind::list) throw Failure("it needs a string or list, but has " + describe(whole));
  const Arguments indexes = arguments.subspan(1);
  if (indexes.size() > (is_string ? 2 : 3)) throw Failure("a string takes at most two indexes, and a list three");
  const std::size_t size = size_of(whole);
  std::size_t bounds[] = {0, size, size};
  for (std::size_t i = 0; i < indexes.size(); ++i) bounds[i] = position(indexes[i], size + 1);
  if (!std::is_sorted(std::begin(bounds), std::end(bounds))) throw Failure("the indexes are not in order");
  if (is_string) return Value(whole.string().substr(bounds[0], bounds[1] - bounds[0]), whole.type());
  return Value(List(whole.list().data() + bounds[0], whole.list().data() + bounds[1]), whole.type());
}

Value call(Arguments arguments) {
  if (arguments[0].kind() != Kind::function) throw Failure("it needs a function, but has " + describe(arguments[0]));
  const Function& function = arguments[0].function();
  check_arity(function, "the function", arguments.size() - 1);
  List passed;
  for (const Value& argument : arguments.subspan(1)) {
    passed.push_back(
        to_argument(argument.absent() ? Value() : argument, Origin::call, function, "the function", passed.size()));
  }
  return function.body(passed);
}

using Body = Value (*)(Arguments);

Function taking(std::size_t count, Body body) { return {std::vector<Type>(count, any_type), false, body}; }
Function taking_at_least(std::size_t count, Body body) { return {std::vector<Type>(count + 1, any_type), true, body}; }

template <std::string (*Escape)(std::string_view)>
Value escaper(Arguments arguments) {
  List shown(arguments.begin(), arguments.end());
  for (Value& value : shown) {
    if (value.absent()) value = Value(std::string(no_value));
  }
  return Value(Escape(sprint(shown)));
}

// The evaluator stops at the argument that settles `and` or `or`, so if they are called at all the last one counts.
Value last(Arguments arguments) { return arguments.back(); }

const Functions& builtins() {
  static const Functions functions = {
      {"and", taking_at_least(1, last)},
      {"or", taking_at_least(1, last)},
      {"not", taking(1, [](Arguments a) { return Value(!a[0].truth()); })},
      {"eq", taking_at_least(2, equals_any)},
      {"ne", taking(2, [](Arguments a) { return Value(!equal(a[0], a[1])); })},
      {"lt", taking(2, [](Arguments a) { return Value(less(a[0], a[1])); })},
      {"le", taking(2, [](Arguments a) { return Value(less_or_equal(a[0], a[1])); })},
      {"gt", taking(2, [](Arguments a) { return Value(!less_or_equal(a[0], a[1])); })},
      {"ge", taking(2, [](Arguments a) { return Value(!less(a[0], a[1])); })},
      {"len", taking(1, [](Arguments a) { return Value(static_cast<std::int64_t>(size_of(a[0]))); })},
      {"index", taking_at_least(1, index)},
      {"slice", taking_at_least(1, slice)},
      {"call", taking_at_least(1, call)},
      {"print", taking_at_least(0, [](Arguments a) { return Value(sprint(a)); })},
      {"println", taking_at_least(0, [](Arguments a) { return Value(sprintln(a)); })},
      {"printf",
       {{string_type, any_type}, true, [](Arguments a) { return Value(sprintf(a[0].string(), a.subspan(1))); }}},
      {"html", taking_at_least(0, escaper<escape_html>)},
      {"js", taking_at_least(0, escaper<escape_js>)},
      {"urlquery", taking_at_least(0, escaper<escape_query>)},
  };
  return functions;
}

}  // namespace

const Function* find_builtin(std::string_view name) {
  const auto found = builtins().find(name);
  return found == builtins().end() ? nullptr : &found->second;
}

bool short_circuits(const Function& function, const Value& argument) {
  static const Function* const conjunction = find_builtin("and");
  static const Function* const disjunction = find_builtin("or");
  return &function == (argument.truth() ? disjunction : conjunction);
}

}  // namespace reckon::tmpl
