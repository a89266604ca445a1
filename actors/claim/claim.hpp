// The actor of a PersistentVolumeClaim that is in use. It tells exactly its users what state the claim is in.
#pragma once

#include <cstdint>
#include <string_view>

#include "actors/common/system.hpp"

namespace reckon {

enum class ClaimState : std::uint8_t { missing, pending, bound, lost, terminating };

const Source& claim_source();
const ActorKind& claim_actor();

Key claim_key(std::string_view ns, std::string_view name);
// For a user, which must ask the claim's actor.
void use_claim(const View& view, Plan& plan, const Key& claim);
ClaimState claim_state(const View& view, const Key& claim);

}  // namespace reckon
