// The parts of which the hooks are made. A function that returns text returns the reason for a refusal, if any.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/common/admission.hpp"

namespace reckon::devworkspace::admission {

// workspace_rules.cpp
Verdict mutate_workspace(const AdmissionRequest& request, Lookup& lookup);
Verdict mutate_template(const AdmissionRequest& request, Lookup& lookup);

// workload_rules.cpp: for pods, Deployments and the other children.
Verdict mutate_child(const AdmissionRequest& request, Lookup& lookup);
std::string entry_refusal(const AdmissionRequest& request, Lookup& lookup);  // Of an exec or an attach.

// permissions.cpp. The old devfile is null for a new object.
std::string scc_refusal(const Json& devfile, const Json& old_devfile, const AdmissionRequest& request, Lookup& lookup);
std::string components_refusal(const Json& devfile, const Json& old_devfile, const AdmissionRequest& request,
                               Lookup& lookup);
bool is_by_operator(const AdmissionRequest& request, Lookup& lookup);

// devfile_rules.cpp. They look only at the parts that change, so an object with an old fault can still be stopped.
std::string devfile_refusal(const Json& devfile, const Json& old_devfile);
std::string merge_target_refusal(const Json& devfile, const Json& old_devfile);
std::vector<std::string> devfile_warnings(const Json& devfile, const Json& old_devfile);

// Has the verdict's patch give one key of a label or annotation map that value, or with null take it away. `path` is
// dotted.
void patch_map(Verdict& verdict, const Json& object, std::string_view path, std::string_view key, const Json& value);

}  // namespace reckon::devworkspace::admission
