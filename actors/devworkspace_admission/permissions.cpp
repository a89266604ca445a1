// Whether a user could do for themselves what their devfile asks reckon to do.
#include <fmt/core.h>

#include "actors/common/validation.hpp"
#include "actors/devworkspace_admission/clearance.hpp"
#include "actors/devworkspace_admission/marks.hpp"
#include "actors/devworkspace_admission/rules.hpp"
#include "actors/devworkspace_objects/manifest.hpp"

namespace reckon::devworkspace::admission {
namespace {

// Asks each question once in a review, since components tend to share their kinds.
class Inquiries {
 public:
  explicit Inquiries(Lookup& lookup) : lookup_(lookup) {}

  Json ask(const Effect& inquiry) {
    const auto known = answers_.find(inquiry.slot);
    return (known != answers_.end() ? known : answers_.emplace(inquiry.slot, lookup_.inquire(inquiry)).first)->second;
  }

  // The first of these rights that the user lacks, or null.
  Json missing(const Json& user, const Items& rights) {
    for (const Json& right : rights) {
      if (!ask(review_inquiry(user, right))["allowed"].boolean()) return right;
    }
    return {};
  }

 private:
  Lookup& lookup_;
  Members answers_;
};

std::string user_may_not(const AdmissionRequest& request, const Json& right) {
  return fmt::format("{} may not {}", cite(request.user["username"].str()), describe_right(right));
}

std::string object_refusal(const Json& component, const AdmissionRequest& request, Inquiries& inquiries) {
  const Manifest manifest = read_manifest(component);
  if (!manifest.problem.empty()) return manifest.problem;
  const UnwatchedResource resource = resource_of(manifest, inquiries.ask(manifest.discovery));
  if (resource.plural.empty()) return unserved_problem(manifest);
  if (const Json right = inquiries.missing(request.user, rights_of_user(manifest, resource, request.ns)))
    return "is refused, since " + user_may_not(request, right);
  // Without its groups: a kind is open to components only once an administrator has granted it to reckon by name.
  const Json self = inquiries.ask(identity_inquiry()).with("groups", {}).with("extra", {});
  if (const Json right = inquiries.missing(self, rights_of_operator(resource, request.ns))) {
    return fmt::format("cannot be made until an administrator lets the operator, {}, {}", cite(self["username"].str()),
                       describe_right(right));
  }
  return {};
}

}  // namespace

std::string scc_refusal(const Json& devfile, const Json& old_devfile, const AdmissionRequest& request, Lookup& lookup) {
  const Json scc = scc_of(devfile);
  if (!scc || scc == scc_of(old_devfile)) return {};
  if (scc.str().empty()) return fmt::format("The attribute {} must name an SCC", scc_attribute);
  Inquiries inquiries(lookup);
  const Effect discovery = discovery_inquiry("security.openshift.io/v1").value_or(Effect());
  if (!inquiries.ask(discovery)["SecurityContextConstraints"])
    return fmt::format("The attribute {} works only on OpenShift", scc_attribute);
  const Json right = inquiries.missing(request.user, {use_of_scc(request.ns, scc.str())});
  return right ? user_may_not(request, right) : "";
}

std::string components_refusal(const Json& devfile, const Json& old_devfile, const AdmissionRequest& request,
                               Lookup& lookup) {
  if (devfile["components"] == old_devfile["components"]) return {};
  if (std::string problem = count_problem(devfile); !problem.empty()) return problem;
  Inquiries inquiries(lookup);
  for (const Json& component : devfile["components"].items()) {
    const Json manifest = manifest_of(component);
    if (!manifest["deployByDefault"].boolean() || !manifest["uri"].empty()) continue;
    if (deploys_the_same(old_devfile, component)) continue;
    if (const std::string refusal = object_refusal(component, request, inquiries); !refusal.empty())
      return fmt::format("The component {} {}", cite(component["name"].str()), refusal);
  }
  return {};
}

// By name, since a certificate gives no uid, and nor do OpenShift's aggregated APIs.
bool is_by_operator(const AdmissionRequest& request, Lookup& lookup) {
  const Json name = lookup.inquire(identity_inquiry())["username"];
  return name && name == request.user["username"];
}

}  // namespace reckon::devworkspace::admission
