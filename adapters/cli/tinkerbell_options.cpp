#include "adapters/cli/tinkerbell_options.hpp"

#include <algorithm>

#include "actors/workflow/reference_rules.hpp"
#include "actors/workflow/system.hpp"
#include "adapters/kube/log.hpp"

namespace reckon {
namespace {

bool runs_tinkerbell(const RunOptions& options) {
  const std::vector<const System*> systems = chosen_systems(options);
  return std::find(systems.begin(), systems.end(), &tinkerbell_system()) != systems.end();
}

}  // namespace

RunOptions with_tinkerbell_variables(RunOptions options, const Environment& environment) {
  if (!runs_tinkerbell(options)) return options;
  const RunOptions defaults;
  const auto variable = [&](const std::string& suffix, const Json& fallback) {
    const std::string name = "TINKERBELL_TINK_CONTROLLER_" + suffix;
    return resolve_setting({.environment = name, .fallback = fallback}, defaults, environment);
  };
  if (variable("ENABLE_LEADER_ELECTION", false).boolean() && !options.leader_elect) {
    options.leader_elect = true;
    // Upstream's Lease, so that the two never write at once.
    if (options.lease_name == defaults.lease_name) options.lease_name = "tink-controller.tinkerbell.org";
  }
  if (options.lease_namespace.empty()) options.lease_namespace = variable("LEADER_ELECTION_NAMESPACE", "").string();
  if (const std::int64_t level = variable("LOG_LEVEL", 0).integer();
      level != 0 && options.log_level == defaults.log_level)
    options.log_level = level > 0 ? "debug" : "error";
  return options;
}

void check_reference_rules(const RunOptions& options, const Json& settings) {
  if (!runs_tinkerbell(options)) return;
  try {
    if (!workflow::ReferenceRules(settings).may_allow_secrets()) return;
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
  log::warn(
      "the Tinkerbell reference rules could hand a Secret to a template, which puts its values into the Workflow's "
      "status and into the journal, in records marked as sensitive");
}

}  // namespace reckon
