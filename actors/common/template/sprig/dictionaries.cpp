// Making, reading, changing and merging dicts. Where Go's order is random, ours is that of the keys.
#include "actors/common/template/signature.hpp"
#include "actors/common/template/sprig/family.hpp"

namespace reckon::tmpl::sprig {
namespace {

const Value* entry(const Value& dict, const std::string& key) {
  spend_bytes(key.size());
  const auto found = dict.dict().find(key);
  return found == dict.dict().end() ? nullptr : &found->second;
}

Value dictionary(Arguments arguments) {
  Dict entries;
  for (std::size_t i = 0; i < arguments.size(); i += 2) {
    entries[to_text(arguments[i])] = i + 1 < arguments.size() ? stored(arguments[i + 1]) : Value("");
  }
  return Value(std::move(entries));
}

Value get(Arguments arguments) {
  const Value* found = entry(arguments[0], arguments[1].string());
  return found != nullptr ? *found : Value("");
}

Value set(Arguments arguments) {
  change_entry(arguments[0], arguments[1].string(), stored(arguments[2]));
  return arguments[0];
}

Value unset(Arguments arguments) {
  change_entry(arguments[0], arguments[1].string(), std::nullopt);
  return arguments[0];
}

// `dig KEY... DEFAULT DICT`
Value dig(Arguments arguments) {
  const Arguments path = arguments.first(arguments.size() - 2);
  for (const Value& key : path) {
    if (key.type().name != string_type.name) throw Failure("a key must be a string, but is " + describe(key));
  }
  const Value* reached = &arguments.back();
  for (const Value& key : path) {
    if (reached->type().name != dict_type.name) throw Failure("it needs a dict, but has " + describe(*reached));
    reached = entry(*reached, key.string());
    if (reached == nullptr) return arguments[path.size()];
  }
  return *reached;
}

Value pluck(Arguments arguments) {
  List items;
  for (const Value& dict : arguments.subspan(1)) {
    if (const Value* found = entry(dict, arguments[0].string())) items.push_back(*found);
  }
  return Value(std::move(items));
}

Value keys(Arguments dicts) {
  std::vector<std::string_view> names;
  for (const Value& dict : dicts) {
    check_items(names.size() + dict.dict().size());
    for (const auto& member : dict.dict()) names.emplace_back(member.first);
  }
  return text_list(names);
}

Value values(Arguments arguments) {
  List items;
  for (const auto& member : arguments[0].dict()) items.push_back(member.second);
  return Value(std::move(items));
}

Value pick(Arguments arguments) {
  Dict entries;
  for (const Value& key : arguments.subspan(1)) {
    if (const Value* found = entry(arguments[0], key.string())) entries[key.string()] = *found;
  }
  return Value(std::move(entries));
}

Value omit(Arguments arguments) {
  Dict entries = arguments[0].dict();
  for (const Value& key : arguments.subspan(1)) entries.erase(key.string());
  return Value(std::move(entries));
}

// Dicts on both sides are merged. Otherwise the target's value stays, unless it is empty or is to be overwritten.
void merge_into(const Value& target, const Value& source, bool overwrite, int depth) {
  check_depth(depth);
  const Value offers(source.dict());  // A copy, since the source may be the target or part of it.
  for (const auto& [key, offered] : offers.dict()) {
    if (offered.is_nothing() && !overwrite) continue;
    const Value* found = entry(target, key);
    const Value present = found != nullptr ? *found : Value();
    const bool both_dicts = present.kind() == Kind::dict && offered.kind() == Kind::dict;
    if (both_dicts) merge_into(present, offered, overwrite, depth + 1);
    if (present.truth() && (both_dicts || !overwrite)) continue;
    if (target.type().name == string_dict_type.name && offered.kind() != Kind::string) {
      throw Failure("a map of strings cannot hold " + describe(offered));
    }
    change_entry(target, key, offered);
  }
}

Value merge(Arguments dicts, bool overwrite) {
  for (const Value& source : dicts.subspan(1)) merge_into(dicts[0], source, overwrite, 0);
  return dicts[0];
}

// Only dicts can change, and no struct holds one that a function would take.
Value deep_copy(const Value& value, int depth) {
  check_depth(depth);
  if (value.kind() == Kind::list && !value.list().empty()) {
    spend(value.list().size());  // In advance: a list that holds its own holder is copied again at each level.
    List items = value.list();
    for (Value& item : items) item = deep_copy(item, depth + 1);
    return Value(std::move(items), value.type());
  }
  if (value.kind() != Kind::dict) return value;
  Value copy(value.dict(), value.type());
  for (auto& member : copy.dict()) member.second = deep_copy(member.second, depth + 1);
  return copy;
}

}  // namespace

void add_dictionaries(Table& table) {
  const Type dict = dict_type;
  table.add_variadic("dict", {any_type}, dictionary);
  table.add("get", {dict, string_type}, get);
  table.add("set", {dict, string_type, any_type}, set);
  table.add("unset", {dict, string_type}, unset);
  table.add("hasKey", {dict, string_type}, [](Arguments a) { return Value(entry(a[0], a[1].string()) != nullptr); });
  table.add_variadic("dig", {any_type, any_type, any_type, any_type}, dig);
  table.add_variadic("pluck", {string_type, dict}, pluck);
  table.add_variadic("keys", {dict}, keys);
  table.add("values", {dict}, values);
  table.add_variadic("pick", {dict, string_type}, pick);
  table.add_variadic("omit", {dict, string_type}, omit);
  table.add_variadic("merge mustMerge", {dict, dict}, [](Arguments a) { return merge(a, false); });
  table.add_variadic("mergeOverwrite mustMergeOverwrite", {dict, dict}, [](Arguments a) { return merge(a, true); });
  table.add("deepCopy mustDeepCopy", {any_type}, [](Arguments a) {
    if (a[0].is_nothing()) throw Failure("there is no value to copy");
    return deep_copy(a[0], 0);
  });
}

}  // namespace reckon::tmpl::sprig
