// The actor of a PersistentVolumeClaim that is in use. It tells exactly its users what state the claim is in, and is
// the only one to create or delete it: when a user wishes for it, and when the last one leaves it behind.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "actors/common/system.hpp"

namespace reckon {

enum class ClaimState : std::uint8_t { missing, pending, bound, lost, terminating };

const Source& claim_source();
const ActorKind& claim_actor();

Key claim_key(std::string_view ns, std::string_view name);

// For a user, which must ask the claim's actor. Of these declarations, the last in a decision counts.
void use_claim(const View& view, Plan& plan, const Key& claim);
// As one of a count rather than by name. While the claim is missing, it is made from `wish`, if there is one.
void share_claim(Plan& plan, const Key& claim, const Json& wish = {});
// No longer a user. The claim is deleted if it has no other, of any system.
void leave_claim(Plan& plan, const Key& claim);

ClaimState claim_state(const View& view, const Key& claim);

struct ClaimReport {
  ClaimState state{};
  std::string owner_uid;     // Of its controller, if it has one.
  bool awaits_pods = false;  // It is terminating, and nothing holds it but the pods that mount it.
  bool single_node = false;  // It is bound as ReadWriteOnce.
  std::string problem;       // Why it cannot be made, or deleted.
  bool refused = false;      // The problem is that the server rejects the wish.
};
// A problem in making the claim is reported only to those whose `wish` was tried.
ClaimReport claim_report(const View& view, const Key& claim, const Json& wish = {});

// Only those who leave hear whether others stay, so that a departure wakes no user.
std::string claim_kept_topic(const Key& claim);
bool is_claim_kept(const View& view, const Key& claim);

}  // namespace reckon
