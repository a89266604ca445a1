// A whole run: its scenarios, and the verdict on them.
#pragma once

#include "adapters/sim/load/audit.hpp"
#include "adapters/sim/load/driver.hpp"

namespace reckon::load {

class Load {
 public:
  virtual ~Load() = default;

  virtual std::vector<std::string> kinds() const = 0;  // To watch.
  virtual Judge& judge() = 0;
  virtual std::vector<ScenarioResult> outline() const = 0;  // The name and shape of each scenario; at least one.
  // Plays the scenario at this index of the outline, and fills in what was measured. The driver may throw through it.
  virtual void play(std::size_t index, ScenarioResult& result) = 0;
  virtual std::vector<ClaimDeletion> claim_deletions(std::size_t /*index*/) const { return {}; }
};

using Auditor = std::function<Audit(const std::string& data_directory, const std::vector<ClaimDeletion>& deletions)>;

// Starts the target, plays the scenarios until one fails, and then stops the operator and audits its journal, if it is
// the target's own. Whatever goes wrong is in the last result's verdict. The driver is finished afterwards.
std::vector<ScenarioResult> run_load(Driver& driver, Load& load, const Auditor& auditor);

}  // namespace reckon::load
