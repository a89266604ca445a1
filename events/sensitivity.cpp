#include "events/sensitivity.hpp"

#include <cctype>
#include <cstring>

#include "events/object.hpp"

namespace reckon {
namespace {

// Every observation comes by here, so nothing is parsed: the word "Secret" anywhere after "inlined" is enough.
bool has_inlined_secret(std::string_view bytes) {
  constexpr std::string_view field = "inlined";
  constexpr std::string_view kind = "Secret";
  const auto* found = static_cast<const char*>(memmem(bytes.data(), bytes.size(), field.data(), field.size()));
  if (found == nullptr) return false;
  const auto is_small_letter = [&](std::size_t at) {
    return at < bytes.size() && std::islower(static_cast<unsigned char>(bytes[at])) != 0;
  };
  for (std::size_t at = bytes.find(kind, found - bytes.data()); at != std::string_view::npos;
       at = bytes.find(kind, at + 1)) {
    if (!is_small_letter(at - 1) && !is_small_letter(at + kind.size())) return true;
  }
  return false;
}

}  // namespace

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

bool needs_mark(const Json& body) { return body && (holds_secrets(body) || has_inlined_secret(body.bytes())); }

Json marked_if(bool sensitive, const Json& note) { return sensitive ? note.with("sensitive", true) : note; }

}  // namespace reckon
