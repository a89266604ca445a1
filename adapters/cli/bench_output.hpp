// Where the result of `reckon bench` goes: a table or JSON on standard output, and a page or a plot in a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adapters/cli/command.hpp"
#include "adapters/cli/console.hpp"
#include "adapters/sim/load/report/result.hpp"
#include "adapters/sim/load/report/result_json.hpp"

namespace reckon {

class BenchOutput {
 public:
  // --json, --baseline, --report and --plot. They point into this object.
  std::vector<Flag> flags();

  // Call it before the run. Reads the baseline and tries the paths, or throws UsageError. Leaves no file behind.
  // `capture` is the file that the load comes from, if any, which no output may replace.
  void prepare(const std::string& capture = {});

  // Prints the result, says on standard error why a run does not count, and writes the files.
  // Returns the exit status: 0 only if the run counts and every file was written.
  int deliver(Console& console, const load::Result& result) const;

  bool json = false;
  std::string baseline_path;
  std::string report_path;
  std::string plot_path;

 private:
  std::optional<load::Baseline> baseline_;
};

}  // namespace reckon
