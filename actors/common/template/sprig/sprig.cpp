#include "actors/common/template/sprig/sprig.hpp"

#include "actors/common/template/sprig/family.hpp"

namespace reckon::tmpl {
namespace sprig {
namespace {

void add_all(Functions& functions, std::string_view names, const Function& function) {
  for (const std::string_view name : split(names, " ")) functions.emplace(name, function);
}

void add_lacking(Table& table) {
  const auto lack = [&](std::string_view names, const char* reason) {
    const auto refuse = [reason](Arguments) -> Value {
      throw Failure(std::string("reckon does not have this function, since ") + reason);
    };
    add_all(table.functions, names, {{any_type}, true, refuse});
  };
  lack("ago toDate mustToDate mustDateModify must_date_modify unixEpoch", "dates depend on the clock or the time zone");
  lack(
      "randInt shuffle bcrypt htpasswd encryptAES genPrivateKey genCA genCAWithKey genSelfSignedCert "
      "genSelfSignedCertWithKey genSignedCert genSignedCertWithKey",
      "its result is random");
  lack("buildCustomCert decryptAES derivePassword", "templates do no work with keys");
}

Functions collect() {
  Table table;
  for (const auto add : {add_conversions, add_decimals, add_defaults, add_dictionaries, add_durations, add_encodings,
                         add_json, add_letter_case, add_lists, add_maths, add_paths, add_regex, add_strings, add_types,
                         add_urls, add_versions, add_lacking}) {
    add(table);
  }
  return std::move(table.functions);
}

}  // namespace

void Table::add(std::string_view names, std::initializer_list<Type> parameters, Body body) {
  add_all(functions, names, {parameters, false, body});
}

void Table::add_variadic(std::string_view names, std::initializer_list<Type> parameters, Body body) {
  add_all(functions, names, {parameters, true, body});
}

}  // namespace sprig

const Functions& sprig_functions() {
  static const Functions functions = sprig::collect();
  return functions;
}

}  // namespace reckon::tmpl
