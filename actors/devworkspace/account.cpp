#include "actors/devworkspace/account.hpp"

#include <fmt/core.h>

#include <set>

#include "actors/automount/sources.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace_access/access.hpp"
#include "actors/operator_config/openshift.hpp"
#include "actors/shared_account/shared_account.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

// OpenShift gives each new account a Secret for its own registry. A pod that came sooner would have to be replaced.
constexpr Duration wait_for_openshift_secret = 5s;

std::string_view configured_name(const Json& config) {
  return config.get("workspace.serviceAccount.serviceAccountName").str();
}

Json wanted_annotations(const Start& start) {
  return start.routing.get("podAdditions.serviceAccountAnnotations").unless_empty();
}

Progress await_own_account(Start& start, const std::string& name) {
  const Json metadata = Json::object(
      {{"labels", identity_labels(start.workspace, start.id)}, {"annotations", wanted_annotations(start)}});
  const Child account{.kind = &workspace_children().service_account,
                      .name = name,
                      .object = Json::object({{"metadata", metadata}, {"automountServiceAccountToken", true}})};
  return progress_of(account, start.plan.ensure(account));
}

Progress await_shared_account(Start& start, const std::string& name) {
  use_shared_account(start.view, start.plan, name, wanted_annotations(start));
  const AccountReport report = shared_account_report(start.view, name);
  if (report.account) {
    if (!report.problem.empty()) start.warnings.push_back(report.problem);
    return Progress::ready();
  }
  if (report.refused) return Progress::failed(report.problem).from_outside();
  return Progress::waiting(report.problem.empty() ? "Waiting for ServiceAccount " + name : report.problem);
}

// If it does not exist, the Deployment will say so.
Progress accept_provided_account(const Start& start) {
  if (configured_name(start.config).empty()) {
    return Progress::failed("The config's serviceAccount has disableCreation, but no serviceAccountName", bad_request)
        .from_outside();
  }
  if (!wanted_annotations(start)) return Progress::ready();
  return Progress::failed("Its routing class must annotate the ServiceAccount, which disableCreation rules out",
                          bad_request)
      .from_outside();
}

// Null for a provided account without our label.
Json watched_account(const Start& start) {
  if (const std::string_view name = configured_name(start.config); !name.empty())
    return shared_account_report(start.view, name).account;
  const Fact own = start.view.observed(workspace_sources().service_accounts, start.view.key.ns(),
                                       account_name(start.id, start.config));
  return own ? own->body : Json();
}

// Kubernetes gives a pod its account's Secrets only if it names none, so the labelled ones would displace any unknown.
std::set<std::string> gathered_secrets(const Start& start, const Json& account) {
  std::set<std::string> names;
  if (!account) return names;
  for (const Json& secret : account["imagePullSecrets"].items()) names.insert(secret["name"].string());
  for (const Fact& secret : start.view.observed(automount_sources().secrets)) {
    if (secret->body["pull"]) names.emplace(secret->object.name());
  }
  return names;
}

}  // namespace

std::string account_name(const std::string& id, const Json& config) {
  const std::string_view configured = configured_name(config);
  return configured.empty() ? id + "-sa" : std::string(configured);
}

void want_account(const View& view, const Json& config, Wants& wants) {
  wants.topics.push_back(pull_topic(view.key.ns()));
  if (const std::string_view name = configured_name(config); !name.empty()) want_shared_account(view, name, wants);
}

Progress service_account_phase(Start& start) {
  const std::string name = account_name(start.id, start.config);
  Progress account = start.setting("serviceAccount.disableCreation").boolean() ? accept_provided_account(start)
                     : configured_name(start.config).empty()                   ? await_own_account(start, name)
                                                                               : await_shared_account(start, name);
  if (!account.is_ready()) return account;
  const Access access = access_of(start.view, name);
  if (access.granted) return Progress::ready(fmt::format("It runs as {}", name));
  return Progress::waiting(access.problem.empty() ? "Waiting for its ServiceAccount to be bound" : access.problem);
}

Progress pull_secrets_phase(Start& start) {
  const Json account = watched_account(start);
  if (is_for_openshift(start.config) && account["imagePullSecrets"].empty()) {
    const std::optional<Instant> created = parse_time(account.get("metadata.creationTimestamp").str());
    if (created && start.view.now < *created + wait_for_openshift_secret) {
      start.plan.wake_by(*created + wait_for_openshift_secret);
      return Progress::waiting("Waiting for OpenShift to give its ServiceAccount a pull secret");
    }
  }
  return Progress::ready(gathered_secrets(start, account).empty() ? "" : "Its pod has its pull secrets");
}

Json pull_secrets(const Start& start) {
  const Json routed = start.routing.get("podAdditions.pullSecrets");
  Items secrets = routed.to_items();
  for (const std::string& name : gathered_secrets(start, watched_account(start))) {
    if (!routed.find("name", name)) secrets.push_back(Json::object({{"name", name}}));
  }
  return secrets.empty() ? Json() : Json(secrets);
}

}  // namespace reckon::devworkspace
