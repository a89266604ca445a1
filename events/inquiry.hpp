// Requests to the API server that concern no source. Deciders make them as effects, so that their outcomes are
// journaled; admission makes the inquiries through its `Lookup`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "events/effect.hpp"

namespace reckon {

// An inquiry is a `read` that changes nothing, even where it is a POST. Equal questions have equal slots.
inline constexpr std::string_view discovery_source = "discovery";
inline constexpr std::string_view review_source = "review";
inline constexpr std::string_view identity_source = "identity";
bool is_inquiry(const Effect& effect);

// Its result is {KIND: {plural, namespaced}}; a version that is not served gives 404. Nothing if it is malformed.
std::optional<Effect> discovery_inquiry(std::string_view api_version);
// A SubjectAccessReview of a `userInfo` and of `resourceAttributes`. Its result is {allowed}.
Effect review_inquiry(const Json& user, const Json& attributes);
// Its result is the `userInfo` that reckon's own requests have.
Effect identity_inquiry();

// A namespaced resource that no source watches, as discovery names it.
struct UnwatchedResource {
  std::string api_version;
  std::string kind;
  std::string plural;

  // As an effect's `source`, it lets that effect read, create, patch or remove an object of this resource. The object
  // that the server answers with is the outcome's `result`: redacted, with its resourceVersion, and with no status.
  std::string source_id() const;
  static UnwatchedResource of(const Effect& effect);
};
bool is_unwatched(const Effect& effect);

std::string_view group_of(std::string_view api_version);  // Empty for the core group.

}  // namespace reckon
