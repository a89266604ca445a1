#include "adapters/cli/bench_command.hpp"
#include "adapters/cli/command.hpp"
#include "adapters/cli/export_command.hpp"
#include "adapters/cli/log_command.hpp"
#include "adapters/cli/plan_command.hpp"
#include "adapters/cli/render_command.hpp"
#include "adapters/cli/replay_command.hpp"
#include "adapters/cli/run_flags.hpp"
#include "adapters/cli/show_command.hpp"
#include "adapters/cli/simulate_command.hpp"
#include "adapters/cli/stats_command.hpp"
#include "adapters/cli/ui_command.hpp"
#include "adapters/cli/why_command.hpp"

namespace reckon {

std::vector<Command> all_commands() {
  return {describe_run(),      describe_why(),   describe_show(),   describe_diff(), describe_stats(),
          describe_log(),      describe_ui(),    describe_replay(), describe_plan(), describe_render(),
          describe_simulate(), describe_bench(), describe_export()};
}

const std::string& build_version() {
  static const std::string version = RECKON_VERSION;
  return version;
}

}  // namespace reckon
