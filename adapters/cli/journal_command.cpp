#include "adapters/cli/journal_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <ostream>
#include <system_error>

#include "adapters/cli/terminal.hpp"

namespace reckon {
namespace {

constexpr int failed = 2;

Key parse_object(const std::string& text) {
  if (text.empty()) return {};
  const auto slashes = std::count(text.begin(), text.end(), '/');
  if (slashes < 1 || slashes > 2 || text.starts_with('/') || text.ends_with('/') ||
      text.find("//") != std::string::npos) {
    throw std::invalid_argument(
        fmt::format("--object must be KIND/NAMESPACE/NAME, or KIND/NAME for one with no namespace, not \"{}\"", text));
  }
  return Key(text);
}

Key find_object(const JournalReader& journal, const Key& wanted) {
  if (wanted.empty()) return {};
  Key found;
  journal.scan_object(wanted, [&](const Fact& record) {
    found = record->object;
    return false;
  });
  if (found.empty()) throw std::invalid_argument(fmt::format("the journal has no records of {}", wanted.text()));
  return found;
}

}  // namespace

int run_on_journal(const std::string& data_dir, const std::string& object, std::ostream& out, std::ostream& errors,
                   const JournalWork& work) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    const Key wanted = parse_object(object);
    const JournalReader journal = JournalReader::open(data_dir);
    const int status = work(journal, find_object(journal, wanted));
    if (!out.flush() && errno != EPIPE)
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return status;
  } catch (const std::exception& error) {
    out.flush();
    errors << "reckon: " << printable(error.what()) << '\n';
    return failed;
  }
}

}  // namespace reckon
