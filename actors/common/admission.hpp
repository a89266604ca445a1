// Admission as a pure function of a request and of what is known about the cluster.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "events/effect.hpp"
#include "events/json.hpp"
#include "events/source.hpp"

namespace reckon {

// The router's tables, with the API server behind them. Calls throw std::runtime_error if the truth cannot be had.
class Lookup {
 public:
  virtual ~Lookup() = default;

  // An object as its source projects it; null only after a live read has found none.
  virtual Json object(const Source& source, std::string_view ns, std::string_view name) = 0;
  // The same, always read live: for checking a refusal that rests on an object which may have changed just now.
  virtual Json live_object(const Source& source, std::string_view ns, std::string_view name) = 0;
  // What the users of an actor have declared: {counter: count}.
  virtual Json tally(const Key& actor) = 0;
  // The result of one of the inquiries in events/inquiry.hpp; null if the server does not serve what it asks about.
  virtual Json inquire(const Effect& inquiry) = 0;
};

struct AdmissionRequest {
  std::string operation;  // CREATE, UPDATE, DELETE or CONNECT.
  Json object;            // Null for a DELETE.
  Json old_object;        // Null for a CREATE.
  Json user;              // The review's `userInfo`.
  Json kind;              // {group, version, kind}, as the client asked for it, before any conversion.
  std::string ns;
  std::string name;
};

struct FieldError {
  std::string field;   // "spec.podTemplate.options.imageConfig"
  std::string reason;  // A cause's reason, such as "FieldValueInvalid".
  std::string message;
};

struct Verdict {
  std::vector<FieldError> errors;  // Refuses the request as Invalid.
  std::string denial;              // Refuses it with `denial_code` and no causes.
  int denial_code = 403;
  std::vector<std::string> warnings;
  Items patch;  // Of a mutating hook: the operations of a JSON patch.

  bool allowed() const { return errors.empty() && denial.empty(); }
};

struct AdmissionHook {
  std::string_view path;
  Verdict (*review)(const AdmissionRequest& request, Lookup& lookup) = nullptr;
};

}  // namespace reckon
