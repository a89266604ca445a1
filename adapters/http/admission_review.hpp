// The AdmissionReview v1 protocol.
#pragma once

#include "actors/common/admission.hpp"

namespace reckon {

// The review that answers the one in `text`. If the hook or the lookup throws, it is a denial with code 500.
// Throws JsonError if `text` is not a review.
Json answer_review(std::string_view text, const AdmissionHook& hook, Lookup& lookup);

}  // namespace reckon
