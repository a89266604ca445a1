#include "events/sensitivity.hpp"

#include "events/object.hpp"

namespace reckon {

bool is_sensitive(const Record& record) { return record.note["sensitive"].boolean(); }

Fact censored(const Fact& fact) {
  if (!fact || !is_sensitive(*fact)) return fact;
  Record record = *fact;
  record.body = {};
  record.note = record.note.with("censored", true);
  return std::make_shared<const Record>(std::move(record));
}

bool holds_secrets(const Json& object) {
  return object["kind"].str() == "Secret" || !annotation(object, sensitive_annotation).is_null();
}

Json marked_if(bool sensitive, const Json& note) { return sensitive ? note.with("sensitive", true) : note; }

}  // namespace reckon
