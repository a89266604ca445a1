// Semantic versions, and constraints on them such as ">=1.2, <2 || ^3.1".
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "actors/common/template/sprig/family.hpp"
#include "actors/common/template/sprig/json.hpp"
#include "actors/common/template/unicode.hpp"

namespace reckon::tmpl::sprig {
namespace {

constexpr std::string_view version_type_name = "*semver.Version";

struct Version {
  std::array<std::int64_t, 3> numbers{};
  std::string prerelease;
  std::string metadata;
  std::size_t given = 0;  // How many numbers come before the first that is missing or a wildcard.
};

Version parse_version(const std::string& text, bool with_wildcards = false) {
  static const RE2 form(R"(v?(\d+|[xX*])(?:\.(\d+|[xX*]))?(?:\.(\d+|[xX*]))?)"
                        R"((?:-([-[:alnum:]]+(?:\.[-[:alnum:]]+)*))?(?:\+([-[:alnum:]]+(?:\.[-[:alnum:]]+)*))?)");
  static const RE2 padded_number(R"((?:^|\.)0\d+(?:\.|$))");
  spend(4 + text.size());
  Version version;
  std::array<std::string, 3> parts;
  bool valid = RE2::FullMatch(text, form, &parts[0], &parts[1], &parts[2], &version.prerelease, &version.metadata) &&
               !RE2::PartialMatch(version.prerelease, padded_number);
  for (const std::string& part : parts) {
    if (part.empty() || (with_wildcards && part.find_first_of("xX*") == 0)) break;
    const std::optional<std::int64_t> number = parse_integer(part, 10);
    valid = valid && number;
    version.numbers[version.given++] = number.value_or(0);
  }
  if (!valid) throw Failure(excerpt(text) + " is not a semantic version");
  return version;
}

template <class Ordered>
int order(const Ordered& a, const Ordered& b) {
  return a < b ? -1 : b < a ? 1 : 0;
}

// Numbers come before words.
int compare_identifiers(std::string_view a, std::string_view b) {
  const auto rank = [](std::string_view text) {
    return std::pair(text.find_first_not_of("0123456789") == npos ? text.size() : npos, text);
  };
  return order(rank(a), rank(b));
}

int compare(const Version& a, const Version& b) {
  if (a.numbers != b.numbers) return order(a.numbers, b.numbers);
  if (a.prerelease.empty() || b.prerelease.empty()) return order(a.prerelease.empty(), b.prerelease.empty());
  spend_bytes(a.prerelease.size() + b.prerelease.size());
  const std::vector<std::string_view> left = split(a.prerelease, ".");
  const std::vector<std::string_view> right = split(b.prerelease, ".");
  for (std::size_t i = 0; i < left.size() && i < right.size(); ++i) {
    if (left[i] != right[i]) return compare_identifiers(left[i], right[i]);
  }
  return order(left.size(), right.size());
}

bool satisfies(const Version& version, std::string_view relation, const Version& bound) {
  const int whole = compare(version, bound);
  const auto shares = [&](std::size_t count) {
    return std::equal(bound.numbers.begin(), bound.numbers.begin() + count, version.numbers.begin());
  };
  const bool partial = bound.given == 1 || bound.given == 2;
  const bool within = partial && shares(bound.given);  // As 1.2.5 is within 1.2.x.
  if (relation == "<") return whole < 0;
  if (relation == ">=" || relation == "=>") return whole >= 0;
  if (relation == ">") return whole > 0 && !within;
  if (relation == "<=" || relation == "=<") return whole <= 0 || within || (bound.given == 0 && shares(2));
  if (relation == "!=") return whole != 0 && !(within && (bound.given == 1 || version.prerelease == bound.prerelease));
  if (relation == "^") {
    return whole >= 0 && shares(bound.numbers[0] > 0 || bound.given == 1   ? 1
                                : bound.numbers[1] > 0 || bound.given == 2 ? 2
                                                                           : 3);
  }
  if (!relation.starts_with('~') && bound.given == 3) return whole == 0;
  return whole >= 0 && ((!partial && bound.numbers == Version().numbers) || shares(bound.given == 1 ? 1 : 2));
}

// A prerelease satisfies only terms of which one names a prerelease.
bool satisfies_all(const Version& version, std::string_view terms) {
  static const RE2 term(R"(\s*(!=|>=|=>|<=|=<|~>|[=><~^]?)\s*([^\s,]+)(\s*,|\s+|$))");
  re2::StringPiece rest(terms.data(), terms.size());
  bool satisfied = true;
  bool admitted = version.prerelease.empty();
  std::string relation, text, separator;
  do {
    if (!RE2::Consume(&rest, term, &relation, &text, &separator))
      throw Failure(excerpt(terms) + " is not a constraint on versions");
    const Version bound = parse_version(text, true);
    satisfied = satisfied && satisfies(version, relation, bound);
    admitted = admitted || !bound.prerelease.empty();
  } while (!rest.empty() || separator.ends_with(','));
  return satisfied && admitted;
}

Value meets_constraint(Arguments arguments) {
  static const RE2 range(R"(([-+.*[:alnum:]]+)\s+-\s+([-+.*[:alnum:]]+))");
  std::string constraint = arguments[0].string();
  spend(constraint.size());
  RE2::GlobalReplace(&constraint, range, R"(>=\1, <=\2)");
  const Version version = parse_version(arguments[1].string());
  bool satisfied = false;
  for (const std::string_view terms : split(constraint, "||")) satisfied = satisfies_all(version, terms) || satisfied;
  return Value(satisfied);
}

std::string spelled(const Version& version) {
  return fmt::format("{}.{}.{}{}{}{}{}", version.numbers[0], version.numbers[1], version.numbers[2],
                     version.prerelease.empty() ? "" : "-", version.prerelease, version.metadata.empty() ? "" : "+",
                     version.metadata);
}

Value getter(const Value& result) {
  return Value(Function{{}, false, [result](Arguments) { return result; }});
}

Value comparer(const Value& original, Value (*answer)(int)) {
  return Value(Function{{{Kind::record, version_type_name}}, false, [original, answer](Arguments a) {
                          if (a[0].absent()) throw Failure("there is no version to compare with");
                          const Value other = a[0].method("Original")->body({});
                          return answer(compare(parse_version(original.string()), parse_version(other.string())));
                        }});
}

Value version_value(const Value& original);

// Raises one number and zeroes those after it. The next patch of a prerelease is its release.
Value raiser(const Value& original, std::size_t place) {
  return Value(Function{{}, false, [original, place](Arguments) {
                          const Version old = parse_version(original.string());
                          if (old.numbers[place] == INT64_MAX) throw Failure("the number is too large");
                          Version next;
                          std::copy_n(old.numbers.begin(), place + 1, next.numbers.begin());
                          if (place < 2 || old.prerelease.empty()) ++next.numbers[place];
                          return version_value(Value((original.string().starts_with('v') ? "v" : "") + spelled(next)));
                        }});
}

Value version_value(const Value& original) {
  constexpr Type number_type{Kind::integer, "uint64"};
  const Version version = parse_version(original.string());
  const Value text = getter(Value(spelled(version)));
  Fields fields;
  const auto add = [&](std::string_view name, const Value& field) { fields.emplace_back(name, field); };
  add("original", original);  // For `deepEqual`.
  add("Original", getter(original));
  add("String", text);
  add(json_method, text);
  add("Major", getter(Value(version.numbers[0], number_type)));
  add("Minor", getter(Value(version.numbers[1], number_type)));
  add("Patch", getter(Value(version.numbers[2], number_type)));
  add("Prerelease", getter(Value(version.prerelease)));
  add("Metadata", getter(Value(version.metadata)));
  add("IncMajor", raiser(original, 0));
  add("IncMinor", raiser(original, 1));
  add("IncPatch", raiser(original, 2));
  add("Compare", comparer(original, [](int sign) { return Value(std::int64_t{sign}); }));
  add("Equal", comparer(original, [](int sign) { return Value(sign == 0); }));
  add("LessThan", comparer(original, [](int sign) { return Value(sign < 0); }));
  add("LessThanEqual", comparer(original, [](int sign) { return Value(sign <= 0); }));
  add("GreaterThan", comparer(original, [](int sign) { return Value(sign > 0); }));
  add("GreaterThanEqual", comparer(original, [](int sign) { return Value(sign >= 0); }));
  spend(4 * fields.size());  // A method takes more memory than other fields.
  return {std::move(fields), version_type_name};
}

}  // namespace

void add_versions(Table& table) {
  table.add("semver", {string_type}, [](Arguments a) { return version_value(a[0]); });
  table.add("semverCompare", {string_type, string_type}, meets_constraint);
}

}  // namespace reckon::tmpl::sprig
