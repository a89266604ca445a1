// Making, reading and filtering lists, and counting.
#include <fmt/core.h>

#include <algorithm>

#include "actors/common/template/signature.hpp"
#include "actors/common/template/sprig/family.hpp"

namespace reckon::tmpl::sprig {
namespace {

Arguments items_of(const Value& list) {
  if (list.kind() != Kind::list) throw Failure("it needs a list, but has " + describe(list));
  return list.list();
}

void extend(List& list, Arguments items) {
  check_items(list.size() + items.size());
  for (const Value& item : items) list.push_back(stored(item));
}

Value list_of(Arguments front, Arguments back = {}, Type type = list_type) {
  List items;
  items.reserve(front.size() + back.size());
  extend(items, front);
  extend(items, back);
  return Value(std::move(items), type);
}

Value concatenated(Arguments lists) {
  List items;
  for (const Value& list : lists) extend(items, items_of(list));
  items.shrink_to_fit();
  return items.empty() ? Value::nil(list_type) : Value(std::move(items));
}

Value first(Arguments arguments) { return items_of(arguments[0]).empty() ? Value() : arguments[0].list().front(); }
Value last(Arguments arguments) { return items_of(arguments[0]).empty() ? Value() : arguments[0].list().back(); }

Value all_but_one(const Value& list, std::size_t start) {
  const Arguments items = items_of(list);
  return items.empty() ? Value::nil(list_type) : list_of(items.subspan(start, items.size() - 1));
}

Value reversed(Arguments arguments) {
  const Arguments items = items_of(arguments[0]);
  return Value(List(items.rbegin(), items.rend()));
}

Value slice(Arguments arguments) {
  const Arguments items = items_of(arguments[0]);
  if (items.empty()) return {};
  const std::int64_t start = arguments.size() > 1 ? to_integer(arguments[1]) : 0;
  const std::int64_t end = arguments.size() > 2 ? to_integer(arguments[2]) : std::ssize(items);
  if (start < 0 || start > end || end > std::ssize(items)) {
    throw Failure(fmt::format("a list of {} items has no part from {} to {}", items.size(), start, end));
  }
  return list_of(items.subspan(start, end - start), {}, arguments[0].type());
}

Value chunks(Arguments arguments) {
  if (arguments[0].integer() < 1) throw Failure("the size of a chunk must be positive");
  List parts;
  for (Arguments rest = items_of(arguments[1]); !rest.empty(); rest = rest.subspan(parts.back().list().size())) {
    parts.push_back(list_of(rest.first(std::min<std::size_t>(arguments[0].integer(), rest.size()))));
  }
  return Value(std::move(parts), {Kind::list, "[][]interface {}"});
}

bool holds(Arguments items, const Value& wanted) {
  return std::any_of(items.begin(), items.end(), [&](const Value& item) { return deep_equal(item, wanted); });
}

template <class Keep>
Value filtered(const Value& list, const Keep& keep) {
  List kept;
  spend_bytes(items_of(list).size());
  for (const Value& item : list.list()) {
    if (keep(item, kept)) kept.push_back(item);
  }
  return Value(std::move(kept));
}

Value compact(Arguments arguments) {
  return filtered(arguments[0], [](const Value& item, const List&) { return item.truth(); });
}

Value unique(Arguments arguments) {
  return filtered(arguments[0], [](const Value& item, const List& kept) { return !holds(kept, item); });
}

Value without(Arguments arguments) {
  return filtered(arguments[0], [&](const Value& item, const List&) { return !holds(arguments.subspan(1), item); });
}

Value sorted(Arguments arguments) {
  const auto texts = arguments[0].kind() == Kind::list ? to_texts(arguments[0]) : std::vector{to_text(arguments[0])};
  std::vector<std::string_view> order(texts.begin(), texts.end());
  std::sort(order.begin(), order.end());
  return text_list(order);
}

// From `start` towards `end`. A step of zero, or one that leads away, gives none.
Value count(std::int64_t start, std::int64_t end, std::int64_t step, bool with_end = false) {
  List numbers;
  if (step != 0 && (end < start) == (step < 0)) {
    for (std::int64_t next = start; next == end ? with_end : (next < end) == (step > 0);) {
      check_items(numbers.size() + 1);
      numbers.emplace_back(next);
      if (__builtin_add_overflow(next, step, &next)) break;
    }
  }
  numbers.shrink_to_fit();
  return Value(std::move(numbers), {Kind::list, "[]int"});
}

// `seq END`, `seq START END` or `seq START STEP END`.
Value sequence(Arguments arguments) {
  if (arguments.empty() || arguments.size() > 3) return Value("");
  const std::int64_t start = arguments.size() > 1 ? arguments[0].integer() : 1;
  const std::int64_t end = arguments.back().integer();
  const std::int64_t step = arguments.size() == 3 ? arguments[1].integer() : end < start ? -1 : 1;
  const std::string bracketed = to_text(count(start, end, step, true));
  return Value(bracketed.substr(1, bracketed.size() - 2));
}

}  // namespace

void add_lists(Table& table) {
  const Type any = any_type;
  table.add_variadic("list tuple", {any}, [](Arguments a) { return list_of(a); });
  table.add("append push mustAppend mustPush", {any, any},
            [](Arguments a) { return list_of(items_of(a[0]), a.last(1)); });
  table.add("prepend mustPrepend", {any, any}, [](Arguments a) { return list_of(a.last(1), items_of(a[0])); });
  table.add_variadic("concat", {any}, concatenated);
  table.add("first mustFirst", {any}, first);
  table.add("last mustLast", {any}, last);
  table.add("rest mustRest", {any}, [](Arguments a) { return all_but_one(a[0], 1); });
  table.add("initial mustInitial", {any}, [](Arguments a) { return all_but_one(a[0], 0); });
  table.add("reverse mustReverse", {any}, reversed);
  table.add_variadic("slice mustSlice", {any, any}, slice);
  table.add("chunk mustChunk", {int_type, any}, chunks);
  table.add("has mustHas", {any, any},
            [](Arguments a) { return Value(!a[1].is_nothing() && holds(items_of(a[1]), a[0])); });
  table.add("compact mustCompact", {any}, compact);
  table.add("uniq mustUniq", {any}, unique);
  table.add_variadic("without mustWithout", {any, any}, without);
  table.add("sortAlpha", {any}, sorted);
  table.add("until", {int_type}, [](Arguments a) { return count(0, a[0].integer(), a[0].integer() < 0 ? -1 : 1); });
  table.add("untilStep", {int_type, int_type, int_type},
            [](Arguments a) { return count(a[0].integer(), a[1].integer(), a[2].integer()); });
  table.add_variadic("seq", {int_type}, sequence);
}

}  // namespace reckon::tmpl::sprig
