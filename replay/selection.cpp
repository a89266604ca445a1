#include "replay/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "events/text.hpp"
#include "replay/naming.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

// The positions of the selected records of one object, or of all for an empty key: the last few, if that is asked.
void gather_back(const History& history, const RecordFilter& selection, const Key& object, std::vector<Seq>& seqs,
                 const JournalReader::OnProgress& on_progress) {
  std::size_t room = selection.last.value_or(SIZE_MAX);
  const std::uint64_t end = number(std::min(selection.until, history.reader().last()));
  const auto visit = [&](const Fact& record) {
    if (room == 0 || record->seq < selection.since) return false;
    on_progress(end - number(record->seq), 0);
    if (!selection.admits(*record)) return true;
    seqs.push_back(record->seq);
    return --room > 0;
  };
  history.scan_back(object, visit, selection.until);
}

}  // namespace

bool RecordFilter::admits(const Record& record) const {
  const auto is_its_kind = [&](const std::string& kind) { return names_kind(kind, record.object.kind()); };
  return record.seq >= since && record.seq <= until && (objects.empty() || objects.contains(record.object)) &&
         (ns.empty() || record.object.ns() == ns) && (types.empty() || types.contains(record.type)) &&
         (!only_writes || has_writes(record)) && (!only_failures || is_failure(record)) &&
         (kinds.empty() || (!record.object.empty() && std::any_of(kinds.begin(), kinds.end(), is_its_kind)));
}

void scan_selected(const History& history, const RecordFilter& selection, const History::Visit& visit,
                   const JournalReader::OnProgress& on_progress) {
  if (!selection.last && selection.objects.size() <= 1) {
    const std::uint64_t start = number(std::max(selection.since, history.reader().first()));
    const std::uint64_t end = number(std::min(selection.until, history.reader().last()));
    const auto filter = [&](const Fact& record) {
      if (record->seq > selection.until) return false;
      on_progress(number(record->seq) - start, end - start + 1);
      return !selection.admits(*record) || visit(record);
    };
    return history.scan(selection.objects.empty() ? Key() : *selection.objects.begin(), filter, selection.since);
  }
  std::vector<Seq> seqs;
  for (const Key& object : selection.objects.empty() ? std::set{Key()} : selection.objects)
    gather_back(history, selection, object, seqs, on_progress);
  std::sort(seqs.begin(), seqs.end());
  for (std::size_t index = seqs.size() - std::min(seqs.size(), selection.last.value_or(SIZE_MAX)); index < seqs.size();
       ++index) {
    if (!visit(history.get(seqs[index]))) return;
  }
}

RecordType record_type_named(std::string_view name) {
  const std::string wanted = text::lowered(name);
  std::vector<std::string> names;
  for (unsigned index = 0; index <= static_cast<unsigned>(RecordType::served); ++index) {
    const auto type = static_cast<RecordType>(index);
    const std::string& known = names.emplace_back(name_of(type));
    if (wanted == known || wanted == known + "s") return type;
  }
  throw std::invalid_argument(
      fmt::format(R"(no record has the type "{}"; there are {})", name, listed(names, names.size())));
}

}  // namespace reckon
