#include "adapters/cli/bench_output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "adapters/sim/load/report/chart.hpp"
#include "adapters/sim/load/report/page.hpp"
#include "adapters/sim/load/report/table.hpp"
#include "store/error.hpp"
#include "store/files.hpp"

namespace reckon {
namespace {

namespace fs = std::filesystem;

load::Baseline read_baseline(const std::string& path) {
  try {
    const File file(path, O_RDONLY);
    std::string text, buffer(1 << 16, '\0');
    while (text.size() <= load::max_baseline_bytes) {
      const std::string_view piece = file.read(buffer);
      if (piece.empty()) break;
      text += piece;
    }
    return load::parse_baseline(text);
  } catch (const StoreError& error) {
    throw UsageError(fmt::format("--baseline: {}", error.what()));
  } catch (const std::invalid_argument& error) {
    throw UsageError(fmt::format("--baseline: cannot use {}: {}", path, error.what()));
  }
}

// An errno, or zero. A file that is there keeps its content, since the run may yet fail.
int try_writing(const std::string& path) {
  if (is_directory(path)) return EISDIR;
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) return errno == EEXIST && ::access(path.c_str(), W_OK) == 0 ? 0 : errno;
  ::close(descriptor);
  ::unlink(path.c_str());
  return 0;
}

std::string resolved(const std::string& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored) || (!resolved(a).empty() && resolved(a) == resolved(b));
}

// An unset variable in a script must not pass for a flag that was left out.
Flag::Setter path_setter(std::string_view flag, std::string& path) {
  return [flag, &path](const std::string& given) {
    if (given.empty()) throw UsageError(fmt::format("{} must name a file", flag));
    path = given;
  };
}

struct Named {
  std::string_view flag;
  const std::string& path;
};

void check_output(const Named& output, std::initializer_list<Named> others) {
  if (output.path.empty()) return;
  if (const int error = try_writing(output.path))
    throw UsageError(fmt::format("{}: cannot write {}: {}", output.flag, output.path, std::strerror(error)));
  for (const Named& other : others) {
    if (other.path.empty()) continue;
    if (is_directory(other.path) && resolved(output.path).starts_with(resolved(other.path) + '/'))
      throw UsageError(fmt::format("{}: {} is inside the journal of {}", output.flag, output.path, other.flag));
    if (is_same_file(output.path, other.path))
      throw UsageError(fmt::format("{}: {} is also the file of {}", output.flag, output.path, other.flag));
  }
}

bool write_file(Console& console, const std::string& path, const std::string& content) {
  std::ofstream file(path, std::ios::binary);
  file << content;
  file.close();
  if (!file) console.warn(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
  return static_cast<bool>(file);
}

Style style_of(load::Tone tone) {
  if (tone == load::Tone::plain) return Style::faint;
  return tone == load::Tone::good ? Style::good : Style::bad;
}

void print_table(Console& console, const load::Table& table) {
  console.line(console.paint(table.name, Style::strong) + console.paint(": " + table.load));
  if (table.compared) console.line(console.paint(fmt::format("{:>54}{:>12}  CHANGE", "NOW", "BASELINE"), Style::faint));
  std::string_view group;
  for (const load::Row& row : table.rows) {
    std::string line = console.paint(fmt::format("  {:<11}", row.group == group ? "" : row.group), Style::faint) +
                       console.paint(fmt::format("{:<29} {:>11}", row.label, row.value));
    if (table.compared && !row.remark.empty()) line += console.paint(fmt::format(" {:>11}", row.before), Style::faint);
    if (!row.remark.empty()) line += "  " + console.paint(row.remark, style_of(row.tone));
    console.line(line);
    group = row.group;
  }
  for (const std::string& note : table.notes) console.line("  " + console.paint(note, Style::faint));
  console.line();
}

}  // namespace

std::vector<Flag> BenchOutput::flags() {
  return {{"--json", &json, "", "Print the result as JSON, in place of the table"},
          {"--baseline", path_setter("--baseline", baseline_path), "FILE", "Compare with the --json of an earlier run"},
          {"--report", path_setter("--report", report_path), "FILE.html",
           "Write one self-contained page, with charts over time"},
          {"--plot", path_setter("--plot", plot_path), "FILE.svg", "Write the charts alone, as an image"}};
}

void BenchOutput::prepare(const std::string& capture) {
  if (!baseline_path.empty()) baseline_ = read_baseline(baseline_path);
  check_output({"--report", report_path}, {{"--baseline", baseline_path}, {"--from", capture}, {"--plot", plot_path}});
  check_output({"--plot", plot_path}, {{"--baseline", baseline_path}, {"--from", capture}});
}

int BenchOutput::deliver(Console& console, const load::Result& result) const {
  // The files come first, since a reader of standard output that has gone may end the process.
  bool written = report_path.empty() || write_file(console, report_path, load::page(result, baseline_));
  if (!plot_path.empty() && !write_file(console, plot_path, load::plot(result))) written = false;

  const std::vector<load::Table> tables = load::tabulate(result, baseline_);
  if (json) {
    console.json(load::to_json(result, baseline_));
  } else {
    for (const load::Table& table : tables) print_table(console, table);
    console.line(console.paint(load::conclusion(result), result.counts() ? Style::good : Style::bad));
  }
  for (const load::Table& table : tables) {
    for (const std::string& warning : table.warnings) console.warn(table.name + ": " + warning);
    for (const std::string& fault : table.faults) console.warn(table.name + ": " + fault);
  }
  if (!console.out().flush()) {
    console.warn("cannot write the result to standard output");
    written = false;
  }
  return result.counts() && written ? 0 : 1;
}

}  // namespace reckon
