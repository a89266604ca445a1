#include "adapters/sim/load/audit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "actors/systems.hpp"
#include "events/object.hpp"
#include "replay/verify.hpp"
#include "store/reader.hpp"

namespace reckon::load {
namespace {

Duration process_cpu() {
  timespec time{};
  ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::floor<Duration>(std::chrono::nanoseconds(time.tv_nsec));
}

Seq record_of(const JournalReader& journal, const ClaimDeletion& deletion) {
  const Seq before = journal.position_at(deletion.sent);
  Seq found = Seq::none;
  if (before == Seq::none) return found;  // Retention has dropped that time.
  const auto visit = [&](const Fact& record) {
    const bool is_going = record->type == RecordType::observation && is_terminating(record->body);
    if (is_going || record->type == RecordType::deletion) found = record->seq;
    return found == Seq::none;
  };
  journal.scan_object(deletion.claim, visit, before);
  return found;
}

// Follows the causes from the claim's record, through its actor's decision and message, to the users.
std::optional<Duration> delay_of(const JournalReader& journal, const ClaimDeletion& deletion) {
  const Seq origin = record_of(journal, deletion);
  if (origin == Seq::none) return std::nullopt;
  std::map<Key, Duration> delays;
  for (std::vector<Seq> causes{origin}; !causes.empty();) {
    const Seq cause = causes.back();
    causes.pop_back();
    for (const Seq effect : journal.effects_of(cause)) {
      const Fact record = journal.get(effect);
      const bool decides = record->type == RecordType::decision;
      if (record->object == deletion.claim && (decides || record->type == RecordType::message)) {
        causes.push_back(effect);
      } else if (decides && std::count(deletion.users.begin(), deletion.users.end(), record->object) > 0) {
        delays.try_emplace(record->object, record->time - deletion.sent);
      }
    }
  }
  std::optional<Duration> longest;
  for (const auto& [user, delay] : delays) longest = std::max(longest, std::optional(delay));
  return delays.size() == deletion.users.size() ? longest : std::nullopt;
}

std::string failure_in(const ReplayVerdict& verdict) {
  if (!verdict.first) return {};
  const Difference& first = *verdict.first;
  return fmt::format("{} of {} decisions diverged; the first is #{}, of {}: {}", verdict.diverged, verdict.decisions,
                     number(first.decision->seq), first.decision->object.text(),
                     first.problem.empty() ? first.field : first.problem);
}

}  // namespace

Audit audit_journal(const std::string& data_directory, const std::vector<ClaimDeletion>& deletions,
                    const std::function<void(std::uint64_t, std::uint64_t)>& progress) {
  Audit audit;
  try {
    const Duration began = process_cpu();
    const JournalReader journal = JournalReader::open(data_directory);
    const ReplayVerdict verdict =
        verify(journal, find_actor_kind, {}, {.systems = all_systems(), .progress = progress});
    audit = {failure_in(verdict), process_cpu() - began, verdict.decisions, number(journal.first()) <= 1};
    for (const ClaimDeletion& deletion : deletions) audit.claim_delays.push_back(delay_of(journal, deletion));
  } catch (const StoreError& error) {
    audit.failure = error.what();
  }
  return audit;
}

}  // namespace reckon::load
