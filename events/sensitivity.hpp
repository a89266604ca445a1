// The exceptions to "no Secret value is journaled": a Tinkerbell reference can hand a Secret to a template, which
// puts its values into a Workflow's status; and a devfile can spell one out, in an object that is no Secret. The
// records that may hold such values have `sensitive` in their note.
//
// Those are the outcome that brought the Secret, the observations and answers of an object that has the annotation
// below, whatever holds such a devfile, and every decision that saw one of these. The checkpoint's `object` entries are
// whole records, marks included.
#pragma once

#include <string_view>

#include "events/record.hpp"

namespace reckon {

// An object gets it before any such value, so the mark outlasts the journal.
inline constexpr std::string_view sensitive_annotation = "reckon/sensitive";

bool is_sensitive(const Record& record);

// A sensitive record with a null body, and with `censored: true` added to its note. Any other, or null, as it is.
Fact censored(const Fact& fact);

// For those who make records.
bool holds_secrets(const Json& object);  // It is a Secret with its `kind`, as only a lookup gives, or is annotated.
bool needs_mark(const Json& body);       // That, or it has a devfile with an inlined Secret, as values or as text.
Json marked_if(bool sensitive, const Json& note);

}  // namespace reckon
