#include "actors/workspace_kind/admission.hpp"

#include <fmt/core.h>

#include <set>

#include "actors/common/equivalence.hpp"
#include "actors/common/validation.hpp"
#include "actors/workspace/path_template.hpp"
#include "actors/workspace_kind/admission_options.hpp"
#include "actors/workspace_kind/admission_rules.hpp"
#include "actors/workspace_kind/usage.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

constexpr const char* metadata_path = "spec.podTemplate.podMetadata";
constexpr const char* environment_path = "spec.podTemplate.extraEnv";
constexpr const char* ports_path = "spec.podTemplate.ports";
constexpr const char* probe_path = "spec.podTemplate.activityProbe";
constexpr std::size_t max_templates = 256;

struct Text {
  Json value;
  std::string path;
};

void check_template(const Text& text, Verdict& verdict) {
  try {
    // As long as upstream's stand-in, so that `len` and `slice` fail on the same templates.
    render_path_template(text.value.str(), [](std::string_view) { return std::string("/workspace/connect/id/"); });
  } catch (const TemplateError& error) {
    refuse(verdict, text.path, fmt::format("the template fails at {}", error.what()));
  }
}

// Each template has a cap on its work; this caps their sum.
void check_templates(std::vector<Text> texts, const char* path, Verdict& verdict) {
  std::erase_if(texts, [](const Text& text) { return text.value.str().find("{{") == std::string_view::npos; });
  if (texts.size() > max_templates) {
    return refuse(verdict, path,
                  fmt::format("{} values are templates, and the limit is {}", texts.size(), max_templates),
                  "FieldValueTooMany");
  }
  for (const Text& text : texts) check_template(text, verdict);
}

void check_environment(const Json& variables, Verdict& verdict) {
  std::vector<Text> texts;
  for (const Json& variable : variables.items()) {
    texts.push_back({variable["value"], subscript(environment_path, variable["name"].str()) + ".value"});
  }
  check_templates(std::move(texts), environment_path, verdict);
}

void check_headers(const Json& ports, Verdict& verdict) {
  std::vector<Text> texts;
  std::size_t index = 0;
  for (const Json& port : ports.items()) {
    const std::string path = subscript(ports_path, index++) + ".httpProxy.requestHeaders.";
    for (const char* operation : {"set", "add"}) {
      for (const auto& [header, text] : port.get("httpProxy.requestHeaders")[operation].members()) {
        texts.push_back({text, subscript(path + operation, header)});
      }
    }
  }
  check_templates(std::move(texts), ports_path, verdict);
}

bool is_protected(const Json& kind) { return kind.get("metadata.finalizers").contains(kind_finalizer); }

// A fault that is already stored must not keep a kind from going, nor from being protected.
bool is_finalizer_edit(const AdmissionRequest& request) {
  if (changes(request, "spec")) return false;
  std::set<std::string_view> kept;
  for (const Json& finalizer : request.object.get("metadata.finalizers").items()) kept.insert(finalizer.str());
  for (const Json& finalizer : request.old_object.get("metadata.finalizers").items()) {
    if (!kept.contains(finalizer.str())) return true;
  }
  return is_protected(request.object) && !is_protected(request.old_object);
}

Verdict review_edit(const AdmissionRequest& request, Lookup& lookup) {
  if (is_finalizer_edit(request)) return {};
  const Json& kind = request.object;
  const bool new_ports = changes(request, ports_path);
  const bool new_probe = changes(request, probe_path);
  Verdict verdict;
  if (changes(request, metadata_path)) check_metadata(kind.get(metadata_path), metadata_path, verdict);
  if (changes(request, environment_path)) check_environment(kind.get(environment_path), verdict);
  if (new_ports) check_headers(kind.get(ports_path), verdict);
  if (changes(request, "spec.filterRules")) check_filter_rules(kind, verdict);
  if (new_probe || new_ports) check_activity_probe(kind, verdict);
  if (new_probe || changes(request, "spec.activityRules")) check_activity_rules(kind, verdict);
  check_kind_options(request, new_ports, lookup, verdict);
  return verdict;
}

// The finalizer alone would keep the kind, but terminating, and that cannot be undone.
Verdict review_deletion(const Json& kind, Lookup& lookup) {
  const std::string_view name = object_name(kind);
  std::int64_t users = kind.get("status.workspaces").integer();
  // The status and the finalizer lag behind a kind's first user.
  if (users <= 0) users = lookup.tally(Key("WorkspaceKind", "", name))[workspaces_counter].integer();
  if (users <= 0 && !is_protected(kind)) return {};
  const std::string cause = users > 0 ? fmt::format("Workspaces use it ({} now)", users)
                                      : fmt::format("it has the finalizer {}", kind_finalizer);
  return {.denial = fmt::format("the WorkspaceKind {} cannot be deleted while {}", cite(name), cause),
          .denial_code = 409};
}

Verdict review(const AdmissionRequest& request, Lookup& lookup) {
  if (request.operation == "DELETE") return review_deletion(request.old_object, lookup);
  return request.object ? review_edit(request, lookup) : Verdict();
}

}  // namespace

const AdmissionHook workspace_kind_hook{"/validate-kubeflow-org-v1beta1-workspacekind", review};

}  // namespace reckon
