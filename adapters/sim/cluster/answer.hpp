// What the simulated API server says to a call, and its refusals.
#pragma once

#include <string>
#include <string_view>

#include "adapters/sim/cluster/resources.hpp"

namespace reckon::sim {

struct Answer {
  int code = 200;
  std::string reason;  // Of a refusal: "NotFound", "AlreadyExists", "Conflict", "Invalid", ...
  std::string message;
  Json object;   // As stored. After a write that made it go, as it was last.
  Json details;  // Of the Status. A removal has them if it is answered with a Status.

  bool ok() const { return code < 300; }
  Json status() const;  // As a Status object.
};

// A field that a write may not have as it is.
struct Flaw {
  std::string field;
  std::string problem;
};

Answer not_served();
Answer not_found(const ResourceType& type, std::string_view name);
Answer already_exists(const ResourceType& type, std::string_view name);
Answer conflict(const ResourceType& type, std::string_view name, std::string_view why);
Answer forbidden(const ResourceType& type, std::string_view name, std::string_view why, std::string_view cause = {});
Answer invalid(const ResourceType& type, std::string_view name, const Flaw& flaw);
Answer bad_request(std::string message);
Answer expired(std::string_view version);

}  // namespace reckon::sim
